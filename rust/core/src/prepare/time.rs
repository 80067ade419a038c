//! Whether rows are steps in time, and for how many steps they stay alike.
//!
//! The evidence is the variogram: the typical distance between rows that are 1, 2, 4, ... places
//! apart. The Theiler window is the lag at which it reaches the distance of rows that are correlated
//! by a half (Theiler 1986, Phys. Rev. A 34, 2427).

use crate::base::buffer;
use crate::base::numeric::quantile;
use crate::kernels::geometry::{Space, dot};
use crate::kernels::neighbors::nearest_of_rows;
use crate::{Context, Note, NoteCode, Result};

/// The values that are read at each lag, and the limits on the pairs of rows. Few pairs will do in a
/// wide table, whose distances vary little.
const VALUES: usize = 1 << 14;
const PAIRS: (usize, usize) = (12, 512);
/// Rows that are correlated by a half are this far apart, as a share of the distance of unrelated ones.
const HALF_ALIKE: f64 = std::f64::consts::FRAC_1_SQRT_2;
/// Steps in time are closer than this, which is a correlation of three quarters.
const MOST_STEP: f64 = 0.5;
/// A record that is shorter than this many windows has too few independent stretches to use one.
const FEWEST_STRETCHES: usize = 12;
/// A smooth path needs more, since its neighbours come in runs.
const FEWEST_SMOOTH_STRETCHES: usize = 64;
/// Over a fourfold lag the distance grows 4 times along a smooth path, and 2 times along a rough one.
const SMOOTH_GROWTH: f64 = 2.8;
/// A smooth path recurs if it passes itself this closely, as a share of the distance of unrelated rows.
const RECURRENCE: f64 = 0.12;

/// A window is used if it raises the dimension at so many neighbours of so many rows by this factor.
/// Otherwise it would only cost true neighbours, as on a map that is listed plot by plot.
const FELT: f64 = 1.1;
const NEIGHBORS: usize = 16;
const QUERIES: usize = 256;

/// What the order of the rows shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum RowOrder {
    /// Consecutive rows are no more alike than sorting makes them.
    #[default]
    Independent,
    /// Rows stay alike for this many places in the caller's table: the Theiler window.
    Window(usize),
    /// The rows trace one path that seldom returns, so no window leaves them true neighbours.
    Path,
}

impl RowOrder {
    /// `space` has its rows in the table's order.
    pub fn of(space: &Space, context: &Context) -> Result<Self> {
        let n_rows = space.n_rows();
        if n_rows < 2 * FEWEST_STRETCHES || space.n_columns() == 1 {
            return Ok(Self::Independent);
        }
        let width = if space.metric().is_matrix() { 1 } else { space.n_columns() };
        let pairs = (VALUES / width).clamp(PAIRS.0, PAIRS.1);
        let starts = |lag: usize| (0..pairs).map(move |i| i * (n_rows - lag) / pairs);
        let at_lag =
            |lag: usize| median_distance(space, starts(lag).map(|row| (row, row + lag)), context);
        let golden = |i: usize| ((i as f64 * 0.618_034).fract() * n_rows as f64) as usize;
        let unrelated = median_distance(space, starts(0).zip((1..).map(golden)), context)?;
        let mut variogram = vec![at_lag(1)?];
        // Sorting by a column brings neighbours in the table closer too, but no closer than those
        // a few places on.
        if variogram[0] >= MOST_STEP * unrelated || at_lag(8)? <= 1.5 * variogram[0] {
            return Ok(Self::Independent);
        }
        let mut lag = 1;
        while variogram[variogram.len() - 1] < HALF_ALIKE * unrelated {
            lag *= 2;
            if lag * FEWEST_STRETCHES > n_rows {
                return Ok(Self::Path);
            }
            variogram.push(at_lag(lag)?);
        }
        let place = |row: usize| space.points().original_row(row);
        let window = lag * (place(n_rows - 1).abs_diff(place(0)) + 1) / n_rows;
        let window = window.min(n_rows / FEWEST_STRETCHES);
        let rows =
            Vec::from_iter((0..QUERIES.min(n_rows)).map(|i| i * n_rows / QUERIES.min(n_rows)));
        let search = |window: usize| nearest_of_rows(space, &rows, NEIGHBORS, window, context);
        let (all, apart) = (search(0)?, search(window)?);
        let is_smooth = variogram.windows(3).any(|three| three[2] > SMOOTH_GROWTH * three[0]);
        let returns =
            quantile(&mut apart.distances.column(0).to_vec(), 0.5) <= RECURRENCE * unrelated;
        if is_smooth && (!returns || lag * FEWEST_SMOOTH_STRETCHES > n_rows) {
            return Ok(Self::Path);
        }
        let matters = apart.growth(1, NEIGHBORS) > FELT * all.growth(1, NEIGHBORS);
        Ok(if matters { Self::Window(window) } else { Self::Independent })
    }

    /// The window to search with: the caller's, unless that is 0.
    pub fn window(self, given: usize) -> usize {
        if let Self::Window(window) = self { window.max(given) } else { given }
    }

    pub(super) fn note(self) -> Option<Note> {
        let Self::Window(window) = self else { return None };
        let message = format!(
            "Rows stay alike for about {window} places in the table, as steps in time do, so rows \
             that close were not taken for neighbours; set theiler to choose another window."
        );
        Some(Note::new(NoteCode::TheilerWindow, message))
    }
}

/// Distances are Euclidean, unless they are given.
fn median_distance(
    space: &Space,
    pairs: impl Iterator<Item = (usize, usize)>,
    context: &Context,
) -> Result<f64> {
    if space.metric().is_matrix() {
        return Ok(quantile(
            &mut Vec::from_iter(pairs.map(|(a, b)| space.points().value(a, b))),
            0.5,
        ));
    }
    let (mut one, mut other) =
        (buffer::zeros(space.n_columns())?, buffer::zeros(space.n_columns())?);
    let distance = |(a, b): (usize, usize)| {
        if one.len() > VALUES {
            context.check()?;
        }
        space.read_row(a, &mut one);
        space.read_row(b, &mut other);
        one.iter_mut().zip(&other).for_each(|(x, y)| *x -= y);
        Ok(dot(&one, &one).sqrt())
    };
    Ok(quantile(&mut pairs.map(distance).collect::<Result<Vec<_>>>()?, 0.5))
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::data::points::Points;
    use crate::kernels::geometry::Metric;

    fn order_of(n_rows: usize, row: impl Fn(f64) -> [f64; 4]) -> RowOrder {
        let x = Array2::from_shape_fn((n_rows, 4), |(i, j)| row(i as f64)[j]);
        RowOrder::of(&Space::of_coordinates(Points::new(&x), Metric::Euclidean), &Context::new())
            .unwrap()
    }

    #[test]
    fn a_winding_recurs_a_helix_does_not_and_scattered_rows_have_no_order() {
        let winding = |t: f64| [t.cos(), t.sin(), (1.618 * t).cos(), (1.618 * t).sin()];
        assert_eq!(order_of(80_000, |i| winding(0.005 * i)), RowOrder::Window(256));
        assert_eq!(order_of(2000, |i| winding(i * i)), RowOrder::Independent);
        assert_eq!(
            order_of(2000, |i| [(i / 60.0).cos(), (i / 60.0).sin(), i / 400.0, 0.0]),
            RowOrder::Path
        );
    }
}
