//! Finds legs, soles, contacts and strides. Internal to stride: depend on stride-kit.
