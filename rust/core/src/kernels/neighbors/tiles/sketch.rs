//! A first filter for wide data of low dimension. Rows are projected on a few principal axes, which
//! can only shorten distances, and whole codes are compared only where those sketches are close.

use ndarray::{Array2, ArrayView2, Axis, s};

use super::grid::Grid;
use crate::base::buffer;
use crate::base::numeric::order_statistic;
use crate::kernels::geometry::{Space, dot};
use crate::kernels::linalg::set_product;
use crate::kernels::neighbors::plan::{strided, tile_pair_cost};
use crate::kernels::neighbors::queries::Demand;
use crate::{Context, Result};

const SAMPLE_ROWS: usize = 1024;
const PROBES: usize = 16;
/// Sketches come in multiples of this many axes, up to a third of the width and at most `MOST_AXES`.
const AXES_STEP: usize = 8;
const MOST_AXES: usize = 96;
const WIDTHS: std::ops::RangeInclusive<usize> = 64..=8192;
/// With fewer pairs, finding the axes costs more than it can save.
const FEWEST_PAIRS: f64 = 3e7;

/// The axes that make the search cheapest, judged on a sample, or `None` if no sketch clearly pays.
pub(super) fn choose_axes(
    space: &Space,
    grid: &Grid,
    demand: Demand,
    context: &Context,
) -> Result<Option<Array2<f64>>> {
    let (n_rows, width, k) = (space.n_rows() as f64, space.n_columns(), demand.k as f64);
    let queries = demand.n_queries.map_or(0.0, |count| count as f64);
    let pairs = n_rows * demand.n_queries.map_or(n_rows / 2.0, |_| queries);
    // A query's bound tightens as rows pass, so it meets this share of them even with no sketch.
    let met = 1.5 * k * (n_rows / k).ln().max(1.0) / n_rows * demand.n_queries.map_or(2.0, |_| 1.0);
    if !WIDTHS.contains(&width) || pairs < FEWEST_PAIRS || space.n_rows() < SAMPLE_ROWS || met > 0.1
    {
        return Ok(None);
    }
    let mut sample = strided(space, SAMPLE_ROWS)?.to_array::<f64>(context)?;
    for row in sample.as_slice_mut().unwrap_or_default().chunks_exact_mut(width) {
        grid.place(row);
    }
    sample -= &(sample.sum_axis(Axis(0)) / SAMPLE_ROWS as f64);
    let axes =
        principal_axes(sample.view(), (width / 3).min(MOST_AXES) / AXES_STEP * AXES_STEP, context)?;
    let rank = ((met * SAMPLE_ROWS as f64) as usize).max(2);
    let shares = passing_shares(sample.view(), times(sample.view(), axes.t())?.view(), rank);
    let width = width as f64;
    let cost = |steps: usize| {
        let n_axes = (steps * AXES_STEP) as f64;
        let projecting = 0.03 * n_axes * width * (n_rows + queries) / pairs;
        tile_pair_cost(n_axes) + projecting + shares[steps - 1] * (8.0 + 0.025 * width)
    };
    let best = (1..=shares.len()).min_by(|&a, &b| cost(a).total_cmp(&cost(b)));
    let best = best.filter(|&steps| cost(steps) < 0.75 * tile_pair_cost(width));
    Ok(best.map(|steps| axes.slice(s![..steps * AXES_STEP, ..]).to_owned()))
}

fn times(left: ArrayView2<f64>, right: ArrayView2<f64>) -> Result<Array2<f64>> {
    let mut product = buffer::matrix(left.nrows(), right.ncols())?;
    set_product(product.view_mut(), left, right)?;
    Ok(product)
}

/// Two rounds of subspace iteration. Any orthonormal axes keep the search exact, so rough ones will do.
fn principal_axes(sample: ArrayView2<f64>, count: usize, context: &Context) -> Result<Array2<f64>> {
    let mut axes =
        sample.slice(s![..;(SAMPLE_ROWS / count) as isize, ..]).slice(s![..count, ..]).to_owned();
    for _ in 0..2 {
        context.check()?;
        axes = times(times(axes.view(), sample.t())?.view(), sample)?;
        orthonormalize(axes.as_slice_mut().unwrap_or_default(), sample.ncols());
    }
    Ok(axes)
}

/// Gram-Schmidt, twice over for accuracy. A row that the earlier ones span becomes zero.
fn orthonormalize(rows: &mut [f64], width: usize) {
    for start in (0..rows.len()).step_by(width) {
        let (done, row) = rows[..start + width].split_at_mut(start);
        let before = dot(row, row);
        for other in done.chunks_exact(width).chain(done.chunks_exact(width)) {
            let share = dot(row, other);
            row.iter_mut().zip(other).for_each(|(x, other)| *x -= share * other);
        }
        let after = dot(row, row);
        let factor = if after > (1e-20 * before).max(1e-200) { 1.0 / after.sqrt() } else { 0.0 };
        row.iter_mut().for_each(|x| *x *= factor);
    }
}

/// For each size of sketch, the share of rows that it cannot tell from a row's `rank` nearest.
fn passing_shares(sample: ArrayView2<f64>, sketches: ArrayView2<f64>, rank: usize) -> Vec<f64> {
    let mut shares = vec![0.0; sketches.ncols() / AXES_STEP];
    let rows = sample.to_slice().unwrap_or_default().chunks_exact(sample.ncols());
    let lengths: Vec<f64> = rows.clone().map(|row| dot(row, row)).collect();
    for probe in (1..SAMPLE_ROWS).step_by(SAMPLE_ROWS / PROBES) {
        let (point, sketch) = (sample.row(probe).to_vec(), sketches.row(probe).to_vec());
        let square =
            |(row, length): (&[f64], f64)| lengths[probe] + length - 2.0 * dot(row, &point);
        let mut squares: Vec<f64> = rows.clone().zip(lengths.iter().copied()).map(square).collect();
        let bound = order_statistic(&mut squares, rank) + 1.0;
        for other in sketches.to_slice().unwrap_or_default().chunks_exact(sketch.len()) {
            let mut partial = 0.0;
            for (share, (a, b)) in
                shares.iter_mut().zip(other.chunks(AXES_STEP).zip(sketch.chunks(AXES_STEP)))
            {
                partial += a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
                *share += f64::from(partial <= bound) / (PROBES * SAMPLE_ROWS) as f64;
            }
        }
    }
    shares
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::random::seeded;
    use crate::data::points::Points;
    use crate::kernels::geometry::Metric;

    #[test]
    fn only_data_of_low_dimension_is_sketched() {
        let mut random = seeded(0, 0);
        let noise = Array2::from_shape_simple_fn((8000, 99), || random.random::<f64>());
        let flat = noise.slice(s![.., ..5]).dot(&noise.slice(s![..5, ..]));
        let n_axes = |x: &Array2<f64>| {
            let space = Space::of_coordinates(Points::new(x), Metric::Euclidean);
            let grid = Grid::for_search(
                &space,
                Demand { n_queries: None, are_rows: true, k: 6, with_passed_over: 7 },
                &Context::new(),
            );
            grid.unwrap().axes.map(|axes| axes.nrows())
        };
        assert_eq!((n_axes(&noise), n_axes(&flat)), (None, Some(AXES_STEP)));
    }
}
