//! Limits by the names that users give them.

use stride_host::{Limit, nearest};

/// The limit of this name, in any letter case; or else a sentence that helps to find it.
pub fn limit_named(name: &str) -> Result<Limit, String> {
    let names = Limit::ALL.map(Limit::name);
    Limit::ALL.into_iter().find(|limit| limit.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
        match nearest(name, names) {
            Some(meant) => format!("there is no limit '{name}'; did you mean '{meant}'?"),
            None => format!("there is no limit '{name}'; the limits are {}", names.join(", ")),
        }
    })
}
