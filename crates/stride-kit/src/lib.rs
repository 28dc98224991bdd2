//! Animation as code: bake .stride files, and convert between glTF, FBX and BVH.
