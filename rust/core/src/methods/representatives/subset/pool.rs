//! The weighted sample that typical rows are chosen from.

use super::fence::Spacing;
use super::nearest_among;
use super::objectives::Candidates;
use super::strata::Stratum;
use crate::base::buffer;
use crate::base::random::mix;
use crate::kernels::medoids::Pricing;
use crate::kernels::neighbors::nearest_of_rows;
use crate::kernels::rows::PrioritySample;
use crate::{Context, Result};

/// The pool has a quarter of the distinct rows, within these numbers for each row that is wanted.
const SAMPLED_PER_ROW: (usize, usize) = (50, 128);
const FEWEST_SAMPLED: usize = 2048;
/// The pool is drawn from a first sample of one row in this many, and of no fewer rows than the
/// second number.
const FIRST_SAMPLE: (usize, usize) = (8, 1 << 17);
/// The most rows in the pilot subset, which shows how far rows lie from a subset.
const MOST_PILOTS: usize = 64;
/// Leaving this many rows beyond the fence costs as much as a whole cell.
const WORTH_A_CELL: f64 = 100.0;
/// Fewer rows than this, beyond the fence from all others, are strays.
const SMALLEST_GROUP: usize = 3;

/// The fixed rows, and then distinct rows in a random order that favours frequent and remote ones.
/// So it keeps the tails and the small far groups that a plain sample would miss.
pub(super) struct Pool {
    pub rows: Vec<usize>,
    /// How many rows of the table each counts for.
    pub weights: Vec<f64>,
    pub pricing: Pricing,
}

impl Pool {
    pub fn new(
        stratum: &Stratum,
        candidates: &Candidates,
        random_state: u64,
        context: &Context,
    ) -> Result<Self> {
        let Candidates { distinct, weights, fixed, count } = candidates;
        let (n_distinct, (fewest, most)) = (distinct.rows.len(), SAMPLED_PER_ROW);
        // Many cells have fewer swaps to make up for a central row that the pool lacks.
        let fewest = (count / 2).clamp(fewest, 2 * fewest);
        let size = (n_distinct / 4).clamp(fewest * count, most * count).max(FEWEST_SAMPLED);
        let key = |row: usize, draw: u64| mix(distinct.key(row, random_state).wrapping_add(draw));

        let first_size = (n_distinct / FIRST_SAMPLE.0).max(FIRST_SAMPLE.1).max(2 * size);
        let item = |place: usize| (key(distinct.rows[place], 0), weights[distinct.rows[place]]);
        let first = PrioritySample::draw(n_distinct, first_size, item, context)?;
        let rows = buffer::collect(first.ascending().map(|place| distinct.rows[place]))?;
        let weight = |place: usize| weights[rows[place]] / first.chance(weights[rows[place]]);

        let n_pilots = (*count).min(MOST_PILOTS).min(rows.len().div_ceil(4));
        let pilots =
            PrioritySample::draw(rows.len(), n_pilots, |i| (key(rows[i], 1), 1.0), context)?;
        let pilots = stratum.rows.select(pilots.ascending().map(|i| rows[i]))?.to_array(context)?;
        let sampled = stratum.rows.select(rows.iter().copied())?;
        let mut gaps = nearest_among(pilots.view(), &sampled, true, context)?.gaps;
        gaps.iter_mut().filter(|gap| gap.is_infinite()).for_each(|gap| *gap = 0.0);
        let Spacing { grain, fence } = Spacing::of(&gaps, context)?;
        let cell_weight = stratum.total_weight() / *count as f64;
        let penalty = grain * cell_weight / WORTH_A_CELL;

        let need =
            |place: usize| grain + gaps[place] + f64::from(gaps[place] > fence) * 2.0 * penalty;
        let item = |place: usize| (key(rows[place], 2), weight(place) * need(place));
        let second = PrioritySample::draw(rows.len(), size, item, context)?;
        let places = second.in_order(context)?;
        let pool_weight =
            |&place: &usize| weight(place) / second.chance(weight(place) * need(place));
        let fixed_weights = fixed.iter().map(|&row| weights[row]);
        let is_squared = stratum.rows.is_gower();
        let mut pool = Self {
            rows: buffer::collect(fixed.iter().copied().chain(places.iter().map(|&i| rows[i])))?,
            weights: buffer::collect(fixed_weights.chain(places.iter().map(pool_weight)))?,
            pricing: Pricing { grain, fence, penalty, is_squared },
        };
        let is_suspect =
            |i: usize| gaps[i] > fence && weights[rows[i]] < SMALLEST_GROUP as f64 - 0.5;
        let suspects = (fixed.len()..).zip(&places).filter(|own| is_suspect(*own.1));
        let suspects = buffer::collect(suspects.map(|own| own.0))?;
        pool.drop_strays(stratum, &suspects, *count, context)?;
        Ok(pool)
    }

    /// Drops the suspects that have too few others within the fence, if over `count` rows remain.
    fn drop_strays(
        &mut self,
        stratum: &Stratum,
        suspects: &[usize],
        count: usize,
        context: &Context,
    ) -> Result<()> {
        if suspects.is_empty() || self.rows.len() < SMALLEST_GROUP {
            return Ok(());
        }
        let all = stratum.rows.select(self.rows.iter().copied())?.coordinates(context)?;
        let nearest = nearest_of_rows(&all.space(), suspects, SMALLEST_GROUP - 1, 0, context)?;
        let mut stays = buffer::filled(true, self.rows.len())?;
        for (&place, &gap) in suspects.iter().zip(nearest.distances.column(SMALLEST_GROUP - 2)) {
            stays[place] = gap <= self.pricing.fence;
        }
        let remaining = buffer::collect((0..stays.len()).filter(|&place| stays[place]))?;
        if remaining.len() > count {
            self.rows = buffer::collect(remaining.iter().map(|&place| self.rows[place]))?;
            self.weights = buffer::collect(remaining.iter().map(|&place| self.weights[place]))?;
        }
        Ok(())
    }
}
