//! Asking for memory that may be refused.

use std::cell::Cell;

thread_local! {
    static IS_ATTEMPTING: Cell<bool> = const { Cell::new(false) };
}

/// Runs a `try_reserve`. The command ends at any allocation that fails, but for one made in here.
pub fn attempt<T>(reserve: impl FnOnce() -> T) -> T {
    let outer = IS_ATTEMPTING.replace(true);
    let result = reserve();
    IS_ATTEMPTING.set(outer);
    result
}

/// Whether this thread is within an [`attempt`].
pub fn is_attempting() -> bool {
    IS_ATTEMPTING.get()
}
