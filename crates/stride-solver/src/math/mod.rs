//! Curves, integration and root finding.

pub(crate) mod curve;
pub(crate) mod numeric;
#[cfg(test)]
pub(crate) mod testing;
