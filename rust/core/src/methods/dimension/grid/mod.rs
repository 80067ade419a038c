//! Estimators that count rows in the cells of a grid.

mod automatic;
mod columns;
mod curves;
mod embedding;
mod entropy;
mod falling_factorial;
mod given;
mod ladder;
mod morisita;
mod renyi;
mod rotation;
mod rounding;
mod spectrum;
mod stream;
mod verdict;

pub(crate) use entropy::plain as renyi_information;
pub(crate) use morisita::check_order;
pub use morisita::{MorisitaOptions, morisita_dimension};
pub use renyi::{BoxCountingOptions, RenyiOptions, box_counting_dimension, renyi_dimension};
pub use spectrum::{Spectrum, SpectrumOptions, renyi_spectrum};
pub use stream::MorisitaStream;

use crate::assess::scaling::{Reading, ScalingCurve};
use crate::kernels::grid::Occupancy;
use crate::measure::CrossCheck;
use crate::{Note, NoteCode};

/// Cell counts at ascending scales, with what was learnt on the way.
#[derive(Default)]
struct Counts {
    scales: Vec<u64>,
    occupancies: Vec<Occupancy>,
    /// The rows that the result describes, of which the counts may be a sample.
    n_samples: usize,
    columns: usize,
    notes: Vec<Note>,
    /// Reasons not to trust any dimension read from these counts.
    doubts: Vec<Note>,
    spacing: verdict::Spacing,
    /// At each scale, the share of a cell's pairs that rounding made one row. Empty if it made none.
    merged_shares: Vec<f64>,
    /// Whether neighbours have shown that the steep fine end is the data's own, and not noise.
    is_clean: bool,
    /// The dimension by nearest neighbours.
    cross_check: Option<CrossCheck>,
    /// The curve of q = 2 on chosen scales and its slope, on which every order rests.
    pairs: Option<(ScalingCurve, Reading)>,
}

impl Counts {
    fn rows_counted(&self) -> usize {
        self.occupancies
            .first()
            .map_or(self.n_samples, |occupancy| occupancy.rows().round() as usize)
    }

    fn scale_values(&self) -> Vec<f64> {
        self.scales.iter().map(|&scale| scale as f64).collect()
    }
}

fn single_point() -> Note {
    Note::new(
        NoteCode::TooFewPoints,
        "Every row is the same point, so there is no dimension to measure.",
    )
}
