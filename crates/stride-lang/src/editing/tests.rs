//! In each text, `|` is the cursor.

use std::sync::atomic::{AtomicUsize, Ordering};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use stride_host::{FormatInfo, Memory};

use super::*;
use crate::schema::{BlockKind, FILE};

const MAIN: &str = "/shots/main.stride";
const LIBRARY: &str = "let pace = 2m/s
path lane { through: [(0, 0), (3, 4)]m }
rig pup {
  bone body { at: (0, 0.5, 0)m, shape: box((0.2, 0.2, 0.6)m) }
  mirror { leg front { parent: body, through: [(0.1, 0.5, 0.2), (0.1, 0.25, 0.3), (0.1, 0, 0.2)]m } }
  clip nod { length: 1.5s, animate body { turn: linear(0s -> (0, 0, 0), 1s -> (9, 0, 0))deg } }
}
";
/// What every `.model` file holds.
const MODEL: &str = r#"rig r { bone "ns:Hips" { at: (0, 1, 0)m, shape: sphere(1m) }, bone Spine { parent: Hips, at: (0, 2, 0)m } }
scene "Take|Walk" { duration: 2s, actor top { rig: r, speed: 1m/s } }"#;

/// A format of rigs, which counts how often it is read.
struct CountingFormat(FormatInfo, AtomicUsize);

impl Format for CountingFormat {
    fn info(&self) -> &FormatInfo {
        &self.0
    }

    fn recognises(&self, _: &[u8]) -> bool {
        false
    }

    fn read(&self, _: &[u8], context: &ReadContext) -> Result<Scene> {
        self.1.fetch_add(1, Ordering::Relaxed);
        StrideFormat::default().read(MODEL.as_bytes(), context)
    }
}

fn with_workspace<T>(work: impl FnOnce(&Workspace, &CountingFormat) -> T) -> T {
    let files = Arc::new(Memory::default());
    for (path, text) in [
        ("/lib.stride", LIBRARY),
        ("/shots/hero.model", "."),
        ("/shots/cast/a b.model", "."),
        ("/shots/notes.txt", "."),
    ] {
        files.insert(path, text);
    }
    let info = FormatInfo { extensions: vec!["model".into()], reads: true, ..FormatInfo::default() };
    let model = Arc::new(CountingFormat(info, AtomicUsize::new(0)));
    let host = Host::new(files, vec![Arc::new(StrideFormat::default()), model.clone()]);
    work(&Workspace::new(&host, &Options::default()), &model)
}

/// Asks something of a text that has the library and an imported rig.
fn ask<T>(text: &str, question: impl FnOnce(&Draft, usize) -> T) -> T {
    let text = format!("use \"../lib.stride\"\nrig hero {{ from: \"hero.model\", scale: 2 }}\n{text}");
    let at = text.find('|').unwrap_or_default();
    with_workspace(|workspace, _| question(&workspace.draft(MAIN.as_ref(), &text.replacen('|', "", 1)), at))
}

/// What follows the two lines that `ask` adds, after some edits.
fn edited(draft: &Draft, mut edits: Vec<Edit>) -> String {
    let mut text = draft.source().text.clone();
    edits.sort_by_key(|edit| edit.bytes.start);
    edits.into_iter().rev().for_each(|edit| text.replace_range(edit.bytes, &edit.text));
    text.splitn(3, '\n').last().unwrap().into()
}

fn offers(text: &str) -> String {
    ask(text, |draft, at| draft.completions(at).into_iter().map(|offer| offer.label).collect::<Vec<_>>().join(" "))
}

fn hover(text: &str) -> String {
    let measurements = Measurements { travel: &|scene| Some(format!("{} clip", scene.clips.len())), baked: None };
    ask(text, |draft, at| draft.hover(at, &measurements).map(|(_, text)| text).unwrap_or_default())
}

#[test]
fn every_block_and_property_of_the_table_is_offered_and_explained() {
    fn visit(opening: &str, kind: &BlockKind, depth: usize) {
        let offered = offers(&format!("{opening}|"));
        let items = kind.properties.iter().map(|it| (it.key, ": 0", it.help));
        for (word, rest, help) in items.chain(kind.blocks.iter().map(|it| (it.keyword, " {}", it.help))) {
            assert!(offered.split(' ').any(|offer| offer == word), "{word} in {opening}");
            assert!(hover(&format!("{opening}|{word}{rest}")).contains(help), "{word} in {opening}");
        }
        for inner in kind.blocks.iter().filter(|_| depth < 3) {
            visit(&format!("{opening}{} x {{ ", inner.keyword), inner, depth + 1);
        }
    }
    visit("", &FILE, 0);
}

#[test]
fn what_cannot_be_added_to_a_block_is_not_offered() {
    let offered = offers("actor a {\n  follow: lane\n  step {}\n  s|\n}");
    let has = |word| offered.split(' ').any(|offer| offer == word);
    assert!(offered.starts_with("rig "), "{offered}");
    assert_eq!(
        ["speed", "play", "follow", "at", "step", "cycle", "use"].map(has),
        [true, true, false, false, false, false, false]
    );
    let mirrored = offers("rig r { mirror { | } }");
    assert!(
        mirrored.starts_with("bone chain leg ") && !["from", "clip", "mirror"].iter().any(|it| mirrored.contains(it))
    );
    assert_eq!(offers("actor a { # a |\n}") + &offers("nonsense { | }"), "");
}

#[test]
fn names_are_those_that_there_really_are() {
    for (text, expected) in [
        ("actor a { rig: | }", "pup hero"),
        ("for i in 0..2 { path \"p{i}\" { circle { radius: 1m } } }\nactor a {\n  follow: l|", "lane p0 p1"),
        ("actor a { rig: hero, cycle { clip: |", "Take|Walk"),
        ("actor a {\n  idle { clip: \"n| }\n  rig: pup\n}", "nod"),
        ("scene s { actor a { rig: hero, root: |, speed: 1m/s } }", "top ns:Hips Spine"),
        ("actor a {\n  rig: pup\n  mirror {\n    animate |\n  }\n}", "body front_1 front_2 front_tip"),
        ("actor a { rig: pup, step { phases: [| } }", "front_l front_r"),
        ("rig r {\n  bone a {}\n  oops\n  bone b { parent: | }\n}", "a b"),
        ("rig r { from: \"hero.model\", clip c { take: | } }", "Take|Walk"),
        ("actor a { rig: nobody, root: | }", ""),
        ("actor a { in_place: | }", "true false pace"),
        ("rig r { forward: | }", "x z -x -z"),
    ] {
        assert_eq!(offers(text), expected, "{text}");
    }
}

#[test]
fn units_fit_the_property_and_variables_the_scope() {
    assert_eq!(offers("actor a { speed: 2| }"), "m/s km/h mph");
    assert_eq!(offers("actor a { facing: smooth(0s -> 9d| }"), "deg rad turn s ms min f");
    assert_eq!(offers("path p { through: [(0, 0), (1, 1)]|\n}"), "m mm cm km in ft");
    assert!(
        offers("let a = 1\nrig r { let b = 1 }\nfor i in 0..2 { let x2 = a + x2| }\nlet z = 1")
            .starts_with("a i pace sin ")
    );
    assert!(offers("let a = 1\nactor \"n{|}\" {}").starts_with("a pace sin "));
}

#[test]
fn choosing_an_offer_leaves_text_that_means_it() {
    for (text, label, expected) in [
        ("actor a { rig: hero, root: Hi| }", "ns:Hips", "actor a { rig: hero, root: \"ns:Hips\" }"),
        ("actor a { rig: hero, root: \"ns:|\" }", "ns:Hips", "actor a { rig: hero, root: \"ns:Hips\" }"),
        ("actor a { sp| }", "speed", "actor a { speed:  }"),
        ("actor a { sp|: 2m/s }", "speed", "actor a { speed: 2m/s }"),
        ("actor a { speed: 2km/| }", "km/h", "actor a { speed: 2km/h }"),
        ("rig r { from: | }", "hero.model", "rig r { from: \"hero.model\" }"),
        ("rig r { from: \"cast/a|", "a b.model", "rig r { from: \"cast/a b.model\""),
        ("use \"../|\"", "lib.stride", "use \"../lib.stride\""),
    ] {
        let choose = |draft: &Draft, at| {
            let chosen = draft.completions(at).into_iter().filter(|offer| offer.label == label);
            edited(draft, chosen.map(|offer| offer.edit).collect())
        };
        assert_eq!(ask(text, choose), expected);
    }
    assert_eq!(offers("rig r { from: \"|\" }"), "hero.model cast/");
}

#[test]
fn a_hover_measures() {
    for (text, expected) in [
        ("actor a { rig: pup, follow: la|ne }", "path `lane`\n\n5.00 m long"),
        ("actor a { rig: pup, play { clip: |nod } }", "clip `nod`\n\n1.50 s, 1 clip"),
        ("actor a { rig: hero, cycle { clip: W|alk } }", "clip `Walk`\n\n2.00 s at 30 fps, 1 clip"),
        ("actor a { rig: hero, animate Spine| {} }", "bone `Spine`\n\nAt `(0, 4, 0)m`, below `ns:Hips`"),
        ("actor a { rig: p|up }", "rig `pup`\n\n0.60 m high. Bones: 7. Clips: `nod`."),
        ("actor a { speed: |pace }", "    let pace = 2m/s"),
        ("for i in 1..4 { path |\"p{i}\" { circle { radius: i * 1m } } }", "path `p1`, the first of 3\n\n6.28 m long"),
    ] {
        assert_eq!(hover(text), expected);
    }
}

#[test]
fn a_step_says_when_it_begins_each_time_that_it_is_run() {
    let text = "actor a { rig: hero, do { wait { time: 2s }, for i in 0..2 { |wait { time: 0.5s } } } }";
    assert!(hover(text).starts_with("*Save the file"));
    let timed = ask(text, |draft, at| {
        let baked = draft.workspace.bake(MAIN.as_ref(), &draft.source().text).unwrap();
        draft.hover(at, &Measurements { travel: &|_| None, baked: Some(&baked) }).unwrap().1
    });
    assert!(
        timed.starts_with("`a` begins it at **2.00 s**, frame 60  \n`a` begins it at **2.50 s**, frame 75\n\n`wait")
    );
    assert!(hover("actor a { rig: hero, |play { clip: Walk } }").starts_with("`play"));
}

#[test]
fn a_target_is_a_variable_if_there_is_one_and_else_a_name() {
    assert!(offers("prop cup {}\nactor a { do { go { to: | } } }").starts_with("cup a pace sin "));
    assert_eq!(hover("prop cup {}\nactor a { do { go { to: |cup } } }"), "prop `cup`");
    assert_eq!(hover("let cup = (1, 2)m\nprop cup {}\nactor a { do { go { to: |cup } } }"), "    let cup = (1, 2)m");
}

#[test]
fn a_definition_is_found_in_whichever_file_has_it() {
    for (text, expected) in [
        ("actor a { speed: 2 * |pace }", "lib.stride:1 pace"),
        ("let pace = |pace / 2", "lib.stride:1 pace"),
        ("for pace in [1] {\n  let b = [|pace for i in 0..2]\n}", "main.stride:3 pace"),
        ("path hero {}\nactor hero { rig: h|ero }", "main.stride:2 hero"),
        ("actor a { rig: pup, root: |front_l_tip }", "lib.stride:5 front"),
        ("actor a { rig: hero, idle { clip: |Walk } }", "main.stride:2 \"hero.model\""),
        ("let n = \"ne\"\nactor a { follow: |\"la{n}\" }", "lib.stride:2 lane"),
    ] {
        let describe = |Location { source, bytes }: &Location| {
            let line = source.text[..bytes.end].lines().count();
            format!("{}:{line} {}", source.path.file_name().unwrap().display(), &source.text[bytes.clone()])
        };
        assert_eq!(ask(text, |draft, at| draft.definitions(at).iter().map(describe).collect::<String>()), expected);
    }
}

#[test]
fn renaming_changes_all_that_means_the_same_and_nothing_else() {
    let rename = |text, new| ask(text, |draft, at| Ok(edited(draft, draft.rename(&draft.symbol(at)?.1, new)?)));
    let refusal = |text: &str| Err(text.to_owned());
    assert_eq!(
        rename("let |a = 1\npath a {}\nactor \"x{a}\" { follow: a, at: (a, 0)m, let a = a, side: a }", "b").unwrap(),
        "let b = 1\npath a {}\nactor \"x{b}\" { follow: a, at: (b, 0)m, let a = b, side: a }"
    );
    assert_eq!(
        rename("actor pup { rig: pup, root: |front_l_1, mirror { animate front_tip {} } }", "my leg").unwrap(),
        "actor pup { rig: pup, root: \"my leg_l_1\", mirror { animate \"my leg_tip\" {} } }"
    );
    assert_eq!(
        rename("scene a { actor |x {} }\nscene b { actor x {} }", "y").unwrap(),
        "scene a { actor y {} }\nscene b { actor y {} }"
    );
    assert_eq!(rename("actor a { rig: |hero }", "pup"), refusal("'pup' is declared already, on line 3 of lib.stride"));
    assert_eq!(
        rename("let |a = 1\nfor i in 0..2 { let b = a }", "i"),
        refusal("'i' is declared already, on line 4 of main.stride")
    );
    assert_eq!(rename("let |a = 1", "a b"), refusal("'a b' cannot name a variable"));
    assert_eq!(rename("actor a { rig: hero, root: |Spine }", "b"), refusal("no .stride file declares 'Spine'"));
    assert_eq!(
        rename("path |p0 {}\nactor a { follow: \"p{0}\" }", "b"),
        refusal("'p0' is worked out from variables on line 4 of main.stride")
    );
}

#[test]
fn hints_become_edits_that_mend_their_errors() {
    for (wrong, mended) in [
        ("actor a { rig: pup, sped: 1m/s }", &["actor a { rig: pup, speed: 1m/s }"][..]),
        ("actr a { rig: pup }", &["actor a { rig: pup }"]),
        ("actor a { rig: pup, speed: 2 }", &["actor a { rig: pup, speed: 2m/s }"]),
        ("actor a { rig: pup, speed: 2kph }", &["actor a { rig: pup, speed: 2km/h }"]),
        ("actor a { rig: pup, speed 2m/s }", &["actor a { rig: pup, speed: 2m/s }"]),
        ("actor a { rig: pup, speed: 1,5m/s }", &["actor a { rig: pup, speed: 1.5m/s }"]),
        ("actor a { rig: pup, play { clip: nob } }", &["actor a { rig: pup, play { clip: nod } }"]),
        ("actor a { rig: pup, idle nod {} }", &["actor a { rig: pup, idle { clip: nod } }"]),
        ("actor a { rig: hero, root: ns:Hips }", &["actor a { rig: hero, root: \"ns:Hips\" }"]),
        ("actor a { rig: hero, root: Hip }", &["actor a { rig: hero, root: \"ns:Hips\" }"]),
        ("rig r { from: \"cast/ab.model\" }", &["rig r { from: \"cast/a b.model\" }"]),
        ("rig r {\n  ball {\n    color: #ff0\n  }\n}", &["rig r {\n  ball {\n    color: \"#ff0\"\n  }\n}"]),
        ("actor a {\n  rig: pup\n\nscene {}", &["actor a {\n  rig: pup\n}\n\nscene {}"]),
        ("actor a {\n  at: (1m, 2m\n  rig: pup\n}", &["actor a {\n  at: (1m, 2m)\n  rig: pup\n}"]),
        ("actor a { rig: pup, speed }", &[]),
        ("actor a { rig: pup, facing: sin }", &[]),
    ] {
        let fix = |draft: &Draft, _| {
            let errors = draft.workspace.errors(MAIN.as_ref(), &draft.source().text);
            draft.fixes(&errors[0]).into_iter().map(|fix| edited(draft, vec![fix.edit])).collect::<Vec<_>>()
        };
        assert_eq!(ask(wrong, fix), mended, "{wrong}");
    }
}

#[test]
fn an_outline_survives_a_missing_brace() {
    fn titles(headings: &[Heading]) -> String {
        headings.iter().map(|heading| format!("{}({})", heading.title, titles(&heading.inner))).collect()
    }
    let text = "let n = 2\nfor i in 0..n {\n  actor \"a{i}\" {\n    step {}\n}\nscene {}";
    assert_eq!(ask(text, |draft, _| titles(&draft.outline())), "rig hero()n()for i(actor \"a{i}\"(step()))scene()");
}

#[test]
fn a_rig_is_loaded_once_until_it_is_forgotten() {
    with_workspace(|workspace, model| {
        let (path, text) = (MAIN.as_ref(), "rig r { from: \"hero.model\" }\nactor a { rig: r, root: Hips }");
        assert!(workspace.errors(path, text).is_empty() && workspace.bake(path, text).is_ok());
        assert_eq!(workspace.draft(path, text).completions(text.len() - 2).len(), 3);
        assert_eq!(model.1.load(Ordering::Relaxed), 1);
        workspace.job.forget(|_| true);
        workspace.errors(path, text);
        assert_eq!(model.1.load(Ordering::Relaxed), 2);
    });
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_answer_about_a_mangled_text_lies_within_it(
        start in 0..LIBRARY.len(),
        length in 0..40_usize,
        put in "[{}()\\[\\]\"“#:, \né𝄞a1|]{0,3}",
        back in 0..6_usize,
    ) {
        let text = [&LIBRARY[..start], &put, LIBRARY.get(start + length..).unwrap_or_default()].concat();
        let at = text.floor_char_boundary((start + put.len()).saturating_sub(back));
        with_workspace(|workspace, _| {
            let draft = workspace.draft(MAIN.as_ref(), &text);
            let fixes = workspace.errors(MAIN.as_ref(), &text).into_iter().flat_map(|error| draft.fixes(&error));
            let renamed = draft.symbol(at).and_then(|(_, symbol)| draft.rename(&symbol, "new")).unwrap_or_default();
            let edits = draft.completions(at).into_iter().map(|offer| offer.edit).chain(fixes.map(|fix| fix.edit));
            let hover = draft.hover(at, &Measurements { travel: &|_| None, baked: None }).map(|(bytes, _)| bytes);
            let headings = draft.outline().into_iter().map(|heading| heading.bytes);
            let mut places = edits.chain(renamed).map(|edit| edit.bytes).chain(hover).chain(headings);
            assert!(places.all(|bytes| text.get(bytes).is_some()));
        });
    }
}
