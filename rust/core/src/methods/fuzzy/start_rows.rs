//! The rows that a start is found on: all that are in memory, or a sample of chunked ones.

use super::FuzzyOptions;
use super::checks::relative_weights;
use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::data::points::Points;
use crate::kernels::rows::Sample;
use crate::{Context, Note, NoteCode, Result};

const MOST_SAMPLED: usize = 1 << 17;

pub(super) struct StartRows<'a> {
    pub points: Points<'a>,
    /// From 0 to 1.
    pub weights: Option<Vec<f64>>,
    /// The caller's largest weight.
    pub weight_unit: f64,
}

impl<'a> StartRows<'a> {
    pub fn new(
        all: &Points<'a>,
        options: &FuzzyOptions,
        notes: &mut Vec<Note>,
        context: &Context,
    ) -> Result<Self> {
        let Some(chunked) = all.table().chunks() else {
            let weights =
                options.sample_weight.as_ref().map(|weights| relative_weights(weights, all));
            let (weights, unit) = weights.transpose()?.unzip();
            return Ok(Self { points: all.clone(), weights, weight_unit: unit.unwrap_or(1.0) });
        };
        let (least, weight_unit) =
            if chunked.has_side() { chunked.side_range() } else { (1.0, 1.0) };
        ensure_option!(
            least >= 0.0,
            "sample_weight",
            "goes down to {least}; weights must be finite and not negative"
        );
        ensure_option!(
            weight_unit > 0.0,
            "sample_weight",
            "is zero for every row; give some row a weight"
        );
        let size = MOST_SAMPLED.min(all.table().most_fetched());
        let points = if all.n_rows() <= size {
            all.take_all(context)?
        } else {
            let message = format!(
                "Found the start on a random sample of the {} rows; all of them moved the centres.",
                all.n_rows()
            );
            notes.extend(options.init.is_none().then(|| Note::new(NoteCode::Sampled, message)));
            Sample::take(all, size, options.random_state, context)?.0
        };
        let (side, rows) = (points.side()?, 0..points.n_rows());
        let most_copies = rows.clone().map(|row| points.copies(row)).max().unwrap_or(1);
        let weight = |row: usize| {
            side.get(row).unwrap_or(&1.0) / weight_unit
                * (points.copies(row) as f64 / most_copies as f64)
        };
        let is_even = side.is_empty() && most_copies == 1;
        let weights = (!is_even).then(|| buffer::collect(rows.map(weight))).transpose()?;
        Ok(Self { points, weights, weight_unit })
    }
}
