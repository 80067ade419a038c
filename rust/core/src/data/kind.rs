//! What a column's numbers stand for.

use crate::base::choice::choice;

choice! {
    /// What a column's numbers stand for. In every kind, NaN is a gap.
    pub enum Kind for "kinds" {
        /// A quantity.
        Number = "number",
        /// Codes 0, 1, 2, ... of levels that have no order.
        Category = "category",
        /// Codes 0, 1, 2, ... of levels in their order.
        Ordered = "ordered",
        /// Seconds since 1970, on the date's own wall clock.
        Date = "date",
        /// A name or a number for each row, which measures nothing. It is never analysed.
        Identifier = "identifier",
        /// Free text. It is never analysed, so its cells only show where the gaps are.
        Text = "text",
    }
}

impl Kind {
    /// Whether the cells are the codes of levels, ordered or not.
    pub fn is_category(self) -> bool {
        matches!(self, Self::Category | Self::Ordered)
    }

    /// Whether such a column is analysed.
    pub fn is_usable(self) -> bool {
        !matches!(self, Self::Identifier | Self::Text)
    }
}
