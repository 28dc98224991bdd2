//! Fewer joints for each vertex, for engines that read only four.

use std::num::NonZeroUsize;

use stride_scene::{Influences, Scene};

/// Keeps the heaviest influences of each vertex, and shares the others' weight among them.
pub fn limit_influences(scene: &mut Scene, most: NonZeroUsize) {
    for primitive in scene.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        if primitive.influences.per_vertex > most.get() {
            primitive.influences = heaviest(&primitive.influences, primitive.positions.len(), most.get());
        }
    }
}

fn heaviest(all: &Influences, vertices: usize, per_vertex: usize) -> Influences {
    let (mut kept, mut pulls) = (Influences { per_vertex, ..Influences::default() }, Vec::new());
    for vertex in 0..vertices {
        pulls.clear();
        pulls.extend(all.of(vertex));
        pulls.sort_by(|a, b| b.1.total_cmp(&a.1));
        pulls.resize(per_vertex, (0, 0.0));
        let total = pulls.iter().map(|(_, weight)| weight).sum::<f32>().max(f32::MIN_POSITIVE);
        kept.joints.extend(pulls.iter().map(|&(joint, _)| joint as u16));
        kept.weights.extend(pulls.iter().map(|(_, weight)| weight / total));
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit::fixture::arm;

    #[test]
    fn the_heaviest_stay_and_add_up_to_one() {
        let mut scene = arm(3);
        let weights = vec![0.2, 0.6, 0.2, 0.0, 0.0, 1.0, 0.2, 0.4, 0.4];
        scene.meshes[0].primitives[0].influences = Influences { per_vertex: 3, joints: [0, 1, 2].repeat(3), weights };
        limit_influences(&mut scene, NonZeroUsize::new(2).unwrap());
        scene.validate().unwrap();
        let kept = &scene.meshes[0].primitives[0].influences;
        assert_eq!(kept.joints, [1, 0, 2, 0, 1, 2]);
        assert_eq!(kept.weights, [0.75, 0.25, 1.0, 0.0, 0.5, 0.5]);
    }
}
