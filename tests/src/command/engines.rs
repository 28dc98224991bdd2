//! What game engines need of a conversion.

use crate::harness::{Folder, Studio, example};

#[test]
fn godots_settings_are_written_beside_each_output_and_again_the_same() {
    let folder = Folder::new();
    folder.stride("new clip_set").exits(0);
    folder.stride("bake clip_set.stride -o game/hero.glb --godot --verify --strict").exits(0);
    let settings = folder.text("game/hero.glb.import");
    assert!(settings.contains("\"optimizer/enabled\": false") && settings.contains("animation/fps=30\n"), "{settings}");
    assert_eq!(settings.matches("\"settings/loop_mode\": 1").count(), 7);
    folder.stride("bake clip_set.stride -o game/hero.glb --godot").exits(0);
    assert_eq!(folder.text("game/hero.glb.import"), settings);
    folder.stride("bake clip_set.stride -o hero.bvh --godot").exits(2).says("an output that Godot imports");
}

#[test]
fn a_clip_file_has_the_top_nodes_of_its_model_and_no_empty_ground() {
    let (folder, studio) = (Folder::new(), Studio::new());
    folder.stride("new biped_stairs").exits(0);
    assert!(example("biped_stairs").contains("ground"));
    for ending in ["glb", "fbx"] {
        let [model, clip] = ["biped.stride", "biped_stairs.stride --animation-only --verify"].map(|source| {
            let name = format!("out.{ending}");
            folder.stride(&format!("bake {source} -o {name}")).exits(0);
            studio.write(&name, folder.read(&name));
            studio.load(&name).nodes.into_iter().map(|node| (node.name, node.parent)).collect::<Vec<_>>()
        });
        assert_eq!(model, clip);
    }
}

#[test]
fn a_bvh_file_verifies_whatever_its_roots() {
    let folder = Folder::new();
    for bones in ["bone root { at: (0, 1, 0)m }", "bone root { at: (0, 1, 0)m }, bone prop { at: (1, 0, 0)m }"] {
        let rig = format!("rig r {{ {bones}, bone head {{ parent: root, at: (0, 1.7, 0)m }} }}");
        folder.write("a.stride", format!("{rig}\nactor a {{ rig: r, at: (2, 3)m }}"));
        folder.stride("bake a.stride -o a.bvh --verify").exits(0);
    }
}
