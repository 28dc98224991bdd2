//! Users' file names, in commands that they are told to run.

use std::path::Path;

/// A path as one word of a command, which is not taken for a flag.
pub fn word(path: &Path) -> String {
    let path = path.to_string_lossy();
    let path = if path.starts_with('-') { format!("./{path}") } else { path.into() };
    // Windows' shells take `/`, which needs no quotes where `\` would.
    let path = path.replace(std::path::MAIN_SEPARATOR, "/");
    shlex::try_quote(&path).map_or_else(|_| path.clone(), String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_the_word_as_the_name() {
        for name in ["my walk.stride", "it's $HOME; `x` & (y)*.glb", "a\"b.fbx"] {
            assert_eq!(shlex::split(&word(name.as_ref())), Some(vec![name.into()]));
        }
        assert_eq!(["shots/a.stride", "-a.stride"].map(|name| word(name.as_ref())), ["shots/a.stride", "./-a.stride"]);
    }
}
