//! The .stride language. Internal to stride: depend on stride-kit.
