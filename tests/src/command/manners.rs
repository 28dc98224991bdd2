//! What every command does alike: help, colour, quiet, JSON, pipes and exit codes.

use super::folder;
use crate::harness::{Folder, Run, repository};

/// Each command's name and help.
fn helps(folder: &Folder) -> Vec<(String, String)> {
    let help = folder.stride("--help").exits(0).stdout;
    let rows =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).map_while(|row| row.split_whitespace().next());
    let helps: Vec<_> = rows
        .filter(|name| *name != "help")
        .map(|name| (name.into(), folder.stride(&format!("{name} --help")).exits(0).stdout))
        .collect();
    assert_eq!(helps.len(), 15, "{help}");
    helps
}

#[test]
fn every_command_has_examples_and_every_flag_is_in_the_manual() {
    let pages = std::fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    let manual: String = pages.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    for (name, help) in helps(&Folder::new()) {
        assert!(
            help.split_once("Examples:").is_some_and(|(_, rest)| rest.contains(&format!("stride {name}"))),
            "{help}"
        );
        let words = help.split(|letter: char| !letter.is_alphanumeric() && letter != '-');
        for flag in words.filter(|word| word.starts_with("--")) {
            assert!(manual.contains(flag), "`stride {name} {flag}` is not in docs/");
        }
    }
}

#[test]
fn colour_is_for_terminals_and_no_color_stops_it() {
    let folder = Folder::new();
    let coloured = |variables: &[&str]| {
        let variables = variables.iter().map(|name| (name, "1"));
        Run::of(folder.command(Folder::STRIDE).args(["bake", "none.stride"]).envs(variables))
            .exits(2)
            .stderr
            .contains('\x1b')
    };
    assert!(!coloured(&[]));
    assert!(coloured(&["CLICOLOR_FORCE"]));
    assert!(!coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn quiet_leaves_only_errors() {
    let folder = folder();
    let quiet = folder.stride("bake hoop.stride -o hoop.bvh --quiet").exits(0);
    assert_eq!(quiet.stdout + &quiet.stderr, "");
    folder.stride("-q bake none.stride").exits(2).says("none.stride");
}

#[test]
fn the_json_report_keeps_its_shape() {
    let folder = folder();
    folder.write("bad.stride", "path road {\n  clsed: true\n  through: [(0, 0), (0, 6), (3, 3)]m\n}\n");
    let mut report = folder.stride("bake hoop.stride bad.stride --verify --json").exits(2).json();
    for (_, value) in
        report["files"][0]["verify"].as_object_mut().unwrap().iter_mut().filter(|(name, _)| *name != "passed")
    {
        *value = "measured".into();
    }
    insta::assert_snapshot!(format!("{report:#}"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = folder();
    for arguments in ["completions bash", "formats --json", "bake hoop.stride --verify -q", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(folder.command(Folder::STRIDE).args(arguments.split(' ')).stdout(writer)).exits(0);
        assert_eq!(run.stderr, "", "{arguments}");
    }
    assert_eq!(folder.list("."), ["hoop.glb", "hoop.stride"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_report_that_is_lost_is_an_error() {
    let (folder, full) = (Folder::new(), std::fs::File::options().write(true).open("/dev/full").unwrap());
    Run::of(folder.command(Folder::STRIDE).arg("formats").stdout(full))
        .exits(2)
        .says("cannot write to standard output");
}
