//! The BVH format. Internal to stride: depend on stride-kit.
