//! Dependencies in the syntax of Make, which Ninja reads too.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use stride_host::{Diagnostic, Result};

/// A rule for each output with its inputs. As with `cc -MP`, each input gets an empty rule too, so that deleting
/// it does not stop Make.
pub(super) fn text<'a>(rules: impl Iterator<Item = (&'a Path, &'a [PathBuf])>) -> Result<String> {
    let (mut text, mut all) = (String::new(), BTreeSet::new());
    for (output, inputs) in rules {
        text += &format!("{}:", escaped(output)?);
        for input in inputs {
            let name = escaped(input)?;
            text += &format!(" {name}");
            all.insert(name);
        }
        text.push('\n');
    }
    text.extend(all.into_iter().map(|input| input + ":\n"));
    Ok(text)
}

fn escaped(path: &Path) -> Result<String> {
    let Some(name) = path.to_str().filter(|name| !name.contains(char::is_control)) else {
        return Err(Diagnostic::error("a depfile cannot hold this file's name").in_file(path).into());
    };
    let name = name.replace(std::path::MAIN_SEPARATOR, "/").replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#");
    // On Windows a colon follows a drive's letter, where both programs expect it bare.
    Ok(if cfg!(windows) { name } else { name.replace(':', "\\:") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_escaped_as_make_reads_them() {
        let inputs = ["my walk.stride", "#1 $5.glb"].map(PathBuf::from);
        let text = text([(Path::new("out.glb"), &inputs[..])].into_iter()).unwrap();
        assert_eq!(text, "out.glb: my\\ walk.stride \\#1\\ $$5.glb\n\\#1\\ $$5.glb:\nmy\\ walk.stride:\n");
    }
}
