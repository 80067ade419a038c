//! What a selection met on its way, and the notes that say so.

use super::relevance::MOST_SEARCHED;
use super::{Answer, FEWEST_ROWS};
use crate::base::note::counted;
use crate::data::points::Points;
use crate::{ColumnRole, Note, NoteCode};

/// Why a wide table was not brought down to columns that rebuild the rest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shortfall {
    Knee,
    NoKnee,
}

#[derive(Debug, Clone, Default)]
pub(in crate::methods::features) struct Findings {
    /// The number of rows, if they were too few to judge anything.
    pub too_few_rows: Option<usize>,
    /// The columns that give the target away by themselves.
    pub leaks: Vec<usize>,
    pub(super) sampled: Option<usize>,
    pub(super) repeats: usize,
    pub(super) shortfall: Option<Shortfall>,
    /// Whether the target's ranks stood in for its values.
    pub(super) is_ranked: bool,
    /// Whether some columns were left out of the search for a target.
    pub(super) is_screened: bool,
}

impl Answer {
    /// `points` are those that were chosen among.
    pub fn notes(&self, points: &Points, min_explained: f64) -> Vec<Note> {
        let (found, mut notes) = (&self.findings, Vec::new());
        let mut say = |code, message: String| notes.push(Note::new(code, message));
        if let Some(size) = found.sampled {
            let all = counted(points.population(), "row");
            say(
                NoteCode::Sampled,
                format!("Judged the columns on a random sample of {size} of the {all}."),
            );
        }
        if found.repeats > 0 {
            let repeats = counted(found.repeats, "repeated row");
            say(
                NoteCode::Duplicates,
                format!("Left out {repeats}, since a row would predict its own copy."),
            );
        }
        if let Some(rows) = found.too_few_rows {
            let rows = counted(rows, "distinct row");
            say(
                NoteCode::TooFewPoints,
                format!(
                    "With {rows} there are too few to judge the columns, so none was dropped; it takes {FEWEST_ROWS}."
                ),
            );
        }
        if found.is_ranked {
            say(NoteCode::RankedTarget, "A few extreme values of the target would decide a fit, so the shares explained are of its order, not its size.".into());
        }
        if found.is_screened {
            say(
                NoteCode::PartialPairSearch,
                format!(
                    "Searched the {MOST_SEARCHED} columns that tell most of the target by themselves, so two that matter only together may have been missed; pass fewer columns to try them all."
                ),
            );
        }
        if !found.leaks.is_empty() {
            let (label, verb) = (
                points.label(&found.leaks),
                if found.leaks.len() == 1 { "gives" } else { "each give" },
            );
            say(
                NoteCode::Leak,
                format!(
                    "Likely leak: {label} {verb} the target away with no help. If it is not known when the target must be predicted, leave it out."
                ),
            );
        }
        let goal = format!("{:.0}%", 100.0 * min_explained);
        match found.shortfall {
            Some(Shortfall::Knee) => {
                let lost = 100.0 * (1.0 - self.scores[self.n_selected - 1]);
                let cut = self.accounts.iter().filter(|account| account.role == ColumnRole::Cut);
                let (cut, kept) = (counted(cut.count(), "column"), self.n_selected);
                say(NoteCode::Knee, format!("Found no set of up to half the columns that rebuilds all the rest, so kept the {kept} before the knee of the curve. That loses {lost:.0}% of the table, and leaves {cut} under {goal} rebuilt; pass n_features to keep more."));
            }
            Some(Shortfall::NoKnee) => say(NoteCode::NoKnee, "The columns rebuild almost nothing of each other on these rows, so all were kept; pass n_features for fewer.".into()),
            None => {}
        }
        notes
    }
}
