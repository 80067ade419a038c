//! Remarks that travel with a result.

use crate::NoteCode;

/// Something that a function did to the data, or found in it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// What it is about, for programs to match on.
    pub code: NoteCode,
    /// A sentence with the cause, the count or column, and the remedy.
    pub message: String,
}

impl Note {
    pub(crate) fn new(code: NoteCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

/// "1 row", "2 rows".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A positive size to about two figures: "0.15", "337", "2.5e-7".
pub(crate) fn rounded(size: f64) -> String {
    match size {
        1e-3..1e5 => format!("{size:.*}", (1.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{size:.1e}"),
    }
}

/// "a, b and c", cut short so that a message stays one readable line.
pub(crate) fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    const MOST_SHOWN: usize = 6;
    let hidden = items.len().saturating_sub(MOST_SHOWN);
    let mut shown: Vec<String> = items.take(MOST_SHOWN).collect();
    if hidden > 0 {
        shown.push(format!("{hidden} more"));
    }
    match shown.pop() {
        Some(last) if !shown.is_empty() => format!("{} and {last}", shown.join(", ")),
        last => last.unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_read_as_prose() {
        let list = |n: u32| listed((0..n).map(|i| i.to_string()));
        assert_eq!(list(1), "0");
        assert_eq!(list(3), "0, 1 and 2");
        assert_eq!(list(9), "0, 1, 2, 3, 4, 5 and 3 more");
    }
}
