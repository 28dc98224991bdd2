//! Running out of memory, as an error like any other.
//!
//! Large needs are reckoned beforehand and refused file by file. This is for all the rest, where Rust would abort.

#![expect(unsafe_code, reason = "only an allocator learns that an allocation failed")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use stride_host::memory;

use crate::app::Outcome;

const MESSAGE: &str = "there is not enough memory";
const HINT: &str = "use fewer threads with `-j`, or give fewer or smaller files";

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;
static REPORTS_JSON: AtomicBool = AtomicBool::new(false);

/// Has that error give a JSON report too.
pub(crate) fn report_as_json() {
    // The stream's buffer is made on first use, which then would be too late.
    drop(io::stdout().lock());
    REPORTS_JSON.store(true, Ordering::Relaxed);
}

struct Allocator;

// SAFETY: each call goes to the system's allocator as it came, and its answer comes back unchanged or not at all.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        checked(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn checked(block: *mut u8) -> *mut u8 {
    if block.is_null() && !memory::is_attempting() {
        // As an attempt, so that a failure within it cannot come back here.
        memory::attempt(give_up);
    }
    block
}

/// Allocates nothing. Any other thread that fails meanwhile waits for standard error, and so never says it twice.
#[cold]
fn give_up() {
    let mut messages = io::stderr().lock();
    let _ = writeln!(messages, "error: {MESSAGE}\n  = help: {HINT}");
    if REPORTS_JSON.load(Ordering::Relaxed) {
        let place = r#""column":null,"file":null,"line":null,"name":null,"severity":"error""#;
        let _ = writeln!(
            io::stdout(),
            r#"{{"messages":[{{{place},"message":"{MESSAGE}","hints":["{HINT}"]}}],"outcome":"error"}}"#
        );
    }
    std::process::exit(Outcome::Error as i32);
}
