//! What the result says about itself.

use std::ops::Range;

use super::MIN_ROWS;
use super::profile::Profile;
use crate::base::note::{counted, rounded};
use crate::{Note, NoteCode};

/// "3", "2.7", "41".
fn shown(dimension: f64) -> String {
    let is_whole = dimension >= 20.0 || dimension.fract() == 0.0;
    format!("{dimension:.*}", usize::from(!is_whole))
}

/// "2.7 at distances near 0.15".
fn reading(profile: &Profile, dimension: f64, octaves: Range<usize>) -> String {
    let distance = rounded(profile.distance(octaves));
    format!("{} at distances near {distance}", shown(dimension))
}

fn measured(profile: &Profile, octaves: Range<usize>) -> String {
    reading(profile, profile.over(octaves.clone()), octaves)
}

pub(super) fn too_few_rows(n_rows: usize) -> Note {
    let rows = counted(n_rows, "distinct row");
    let message = format!(
        "With {rows} there are too few rows to show a dimension; it takes at least {MIN_ROWS}."
    );
    Note::new(NoteCode::TooFewPoints, message)
}

pub(super) fn too_sparse(profile: &Profile) -> Note {
    let message = format!(
        "With {} there are too few rows to be sure of so many dimensions; add rows, or go by the \
         interval.",
        counted(profile.n_rows, "distinct row")
    );
    Note::new(NoteCode::TooFewPoints, message)
}

pub(super) fn too_coarse(profile: &Profile) -> Note {
    let message = format!(
        "For {:.0}% of the rows the two nearest neighbours are equally far, so the values are too \
         coarse for distances to show a dimension; use finer values, or leave out columns that \
         hold categories.",
        100.0 * profile.tied
    );
    Note::new(NoteCode::TooCoarse, message)
}

pub(super) fn quantised(profile: &Profile) -> Note {
    let message = format!(
        "For {:.0}% of the rows the two nearest neighbours are equally far, as on a grid, which \
         distorts the curve at its smallest distances; pass unrounded values if you have them.",
        100.0 * profile.tied
    );
    Note::new(NoteCode::Quantised, message)
}

pub(super) fn noise_floor(profile: &Profile, dimension: f64, octaves: Range<usize>) -> Note {
    let message = format!(
        "The dimension is {}, which looks like noise, and {}. The latter was chosen; if the fine \
         detail is real, take the former.",
        measured(profile, 0..2),
        reading(profile, dimension, octaves)
    );
    Note::new(NoteCode::NoiseFloor, message)
}

pub(super) fn clumps_merged(profile: &Profile, share: f64) -> Note {
    let message = format!(
        "Rows come in small clumps, which pull the dimension down to {}; the answer was read on \
         one row of each clump, leaving out {:.0}% of the rows.",
        measured(profile, 0..1),
        100.0 * share
    );
    Note::new(NoteCode::Clumps, message)
}

pub(super) fn clumps_remain(profile: &Profile, dimension: f64, octaves: Range<usize>) -> Note {
    let message = format!(
        "Rows come in clumps that cannot be told apart cleanly: the dimension is {} and {}. The \
         latter was chosen, and may be too low; if rows repeat one subject, keep one row of each.",
        measured(profile, 0..1),
        reading(profile, dimension, octaves)
    );
    Note::new(NoteCode::Clumps, message)
}

pub(super) fn folded(profile: &Profile, dimension: f64, octaves: usize, outer: f64) -> Note {
    let message = format!(
        "The dimension is {} but rises to {} further out. The former was chosen, which is right \
         for a tightly folded shape; if rows repeat one subject, keep one row of each.",
        reading(profile, dimension, 0..octaves),
        shown(outer)
    );
    Note::new(NoteCode::SeveralRegimes, message)
}

pub(super) fn second_plateau(
    profile: &Profile,
    dimension: f64,
    own: Range<usize>,
    other: Range<usize>,
) -> Note {
    let message = format!(
        "The profile has two plateaus: {}, and {}. The former was chosen, since it is the local \
         one; look at the curve.",
        reading(profile, dimension, own),
        measured(profile, other)
    );
    Note::new(NoteCode::SeveralRegimes, message)
}

pub(super) fn scale_dependent(profile: &Profile, octaves: usize) -> Note {
    let message = format!(
        "The dimension depends on the scale: neighbours show {}, and {}. The interval spans both; \
         look at the curve.",
        measured(profile, 0..1),
        measured(profile, octaves - 1..octaves)
    );
    Note::new(NoteCode::ScaleDependent, message)
}

pub(super) fn still_rising(profile: &Profile, octaves: usize) -> Note {
    let message = format!(
        "The dimension rises from {} to {} and does not level off, so there may be directions too \
         narrow for these rows to show; add rows.",
        measured(profile, octaves - 1..octaves),
        measured(profile, 0..1)
    );
    Note::new(NoteCode::TooFewPoints, message)
}

pub(super) fn estimators_disagree(by_count: f64, by_shape: f64) -> Note {
    let message = format!(
        "Counts of neighbours give {} but the shape of neighbourhoods gives {}, as with heavy \
         tails; take logarithms of skewed columns, or go by the interval.",
        shown(by_count),
        shown(by_shape)
    );
    Note::new(NoteCode::EstimatorsDisagree, message)
}

pub(super) fn wider_span(by_count: f64, by_shape: f64) -> Note {
    let message = format!(
        "Neighbourhoods span {} directions but fill them unevenly, so counts give {}. The latter was \
         chosen; take the former for the number of variables behind skewed columns.",
        shown(by_shape),
        shown(by_count)
    );
    Note::new(NoteCode::WiderSpan, message)
}

pub(super) fn mixed_dimensions(profile: &Profile) -> Note {
    let message = format!(
        "Parts of the table differ in dimension, from under {} to over {}, so one number does not \
         describe it; see local_dimension.",
        shown(profile.row_counts[0]),
        shown(profile.row_counts[1])
    );
    Note::new(NoteCode::MixedDimensions, message)
}

pub(super) fn time_correlated() -> Note {
    Note::new(
        NoteCode::TimeCorrelated,
        "Most rows are nearest to the row before or after them. If they are steps in time, set \
         theiler to the number of steps for which they stay alike.",
    )
}

pub(super) fn categories(columns: &str) -> Note {
    let message = format!(
        "Set aside {columns}, since categories are no dimensions; the answer counts continuous \
         quantities."
    );
    Note::new(NoteCode::Categories, message)
}
