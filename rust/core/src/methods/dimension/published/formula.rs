//! What each paper's file supplies, and the rows that it is given.

use std::borrow::Cow;

use ndarray::{Array, ArrayD, Dimension};

use crate::base::buffer;
use crate::base::error::{ensure_input, ensure_option};
use crate::base::note::counted;
use crate::base::parallel::rows_per_block;
use crate::kernels::geometry::{Patch, Space};
use crate::kernels::neighbors::{Nearest, nearest_of_all};
use crate::{Context, Error, Note, NoteCode, Result};

/// Repeats in this share of the rows move most estimates by about as much.
const FEW_REPEATS: f64 = 0.01;
/// The most rows whose inner products are all held at once.
pub(super) const LARGEST_PATCH: usize = 2048;

pub(super) trait Formula: Sync {
    /// The share of repeated rows up to which the formula is left to deal with them itself.
    fn repeats_borne(&self) -> f64 {
        FEW_REPEATS
    }

    /// The default size of a neighbourhood.
    fn n_neighbors(&self) -> usize {
        100
    }

    /// Whether it measures the pairs within each neighbourhood.
    fn reads_patches(&self) -> bool {
        false
    }

    /// One estimate from all rows.
    fn whole(&self, _: &Rows, _: &Context) -> Result<Outcome> {
        Err(Error::InvalidInput("this estimator is pointwise; call fit_pointwise".into()))
    }

    /// An estimate for each row. By default it is that of the row's neighbours, taken as a table.
    fn each(&self, rows: &Rows, nearest: &Nearest, context: &Context) -> Result<Pointwise> {
        let (count, alone) = (rows.space.n_rows(), context.on_one_thread());
        let stage = context.stage("fitting neighbourhoods", count);
        let dimensions = context.map(0..count, |(), row| {
            let space = rows.space.select_rows(nearest.list(row).1.to_vec());
            let random_state = rows.random_state.wrapping_add(row as u64);
            let dimension =
                self.whole(&Rows { space, given: None, random_state }, &alone)?.dimension;
            stage.advance(1).map(|()| dimension)
        })?;
        Ok(dimensions.into())
    }
}

pub(super) struct Rows<'a> {
    pub space: Space<'a>,
    /// The caller's own lists of neighbours.
    pub given: Option<Nearest>,
    pub random_state: u64,
}

impl Rows<'_> {
    /// Each row's `k` nearest others, or the caller's lists, whatever their length.
    pub fn nearest(&self, k: usize, context: &Context) -> Result<Cow<'_, Nearest>> {
        match &self.given {
            Some(given) => Ok(Cow::Borrowed(given)),
            None => nearest_of_all(&self.space, k, 0, context).map(Cow::Owned),
        }
    }

    /// `wanted` neighbours, or all other rows if those are fewer. The formula needs `least`.
    pub fn at_most(
        &self,
        (name, wanted): (&'static str, usize),
        least: usize,
        notes: &mut Vec<Note>,
    ) -> Result<usize> {
        ensure_option!(wanted >= least, name, "must be at least {least}, not {wanted}");
        let others = self.space.n_rows() - 1;
        let rows = counted(others + 1, "distinct row");
        ensure_input!(others >= least, "with {rows} no row has {least} neighbours; add rows");
        if wanted > others {
            let message = format!("Used {others} neighbours for {name}, as there are only {rows}.");
            notes.push(Note::new(NoteCode::TooFewPoints, message));
        }
        Ok(wanted.min(others))
    }

    pub fn check_coordinates(&self) -> Result<()> {
        ensure_input!(
            !self.space.metric().is_matrix(),
            "this estimator needs coordinates, which a distance matrix lacks; pass the table itself"
        );
        Ok(())
    }
}

/// An estimate, with the figures behind it under their scikit-dimension names.
#[derive(Default)]
pub(super) struct Outcome {
    pub dimension: f64,
    pub evidence: Vec<(&'static str, ArrayD<f64>)>,
    pub notes: Vec<Note>,
}

impl Outcome {
    pub fn new(dimension: f64, notes: Vec<Note>) -> Self {
        Self { dimension, evidence: Vec::new(), notes }
    }

    pub fn with<D: Dimension>(mut self, name: &'static str, values: Array<f64, D>) -> Self {
        self.evidence.push((name, values.into_dyn()));
        self
    }

    pub fn with_list(self, name: &'static str, values: Vec<f64>) -> Self {
        self.with(name, Array::from_vec(values))
    }

    pub fn with_number(self, name: &'static str, value: f64) -> Self {
        self.with(name, ndarray::arr0(value))
    }
}

pub(super) struct Pointwise {
    pub dimensions: Vec<f64>,
    /// The name of a statistic that the dimensions were read from, and its value at each row.
    pub statistic: Option<(&'static str, Vec<f64>)>,
}

impl From<Vec<f64>> for Pointwise {
    fn from(dimensions: Vec<f64>) -> Self {
        Self { dimensions, statistic: None }
    }
}

/// A quick `formula` of each row's distances to its neighbours.
pub(super) fn of_each_list(
    nearest: &Nearest,
    context: &Context,
    formula: &(dyn Fn(&[f64]) -> f64 + Sync),
) -> Result<Vec<f64>> {
    let (mut values, step) =
        (buffer::zeros(nearest.lists().len())?, rows_per_block(8 * nearest.k()));
    let context = context.for_work(nearest.distances.len());
    context.for_each(values.chunks_mut(step).enumerate(), |(block, out)| {
        (block * step..).zip(out).for_each(|(row, to)| *to = formula(nearest.list(row).0));
        Ok(())
    })?;
    Ok(values)
}

/// Says that a formula passed over some rows, if it did.
pub(super) fn passed_over(count: usize) -> Option<Note> {
    (count > 0).then(|| {
        let message = format!(
            "Passed over {} whose neighbours are duplicates or equally far, where the formula has no value.",
            counted(count, "row")
        );
        Note::new(NoteCode::Duplicates, message)
    })
}

/// Two figures from a row, the products of its neighbours as seen from it, and a scratch buffer.
type OfPatch<'f> = &'f (dyn Fn(usize, &Patch, &mut Vec<f64>) -> Result<[f64; 2]> + Sync);

/// A `formula` of the inner products of each row's first `k` neighbours.
pub(super) fn of_each_patch(
    space: &Space,
    nearest: &Nearest,
    k: usize,
    context: &Context,
    formula: OfPatch,
) -> Result<Vec<[f64; 2]>> {
    ensure_option!(
        k <= LARGEST_PATCH,
        "n_neighbors",
        "must be at most {LARGEST_PATCH} here, not {k}"
    );
    let (space, mut values) = (space.held(context)?, buffer::zeros(space.n_rows())?);
    let work = k * k * (space.n_columns() + 16) / 16;
    let (step, stage) = (rows_per_block(work / 8), context.stage("measuring angles", values.len()));
    let new_state = || Ok((Patch::new(&space, usize::MAX)?, Vec::new()));
    let blocks = values.chunks_mut(step).enumerate();
    context.for_work(work * space.n_rows()).fold(
        blocks,
        new_state,
        |(patch, room), (block, out)| {
            for (row, to) in (block * step..).zip(&mut *out) {
                patch.multiply_rows(row, &nearest.list(row).1[..k], context)?;
                *to = formula(row, patch, room)?;
            }
            stage.advance(out.len())
        },
    )?;
    Ok(values)
}
