//! The glTF format. Internal to stride: depend on stride-kit.
