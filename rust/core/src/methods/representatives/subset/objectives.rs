//! The rows that each objective chooses from one stratum.

use super::super::clusters::Clusters;
use super::super::options::Objective;
use super::guided::guided_rows;
use super::nearest_among;
use super::pool::Pool;
use super::strata::Stratum;
use crate::base::buffer;
use crate::base::parallel::rows_per_block;
use crate::base::random::mix;
use crate::kernels::energy::support_rows;
use crate::kernels::farthest::farthest_points;
use crate::kernels::geometry::Space;
use crate::kernels::medoids::medoids;
use crate::kernels::neighbors::{Closest, closest};
use crate::kernels::rows::PrioritySample;
use crate::prepare::DistinctRows;
use crate::{Context, Result};

/// Up to this many distinct rows, the choice does not depend on the columns' units and offsets.
const MOST_SORTED: usize = 4096;

#[derive(Default)]
pub(super) struct Choice {
    /// The kept rows come first.
    pub rows: Vec<usize>,
    /// Each row's nearest among them, once it is known.
    pub closest: Option<Closest>,
    /// How many of them only repeat others, since no more were distinct.
    pub n_repeats: usize,
}

impl Choice {
    /// Makes up the stratum's quota with repeats, if `rows` are too few.
    fn new(mut rows: Vec<usize>, stratum: &Stratum) -> Result<Self> {
        let n_repeats = stratum.quota - rows.len();
        if n_repeats > 0 {
            buffer::reserve(&mut rows, n_repeats)?;
            rows.extend(stratum.others(&rows)?.take(n_repeats));
        }
        Ok(Self { rows, closest: None, n_repeats })
    }

    pub fn find_closest(&mut self, stratum: &Stratum, context: &Context) -> Result<()> {
        if self.closest.is_none() && !self.rows.is_empty() {
            let distinct = &self.rows[..self.rows.len() - self.n_repeats];
            let chosen = stratum.rows.select(distinct.iter().copied())?.to_array(context)?;
            self.closest = Some(nearest_among(chosen.view(), &stratum.rows, false, context)?);
        }
        Ok(())
    }
}

pub(super) fn choose(
    stratum: &Stratum,
    objective: Objective,
    clusters: Option<&Clusters>,
    random_state: u64,
    context: &Context,
) -> Result<Choice> {
    match objective {
        _ if stratum.quota == stratum.kept.len() => Choice::new(stratum.kept.clone(), stratum),
        Objective::Typical => typical(stratum, clusters, random_state, context),
        Objective::Distribution => distribution(stratum, random_state, context),
        Objective::Cover => cover(stratum, context),
    }
}

/// The distinct rows of a stratum, as a choice of typical rows sees them.
pub(super) struct Candidates {
    pub distinct: DistinctRows,
    /// By row: the weight of all copies of a first copy.
    pub weights: Vec<f64>,
    /// The first copies of the kept rows, each once. They are not among `distinct.rows`.
    pub fixed: Vec<usize>,
    /// How many to choose, the fixed ones included. It is less than there are.
    pub count: usize,
}

fn typical(
    stratum: &Stratum,
    clusters: Option<&Clusters>,
    random_state: u64,
    context: &Context,
) -> Result<Choice> {
    let mut distinct = DistinctRows::find(&stratum.rows.points, MOST_SORTED, context)?;
    let mut is_fixed = buffer::zeros::<bool>(distinct.first.len())?;
    let firsts = stratum.kept.iter().map(|&row| distinct.first[row] as usize);
    let mut fixed =
        buffer::collect(firsts.filter(|&row| !std::mem::replace(&mut is_fixed[row], true)))?;
    if !fixed.is_empty() {
        fixed.sort_unstable_by_key(|&row| distinct.identities[row]);
        distinct.rows.retain(|&row| !is_fixed[row]);
    }
    let (n_fixed, n_new) = (fixed.len(), stratum.quota - stratum.kept.len());
    let new = if n_new >= distinct.rows.len() {
        distinct.shuffle(&stratum.rows.points, random_state, context)?;
        distinct.rows
    } else {
        let weights = distinct.totals(|row| stratum.weight(row), context)?;
        let candidates = Candidates { distinct, weights, fixed, count: n_fixed + n_new };
        let mut chosen = match clusters {
            Some(clusters) => guided_rows(stratum, candidates, clusters, random_state, context)?,
            None => {
                let pool = Pool::new(stratum, &candidates, random_state, context)?;
                let points = stratum.rows.select(pool.rows.iter().copied())?.to_array(context)?;
                let counts = (n_fixed, candidates.count);
                let places = medoids(points.view(), &pool.weights, counts, pool.pricing, context)?;
                buffer::collect(places.into_iter().map(|place| pool.rows[place]))?
            }
        };
        chosen.split_off(n_fixed)
    };
    Choice::new(buffer::collect(stratum.kept.iter().copied().chain(new))?, stratum)
}

/// Copies count as rows of their own, since a frequent row must be as frequent in the subset.
fn distribution(stratum: &Stratum, random_state: u64, context: &Context) -> Result<Choice> {
    let distinct = DistinctRows::find(&stratum.rows.points, MOST_SORTED, context)?;
    let free = buffer::collect(stratum.others(&stratum.kept)?)?;
    let mut n_seen = buffer::zeros::<u64>(distinct.first.len())?;
    let keys = buffer::collect(free.iter().map(|&row| {
        let first = distinct.first[row] as usize;
        n_seen[first] += 1;
        mix(distinct.key(first, random_state).wrapping_add(n_seen[first]))
    }))?;
    let item = |place: usize| (keys[place], stratum.weight(free[place]));
    let drawn = PrioritySample::draw(free.len(), free.len(), item, context)?.in_order(context)?;
    let shuffled = drawn.into_iter().map(|place| free[place]);
    let order = buffer::collect(stratum.kept.iter().copied().chain(shuffled))?;
    let weights = buffer::collect(order.iter().map(|&row| stratum.weight(row)))?;
    let coordinates = stratum.rows.select(order.iter().copied())?.coordinates(context)?;
    let counts = (stratum.kept.len(), stratum.quota);
    let places = support_rows(&coordinates.space(), &weights, counts, context)?;
    Choice::new(buffer::collect(places.into_iter().map(|place| order[place]))?, stratum)
}

/// Without kept rows it starts from the row that is farthest from the mean.
fn cover(stratum: &Stratum, context: &Context) -> Result<Choice> {
    let coordinates = stratum.rows.coordinates(context)?;
    let (space, mut start) = (coordinates.space(), stratum.kept.clone());
    if start.is_empty() {
        start.push(farthest_from_mean(&space, stratum, context)?);
    }
    let found = farthest_points(&space, &start, stratum.quota, context)?;
    Ok(Choice { closest: Some(found.closest), ..Choice::new(found.rows, stratum)? })
}

fn farthest_from_mean(space: &Space, stratum: &Stratum, context: &Context) -> Result<usize> {
    let (width, total) = (space.n_columns(), stratum.total_weight());
    let small = context.for_work(space.n_rows() * width);
    let blocks = crate::base::parallel::blocks(space.n_rows(), rows_per_block(width).max(64));
    let parts = small.map(blocks, |staged, rows| {
        let mut sums = buffer::zeros::<f64>(width)?;
        for (row, values) in rows.clone().zip(space.rows(rows, staged)?.chunks_exact(width)) {
            let weight = stratum.weight(row);
            sums.iter_mut().zip(values).for_each(|(sum, x)| *sum += weight * x);
        }
        Ok(sums)
    })?;
    let mut mean = buffer::matrix::<f64>(1, width)?;
    parts.iter().for_each(|sums| mean.scaled_add(1.0 / total, &ndarray::aview1(sums)));
    let gaps = closest(mean.view(), space, context)?.gaps;
    let largest = gaps.iter().map(|gap| gap.to_bits()).max();
    Ok(gaps.iter().position(|gap| Some(gap.to_bits()) == largest).unwrap_or(0))
}
