//! The built-in formats and conversion steps. Internal to stride: depend on stride-kit.
