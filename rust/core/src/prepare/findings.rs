//! What was found in a table and done to it. Later steps may revise it, so it is worded last.

use super::time::RowOrder;
use crate::base::note::counted;
use crate::{Note, NoteCode};

/// What was found in a table and done to it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Findings {
    /// What no later step revises, such as the columns that were skipped or rescaled.
    pub notes: Vec<Note>,
    pub outliers: Option<Outliers>,
    pub repeats: Repeats,
    pub sample: Option<Sampled>,
    pub dither: Option<Dither>,
    /// What the order of the rows showed, if the caller set no Theiler window.
    pub order: RowOrder,
    /// Only every so many rows were kept, out of so many.
    pub stride: Option<(usize, usize)>,
    /// Only so many rows had their neighbours found, among so many.
    pub queries: Option<(usize, usize)>,
}

#[derive(Debug, Clone)]
pub(crate) enum Outliers {
    /// These columns, as messages call them, have values over so many spreads out.
    Kept { columns: String, spreads: f64 },
    /// So many rows were left out.
    LeftOut(usize),
}

/// Rows that were left out as copies of others.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Repeats {
    pub exact: usize,
    /// Whether `exact` was worked out from a sample.
    pub is_estimate: bool,
    /// Copies but for round-off.
    pub near: usize,
    /// Whether a search met more of those, which nothing counted.
    pub has_uncounted: bool,
}

/// A random sample of `size` rows stood for all `n_rows`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Sampled {
    pub size: usize,
    pub n_rows: usize,
}

/// Values were spread at random within their rounding steps.
#[derive(Debug, Clone)]
pub(crate) struct Dither {
    /// As messages call them.
    pub columns: String,
    /// The repeats that were put back, because they coincide by chance.
    pub restored: usize,
}

impl Findings {
    /// The notes, and then `more`.
    pub fn with(self, more: impl IntoIterator<Item = Note>) -> Vec<Note> {
        self.into_notes().into_iter().chain(more).collect()
    }

    pub fn into_notes(self) -> Vec<Note> {
        let mut notes = self.notes;
        notes.extend(self.outliers.map(Outliers::note));
        notes.extend(self.repeats.notes());
        notes.extend(self.sample.map(Sampled::note));
        notes.extend(self.dither.map(Dither::note));
        notes.extend(self.order.note());
        notes.extend(self.stride.map(|(stride, n_rows)| {
            let message = format!(
                "Kept one in {stride} of the {n_rows} rows, since rows that follow each other so \
                 closely add no independent neighbours; a longer record would add more."
            );
            Note::new(NoteCode::Oversampled, message)
        }));
        notes.extend(self.queries.map(|(size, n_rows)| {
            sampled_note(&format!("Measured from a random sample of {size} rows to all {n_rows}"))
        }));
        notes
    }
}

impl Outliers {
    fn note(self) -> Note {
        let message = match self {
            Self::Kept { columns, spreads } => format!(
                "Found values over {spreads} spreads from the rest in {columns}; they were kept, \
                 and do not set the scale, but check that they are real."
            ),
            Self::LeftOut(rows) => format!(
                "Left out {} far from the rest, since each could claim an axis; check that they \
                 are real.",
                counted(rows, "row")
            ),
        };
        Note::new(NoteCode::Outliers, message)
    }
}

impl Repeats {
    pub fn exact(exact: usize) -> Self {
        Self { exact, ..Self::default() }
    }

    pub fn add(&mut self, more: Self) {
        self.exact += more.exact;
        self.near += more.near;
    }

    pub fn notes(self) -> impl Iterator<Item = Note> {
        let exact = (self.exact > 0).then(|| {
            let about = if self.is_estimate { "about " } else { "" };
            let rows = counted(self.exact, "repeated row");
            let message = format!("Left out {about}{rows}, since repeats pull a dimension down.");
            Note::new(NoteCode::Duplicates, message)
        });
        let near = (self.near > 0 || self.has_uncounted).then(|| {
            let rows = if self.has_uncounted { "rows".into() } else { counted(self.near, "row") };
            let message = format!(
                "Merged {rows} with others that are the same but for round-off, since near-copies \
                 pull a dimension down."
            );
            Note::new(NoteCode::NearDuplicates, message)
        });
        exact.into_iter().chain(near)
    }
}

impl Sampled {
    pub fn note(self) -> Note {
        sampled_note(&format!("Used a random sample of {} of the {} rows", self.size, self.n_rows))
    }
}

impl Dither {
    fn note(self) -> Note {
        let kept = match self.restored {
            0 => String::new(),
            rows => format!(", and kept {} that the rounding explains", counted(rows, "repeat")),
        };
        let message = format!(
            "Spread the values of {} at random within their rounding steps, since neighbours are \
             only a few steps apart{kept}; pass unrounded values if you have them.",
            self.columns
        );
        Note::new(NoteCode::Quantised, message)
    }
}

/// `done` says what was done with a sample.
fn sampled_note(done: &str) -> Note {
    Note::new(
        NoteCode::Sampled,
        format!("{done}, which bounds the work; another random_state draws another sample."),
    )
}
