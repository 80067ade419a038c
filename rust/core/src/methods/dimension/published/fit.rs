//! From a table to a fit: the rows that a formula sees, and its answers in the caller's terms.

use ndarray::{Array1, ArrayD, ArrayView2};

use super::formula::{Formula, Outcome, Rows, passed_over};
use super::{
    CorrInt, Danco, Ess, FisherS, Gride, Knn, Lpca, Mada, MindMl, Mle, Mom, Ph, Tle, TwoNn,
};
use crate::base::buffer;
use crate::base::choice::choice;
use crate::base::error::ensure_input;
use crate::base::numeric::{mean, quantile};
use crate::kernels::geometry::{Metric, Space};
use crate::kernels::neighbors::{Nearest, measure_ahead_in_full};
use crate::kernels::rows::{Copies, row_hashes};
use crate::measure::NeighborLists;
use crate::prepare::{Preparation, Repeats, Standardize, prepare, validate_for};
use crate::{Context, Dimension, NanPolicy, Note, NoteCode, Result, Table};

macro_rules! estimators {
    ($($type:ident = $name:literal),+) => {
        /// One of the published estimators, with its parameters.
        #[derive(Debug, Clone)]
        #[non_exhaustive]
        pub enum Estimator {
            $(#[doc = concat!("scikit-dimension's `", $name, "`.")] $type($type),)+
        }

        $(impl From<$type> for Estimator {
            fn from(parameters: $type) -> Self {
                Self::$type(parameters)
            }
        })+

        impl Estimator {
            fn parts(&self) -> (&'static str, &dyn Formula) {
                match self {
                    $(Self::$type(formula) => ($name, formula),)+
                }
            }
        }
    };
}

estimators!(
    CorrInt = "CorrInt",
    Danco = "DANCo",
    Ess = "ESS",
    FisherS = "FisherS",
    Gride = "GRIDE",
    Knn = "KNN",
    Lpca = "lPCA",
    Mada = "MADA",
    MindMl = "MiND_ML",
    Mle = "MLE",
    Mom = "MOM",
    Ph = "PH",
    Tle = "TLE",
    TwoNn = "TwoNN"
);

choice! {
    /// How the rows' estimates become one.
    pub enum Combine for "comb" {
        /// Their mean.
        Mean = "mean",
        /// Their median.
        Median = "median",
        /// Their harmonic mean, which pools Levina and Bickel's likelihoods.
        Harmonic = "mle",
    }
}

/// What all the estimators share.
#[derive(Debug, Clone)]
pub struct Options<'a> {
    /// How distance is measured.
    pub metric: Metric,
    /// Whether to bring the columns to one spread. By default they are left alone.
    pub standardize: Standardize,
    /// What to do about rows that hold NaN.
    pub nan_policy: NanPolicy,
    /// The seed of the estimators that draw samples.
    pub random_state: u64,
    /// The size of a neighbourhood in a pointwise fit. Each estimator has a default.
    pub n_neighbors: Option<usize>,
    /// Each row's distances to its neighbours, from the nearest outwards, in place of a search.
    /// Under the cosine metric they are 1 − cos.
    pub distances: Option<ArrayView2<'a, f64>>,
    /// The positions of those neighbours.
    pub indices: Option<ArrayView2<'a, i64>>,
    /// How a pointwise fit combines the rows' estimates.
    pub comb: Combine,
    /// Whether a pointwise fit also averages each row's estimate with its neighbours'.
    pub smooth: bool,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            metric: Metric::default(),
            standardize: Standardize::Never,
            nan_policy: NanPolicy::Raise,
            random_state: 0,
            n_neighbors: None,
            distances: None,
            indices: None,
            comb: Combine::default(),
            smooth: false,
            _non_exhaustive: Default::default(),
        }
    }
}

/// The result of a fit.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Fitted {
    /// The estimate and its notes. It has no interval, and is reliable if the formula has a value.
    pub result: Dimension,
    /// The figures behind it, named as scikit-dimension's attributes without their last `_`.
    /// A pointwise fit has `dimension_pw`, with a value for each row of the table.
    pub evidence: Vec<(&'static str, ArrayD<f64>)>,
}

impl Estimator {
    /// One estimate from all rows.
    pub fn fit(&self, x: Table, options: &Options, context: &Context) -> Result<Fitted> {
        let (mut notes, formula) = (Vec::new(), self.parts().1);
        let rows = select(x, formula, options, &mut notes, context)?.0;
        let mut outcome = formula.whole(&rows, context)?;
        outcome.notes.splice(0..0, notes);
        Ok(self.fitted(outcome, rows.space.n_rows()))
    }

    /// An estimate for each row from its neighbourhood, and their average.
    pub fn fit_pointwise(&self, x: Table, options: &Options, context: &Context) -> Result<Fitted> {
        let (mut notes, formula) = (Vec::new(), self.parts().1);
        let (rows, places) = select(x, formula, options, &mut notes, context)?;
        let k = match &rows.given {
            Some(given) => given.k(),
            None => {
                let wanted = options.n_neighbors.unwrap_or(formula.n_neighbors());
                rows.at_most(("n_neighbors", wanted), 2, &mut notes)?
            }
        };
        // In a short, wide table all pairs cost less than those of each patch in turn.
        if formula.reads_patches() {
            measure_ahead_in_full(&rows.space, context)?;
        }
        let nearest = rows.nearest(k, context)?;
        let found = formula.each(&rows, &nearest, context)?;
        let mut known =
            buffer::collect(found.dimensions.iter().copied().filter(|x| x.is_finite()))?;
        notes.extend(passed_over(found.dimensions.len() - known.len()));
        let dimension = match options.comb {
            Combine::Mean => mean(known),
            Combine::Median => quantile(&mut known, 0.5),
            Combine::Harmonic => 1.0 / mean(known.iter().map(|x| 1.0 / x)),
        };
        let mut outcome = Outcome::new(dimension, notes).with_number("n_neighbors", k as f64);
        let smoothed = options.smooth.then(|| smoothed(&found.dimensions, &nearest)).transpose()?;
        let smoothed = smoothed.map(|values| ("dimension_pw_smooth", values));
        let lists = [Some(("dimension_pw", found.dimensions)), smoothed, found.statistic];
        for (name, values) in lists.into_iter().flatten() {
            let value = |&place: &usize| values.get(place).copied().unwrap_or(f64::NAN);
            outcome =
                outcome.with(name, Array1::from_vec(buffer::collect(places.iter().map(value))?));
        }
        Ok(self.fitted(outcome, rows.space.n_rows()))
    }

    pub(super) fn fitted(&self, outcome: Outcome, n_rows: usize) -> Fitted {
        let Outcome { dimension, evidence, notes } = outcome;
        let name = self.parts().0;
        let result = if dimension.is_finite() {
            Dimension::new(name, n_rows, notes, dimension, (f64::NAN, f64::NAN))
        } else {
            let message = format!(
                "The formula of {name} has no value on these rows, which are too few or too evenly \
                 spaced for it; intrinsic_dimension says more."
            );
            Dimension::unknown(name, n_rows, notes, Note::new(NoteCode::TooFewPoints, message))
        };
        Fitted { result, evidence }
    }
}

/// The rows for a formula, and the place among them of each of the table's rows. A repeat has the
/// place of its first copy, and an omitted row has `usize::MAX`.
fn select<'a>(
    table: Table<'a>,
    formula: &dyn Formula,
    options: &Options,
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<(Rows<'a>, Vec<usize>)> {
    let Options { metric, standardize, nan_policy, random_state, .. } = *options;
    let mut space = match standardize {
        Standardize::Never => {
            Space::exact(&validate_for(table, metric, nan_policy, notes, context)?, metric)
        }
        _ => {
            let (prepared, findings) =
                prepare(table, &Preparation { metric, standardize, nan_policy }, context)?;
            notes.extend(findings.into_notes());
            prepared.space
        }
    };
    let (points, given) = (space.points().clone(), given_lists(&space, options)?);
    let mut places = buffer::filled(usize::MAX, table.shape().0)?;
    (0..points.n_rows()).for_each(|row| places[points.original_row(row)] = row);
    if given.is_none() && formula.repeats_borne() < 1.0 {
        let copies = Copies::find(&points, &row_hashes(&points, context)?, context)?;
        let distinct = copies.distinct()?;
        let repeats = points.n_rows() - distinct.len();
        if repeats as f64 > formula.repeats_borne() * points.n_rows() as f64 {
            notes.extend(Repeats::exact(repeats).notes());
            for place in places.iter_mut().filter(|place| **place != usize::MAX) {
                *place = distinct.partition_point(|&row| row < copies.first[*place] as usize);
            }
            space = space.select_rows(distinct);
        }
    }
    Ok((Rows { space, given, random_state }, places))
}

fn given_lists(space: &Space, options: &Options) -> Result<Option<Nearest>> {
    let shapes = [options.distances.map(|x| x.dim()), options.indices.map(|x| x.dim())];
    let Some((count, k)) = shapes[0].or(shapes[1]) else { return Ok(None) };
    ensure_input!(
        count == space.n_rows() && k >= 2 && shapes.iter().flatten().all(|&s| s == (count, k)),
        "the distances and indices of neighbours must have one shape, with two columns or more and \
         a row for each of the table's {} complete rows",
        space.n_rows()
    );
    let mut lists = Nearest::new(count, k)?;
    for (((row, _), &index), to) in
        options.indices.iter().flat_map(|x| x.indexed_iter()).zip(&mut lists.indices)
    {
        ensure_input!(
            (0..count as i64).contains(&index),
            "row {row} has the neighbour {index}, but the table's rows go from 0 to {}",
            count - 1
        );
        *to = index as usize;
    }
    if let Some(distances) = options.distances {
        NeighborLists::new(distances, None, options.metric).check(2)?;
        let length = |distance: f64| options.metric.length_of(distance) / space.unit();
        lists.distances.zip_mut_with(&distances, |to, &distance| *to = length(distance));
    }
    Ok(Some(lists))
}

fn smoothed(dimensions: &[f64], nearest: &Nearest) -> Result<Vec<f64>> {
    buffer::collect((0..dimensions.len()).map(|row| {
        let around = nearest.list(row).1.iter().chain([&row]).map(|&row| dimensions[row]);
        mean(around.filter(|x| x.is_finite()))
    }))
}
