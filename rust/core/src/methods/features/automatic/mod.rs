//! Selection with no scales given: on a grid of ranks, or by neighbours once that is too coarse.

mod redundancy;
mod relevance;

pub(super) use self::redundancy::redundancy;
pub(super) use self::relevance::{relevance, relevant_on_grid};
use crate::base::note::counted;
use crate::{Note, NoteCode};

const FEWEST_ROWS: usize = 32;
/// The most columns that are kept unasked.
const MOST_KEPT: usize = 64;

fn too_few_rows(rows: usize) -> Note {
    let rows = counted(rows, "distinct row");
    Note::new(
        NoteCode::TooFewPoints,
        format!(
            "With {rows} there are too few to judge the columns, so none was dropped; it takes {FEWEST_ROWS}."
        ),
    )
}

fn by_neighbors(rows: usize) -> Note {
    let message = format!(
        "A grid of {rows} rows is too coarse for this many dimensions, so columns were judged by how alike nearest neighbours are."
    );
    Note::new(NoteCode::NeighborScore, message)
}
