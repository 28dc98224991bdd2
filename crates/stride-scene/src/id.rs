//! Typed indices into a scene's lists.

use std::ops::{Index, IndexMut};

use crate::{Camera, Image, Light, Material, Mesh, Node, Scene, Skin, Texture};

macro_rules! ids {
    ($($id:ident: $item:ident in $list:ident, $add:ident;)*) => {$(
        #[doc = concat!("An index into [`Scene::", stringify!($list), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(u32);

        impl $id {
            /// The id of this place in the list. An index too large to hold becomes one that fails validation.
            #[inline]
            pub fn new(index: usize) -> Self {
                Self(u32::try_from(index).unwrap_or(u32::MAX))
            }

            /// The place in the list.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$id> for Scene {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$list[id.index()]
            }
        }

        impl IndexMut<$id> for Scene {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.index()]
            }
        }

        impl Scene {
            #[doc = concat!("Appends to [`Scene::", stringify!($list), "`].")]
            pub fn $add(&mut self, item: $item) -> $id {
                self.$list.push(item);
                $id::new(self.$list.len() - 1)
            }
        }
    )*};
}

ids! {
    NodeId: Node in nodes, add_node;
    MeshId: Mesh in meshes, add_mesh;
    SkinId: Skin in skins, add_skin;
    MaterialId: Material in materials, add_material;
    TextureId: Texture in textures, add_texture;
    ImageId: Image in images, add_image;
    CameraId: Camera in cameras, add_camera;
    LightId: Light in lights, add_light;
}
