//! The end-to-end tests, in one program because linking is slow.

mod harness;
