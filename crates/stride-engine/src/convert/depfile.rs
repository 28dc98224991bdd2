//! Dependencies in the syntax of Make, which Ninja reads too.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use stride_host::{Diagnostic, Result};

/// A rule for each output with its inputs. As with `cc -MP`, each input gets an empty rule too, so that deleting
/// it does not stop Make.
pub(super) fn text<'a>(rules: impl Iterator<Item = (&'a Path, &'a [PathBuf])>) -> Result<String> {
    let (mut text, mut all) = (String::new(), BTreeSet::new());
    for (output, inputs) in rules {
        text += &format!("{}:", as_target(&escaped(output)?));
        for input in inputs {
            let name = escaped(input)?;
            text += &format!(" {name}");
            all.insert(name);
        }
        text.push('\n');
    }
    text.extend(all.into_iter().map(|input| as_target(&input) + ":\n"));
    Ok(text)
}

fn escaped(path: &Path) -> Result<String> {
    let name = path.to_str().map(|name| name.replace(std::path::MAIN_SEPARATOR, "/"));
    let Some(name) = name.filter(|name| is_spellable(name)) else {
        let refusal = Diagnostic::error("a depfile cannot hold this file's name, as Make would misread it");
        return Err(refusal.in_file(path).hint("rename it, with letters, digits, spaces, `-`, `_` and `.`").into());
    };
    let escape = |letter| match letter {
        '$' => "$$".into(),
        // Make looks for an assignment before it reads any backslash.
        '=' => "$(strip =)".into(),
        // On Windows a colon follows a drive's letter, where both programs expect it bare.
        ':' if cfg!(windows) => ":".into(),
        ' ' | '#' | ':' | '[' | '*' | '?' => format!("\\{letter}"),
        _ => String::from(letter),
    };
    Ok(name.chars().map(escape).collect())
}

/// Make has no sure escape for these. It takes `~a` for a home folder, `a(b)` for part of an archive, and `a&` for a group.
fn is_spellable(name: &str) -> bool {
    !name.contains(|letter: char| letter.is_control() || matches!(letter, ';' | '|' | '\\'))
        && !name.trim_start_matches("./").starts_with('~')
        && !name.ends_with([')', '&', ' '])
}

/// Before the colon, `%` would make a pattern.
fn as_target(name: &str) -> String {
    name.replace('%', "\\%")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rule(input: &str) -> Result<String> {
        text([(Path::new("out.glb"), &[PathBuf::from(input)][..])].into_iter())
    }

    #[test]
    fn names_are_escaped_as_make_reads_them() {
        for (name, spelt) in [
            ("my walk (2).stride", r"my\ walk\ (2).stride"),
            ("#1 $5.glb", r"\#1\ $$5.glb"),
            ("rig[1]*?.glb", r"rig\[1]\*\?.glb"),
            ("fps=30.glb", "fps$(strip =)30.glb"),
        ] {
            assert_eq!(rule(name).unwrap(), format!("out.glb: {spelt}\n{spelt}:\n"));
        }
        assert_eq!(rule("50%.glb").unwrap(), "out.glb: 50%.glb\n50\\%.glb:\n");
    }

    #[test]
    fn a_name_that_make_would_misread_is_refused() {
        for name in ["a;b.glb", "a|b.glb", "a\nb.glb", "~a.glb", "a(b)"] {
            assert_eq!(rule(name).unwrap_err().0[0].file, Some(name.into()));
        }
    }
}
