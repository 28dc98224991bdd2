//! Between offsets into a text and the protocol's positions, whose columns count UTF-16 units.

use std::ops::Range;

use line_index::{LineIndex, TextSize, WideEncoding, WideLineCol};
use lsp_types::{Position, TextEdit};
use stride_lang::editing::Edit;

pub(crate) struct Lines<'t> {
    text: &'t str,
    index: LineIndex,
}

impl<'t> Lines<'t> {
    pub(crate) fn of(text: &'t str) -> Self {
        Self { text, index: LineIndex::new(text) }
    }

    /// A position past the end of a line, or of the text, is that end.
    pub(crate) fn offset(&self, Position { line, character }: Position) -> usize {
        let Some(bytes) = self.index.line(line).map(Range::<usize>::from) else { return self.text.len() };
        let length = self.text[bytes.clone()].trim_end_matches('\n').len();
        let wide = WideLineCol { line, col: character.min(length as u32) };
        let column = self.index.to_utf8(WideEncoding::Utf16, wide).map_or(length, |place| place.col as usize);
        self.text.floor_char_boundary(bytes.start + column.min(length))
    }

    pub(crate) fn range(&self, bytes: &Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    pub(crate) fn edit(&self, Edit { bytes, text }: Edit) -> TextEdit {
        TextEdit::new(self.range(&bytes), text)
    }

    fn position(&self, offset: usize) -> Position {
        let place = self.index.line_col(TextSize::new(self.text.floor_char_boundary(offset) as u32));
        Position::new(place.line, self.index.to_wide(WideEncoding::Utf16, place).map_or(place.col, |wide| wide.col))
    }
}
