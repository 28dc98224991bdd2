//! `stride preview`, as a user runs it. The page itself is driven by `crates/stride-review/web/tests`.

use crate::harness::Folder;

const CART: &str = "
rig cart { bone body { at: (0, 0.5, 0)m, shape: box((1, 1, 1)m) } }
path lane { through: [(0, 0), (0, 2)]m }
actor cart { rig: cart, follow: lane, speed: 2m/s }
";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("cart.stride", CART);
    folder
}

#[test]
fn the_ending_chooses_the_kind() {
    let folder = folder();
    for (name, start) in
        [("a.PNG", &b"\x89PNG"[..]), ("a.gif", b"GIF89a"), ("a.svg", b"<svg "), ("a.html", b"<!doctype")]
    {
        let run = folder.stride(&format!("preview cart.stride -o {name} --frames 2 --size 32 --json")).exits(0);
        assert_eq!(run.json()["output"], name);
        assert!(folder.read(name).starts_with(start), "{name}");
    }
    assert!(folder.text("a.svg").contains("cart travels 2.00 m"));
    folder.stride("preview cart.stride -o a.jpg").exits(2).says(".png, .gif, .svg or .html");
}

#[test]
fn a_glb_gets_a_page_though_the_page_holds_one() {
    let folder = folder();
    folder.stride("bake cart.stride -o cart.glb").exits(0);
    folder.stride("preview cart.glb -o cart.html").exits(0);
    assert_eq!(folder.list("."), ["cart.glb", "cart.html", "cart.stride"]);
}

#[test]
fn a_clip_is_named_as_in_every_other_command() {
    let folder = folder();
    folder.write("cart.stride", format!("{CART} scene Stand {{}}\nscene \"Rig|Go\" {{}}"));
    for pattern in ["Rig|Go", "go", "r*", "2"] {
        folder.stride(&format!("preview cart.stride -o a.svg --clip {pattern}")).exits(0);
        assert!(folder.text("a.svg").contains("Rig|Go"), "{pattern}");
        let checked = folder.stride(&format!("check cart.stride --clip {pattern}")).exits(0).stdout;
        assert_eq!(checked, "clip 'Rig|Go': 'cart' travels 2.00 m\ncart.stride: no faults\n");
    }
}

#[test]
fn the_camera_follows_a_bone_that_carries_the_travel() {
    let folder = folder();
    let turning = CART.replace("(0, 2)]", "(0, 2), (3, 4)]");
    let sheet = |text: String| {
        folder.write("cart.stride", text);
        folder.stride("preview cart.stride -o a.png --frames 3 --size 48 --no-labels").exits(0);
        folder.read("a.png")
    };
    assert!(sheet(turning.replace("speed:", "root: body, speed:")) == sheet(turning));
}

#[test]
fn a_flag_that_does_nothing_is_named() {
    folder().stride("preview cart.stride -o a.svg --onion").exits(0).says("--onion does nothing");
}

#[test]
fn a_refusal_leaves_the_old_picture() {
    let folder = folder();
    folder.write("a.png", "old");
    folder.stride("preview cart.stride -o a.png --clip Run").exits(2).says("its clips are 1 'cart'");
    assert_eq!(folder.text("a.png"), "old");
}

#[test]
fn a_picture_never_replaces_a_file_that_the_scene_uses() {
    let folder = folder();
    folder.stride("preview cart.stride -o map.png --frames 1 --size 16 --no-labels").exits(0);
    let map = folder.read("map.png");
    folder.write("cart.stride", format!("{CART} ground {{ from: \"map.png\", size: (9, 9)m, height: 1cm }}"));
    folder.stride("preview cart.stride -o ./map.png --frames 1").exits(2).says("an input would be overwritten");
    assert_eq!(folder.read("map.png"), map);
}

#[test]
fn a_missing_copy_of_three_js_says_how_to_get_one() {
    folder().stride("preview cart.stride -o a.html --three nowhere").exits(2).says("npm install three@");
}
