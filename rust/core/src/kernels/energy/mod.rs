//! Rows that, unweighted, have the distribution of all rows: support points (Mak and Joseph, 2018)
//! that are confined to the table.
//!
//! The `k` rows `S` minimise the energy distance to the weighted rows `X`, which is
//! `2·mean|s − x| − mean|s − s′| − mean|x − x′|`. That takes time with the square of the rows, so a
//! large table is first halved, again and again, into compact blocks that each get their share of `k`.

mod herding;

use self::herding::herd;
use crate::base::buffer;
use crate::base::context::Stage;
use crate::kernels::geometry::{Space, along_main_axis};
use crate::kernels::rows::sort_key;
use crate::{Context, Result};

/// Every row is measured against the candidates of its block. A block has as many candidates as
/// keep all those pairs within the first number, or else the second number of them.
const MOST_PAIRS: usize = 1 << 28;
const MOST_CANDIDATES: usize = 2048;
/// A block has at least as many candidates as this many pairs allow, and never fewer than the next
/// constant.
const CHEAP_PAIRS: usize = 1 << 25;
const FEWEST_CANDIDATES: usize = 256;
const CANDIDATES_PER_ROW: usize = 16;
/// A cut adds little to the energy if so many rows are chosen on its two sides.
const MANY_CHOSEN: usize = 768;

/// `count` different rows, of which the first `n_fixed` are the space's first. The others should be
/// in a random order that favours the heavy ones, since the earliest are the candidates.
pub(crate) fn support_rows(
    space: &Space,
    weights: &[f64],
    (n_fixed, count): (usize, usize),
    context: &Context,
) -> Result<Vec<usize>> {
    let n_rows = space.n_rows();
    let search = Search {
        space,
        weights,
        n_fixed,
        fewest_candidates: (CHEAP_PAIRS / n_rows).max(FEWEST_CANDIDATES),
        most_candidates: (MOST_PAIRS / n_rows).max(MOST_CANDIDATES),
        stage: context.stage("matching the distribution", count),
    };
    let mut chosen = search.choose(buffer::collect(0..n_rows)?, count, context)?;
    chosen.sort_unstable();
    Ok(chosen)
}

struct Search<'s> {
    space: &'s Space<'s>,
    weights: &'s [f64],
    n_fixed: usize,
    fewest_candidates: usize,
    most_candidates: usize,
    stage: Stage<'s>,
}

impl Search<'_> {
    /// `rows` ascend, so the fixed ones come first.
    fn choose(&self, mut rows: Vec<usize>, count: usize, context: &Context) -> Result<Vec<usize>> {
        let n_fixed = self.fixed_among(&rows);
        if count == n_fixed || count == rows.len() {
            rows.truncate(count);
            return self.stage.advance(count).map(|()| rows);
        }
        let block = self.space.select_rows(buffer::collect(rows.iter().copied())?);
        let weights = buffer::collect(rows.iter().map(|&row| self.weights[row]))?;
        let wanted = count.saturating_mul(CANDIDATES_PER_ROW).max(self.fewest_candidates);
        let most = if count < MANY_CHOSEN { self.most_candidates } else { MOST_CANDIDATES };
        if wanted.min(rows.len()) <= most {
            let chosen = herd(&block, &weights, wanted.min(rows.len()), (n_fixed, count), context)?;
            self.stage.advance(count)?;
            return buffer::collect(chosen.into_iter().map(|place| rows[place]));
        }
        let (is_low, share) = cut(&block, &weights, (count / 2) as f64 / count as f64, context)?;
        let side = |low: bool| {
            buffer::collect(rows.iter().zip(&is_low).filter(|own| *own.1 == low).map(|own| *own.0))
        };
        let (low, high) = (side(true)?, side(false)?);
        drop((rows, block, weights));
        let fewest = self.fixed_among(&low).max(count.saturating_sub(high.len()));
        let most = low.len().min(count - self.fixed_among(&high));
        let n_low = ((share * count as f64).round() as usize).clamp(fewest, most);
        let (mut chosen, rest) = context.join(
            || self.choose(low, n_low, context),
            || self.choose(high, count - n_low, context),
        )?;
        buffer::reserve(&mut chosen, rest.len())?;
        chosen.extend(rest);
        Ok(chosen)
    }

    fn fixed_among(&self, rows: &[usize]) -> usize {
        rows.partition_point(|&row| row < self.n_fixed)
    }
}

/// Which rows lie below the cut across the main axis that leaves them `share` of the weight, and the
/// share that they do have. However uneven the weights, each side gets an eighth of the rows.
fn cut(block: &Space, weights: &[f64], share: f64, context: &Context) -> Result<(Vec<bool>, f64)> {
    let (n_rows, total) = (weights.len(), weights.iter().sum::<f64>());
    let positions = along_main_axis(block, context)?;
    let mut order = buffer::collect(positions.into_iter().map(sort_key).zip(0..n_rows))?;
    // A weighted median by halving: the cut stays within `open`, and `below` is the weight before that.
    let (mut open, mut below) = (0..n_rows, 0.0);
    while !open.is_empty() {
        context.check()?;
        let (lower, &mut (_, middle), _) = order[open.clone()].select_nth_unstable(open.len() / 2);
        let before = below + lower.iter().map(|&(_, row)| weights[row]).sum::<f64>();
        let place = open.start + open.len() / 2;
        let is_light = before + 0.5 * weights[middle] < share * total;
        if place < n_rows / 8 || (is_light && place < n_rows - n_rows / 8) {
            (open.start, below) = (place + 1, before + weights[middle]);
        } else {
            open.end = place;
        }
    }
    let mut is_low = buffer::zeros(n_rows)?;
    order[..open.start].iter().for_each(|&(_, row)| is_low[row] = true);
    Ok((is_low, below / total))
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::kernels::geometry::euclidean;

    #[test]
    fn on_a_line_the_rows_are_the_quantiles() {
        // The second table is too long for one block.
        for (n_rows, count) in [(45, 5), (45_000, 5000)] {
            let x = Array2::from_shape_fn((n_rows, 1), |(i, _)| (i * 7919 % n_rows) as f64 / 100.0);
            let weights = vec![1.0; n_rows];
            let rows = support_rows(&euclidean(&x), &weights, (0, count), &Context::new()).unwrap();
            let mut ranks = Vec::from_iter(rows.iter().map(|row| row * 7919 % n_rows));
            ranks.sort_unstable();
            assert!(ranks.iter().enumerate().all(|(i, rank)| rank.abs_diff(9 * i + 4) <= 4));
        }
    }
}
