//! Names and quantities as reports show them.

/// Where a sentence will be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Text,
    Markdown,
}

impl Style {
    /// A name from a user's file, such that it can be nothing but text.
    pub(crate) fn name(self, name: &str) -> String {
        let name = printable(name);
        match self {
            Self::Text => format!("'{name}'"),
            Self::Markdown if name.trim().is_empty() => "(unnamed)".into(),
            // A code span, because GitHub links mentions and addresses even through backslashes.
            Self::Markdown => {
                let fence = "`".repeat(longest_backtick_run(&name) + 1);
                let pad = if name.contains('`') { " " } else { "" };
                format!("{fence}{pad}{name}{pad}{fence}")
            }
        }
    }
}

/// The text with its control characters, which a terminal would obey, spelled out.
pub(crate) fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// A Markdown fence must be longer than this.
pub(crate) fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// A number with this many decimals, and no sign on a zero.
pub(crate) fn fixed(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    if text.contains(|c| !matches!(c, '-' | '0' | '.')) { text } else { text.replace('-', "") }
}

/// Metres, in the unit that suits their size.
pub(crate) fn length(metres: f64) -> String {
    match metres.abs() {
        0.0 => "0 mm".into(),
        ..0.0001 => format!("{} mm", fixed(metres * 1e3, 3)),
        ..0.999_95 => format!("{} mm", fixed(metres * 1e3, 1)),
        _ => format!("{} m", fixed(metres, 2)),
    }
}

pub(crate) fn seconds(time: f64) -> String {
    format!("{} s", fixed(time, 2))
}

pub(crate) fn percent(share: f64) -> String {
    format!("{}%", fixed(share * 100.0, 1))
}

/// A count with its noun, which takes an `s` or an `es` in the plural.
pub(crate) fn count(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with("sh") => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_leave_its_code_span() {
        assert_eq!(Style::Markdown.name("<b>@ann</b>"), "`<b>@ann</b>`");
        assert_eq!(Style::Markdown.name("a``b\n# c"), "``` a``b\\n# c ```");
    }

    #[test]
    fn zero_has_no_sign() {
        assert_eq!([fixed(-0.004, 2), fixed(-0.006, 2)], ["0.00", "-0.01"]);
    }
}
