//! The FBX format. Internal to stride: depend on stride-kit.
