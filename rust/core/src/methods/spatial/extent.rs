//! Whether the points' bounding box can stand in for a study area that was not given.

use ndarray::ArrayView2;

use super::Window;
use crate::data::bounds::Bounds;
use crate::kernels::region::convex_hull;

/// Where a sample of the points lies, far strays apart.
pub(super) struct Extent {
    /// Each axis's (low, high).
    sides: Vec<(f64, f64)>,
}

impl Extent {
    /// A stray lies beyond the central 98% by over a quarter of their range.
    pub fn of(sample: ArrayView2<f64>) -> Self {
        let side = |mut values: Vec<f64>| {
            values.sort_unstable_by(f64::total_cmp);
            let tail = (values.len() / 100).max(usize::from(values.len() >= 20));
            let (low, high) = (values[tail], values[values.len() - 1 - tail]);
            let reach = high / 4.0 - low / 4.0;
            values.retain(|value| reach == 0.0 || (low - reach..=high + reach).contains(value));
            (values[0], values[values.len() - 1])
        };
        Self { sides: sample.columns().into_iter().map(|values| side(values.to_vec())).collect() }
    }

    /// An axis along which strays make the box so long that the other points fall in one cell or
    /// two, and the farthest value on it.
    pub fn stretched_axis(&self, bounds: &Bounds) -> Option<(usize, f64)> {
        const MOST_STRETCH: f64 = 10.0;
        self.sides.iter().enumerate().find_map(|(axis, &(low, high))| {
            let (below, above) = (low - bounds.low[axis], bounds.high[axis] - high);
            let farthest = if below > above { bounds.low[axis] } else { bounds.high[axis] };
            (below.max(above) > MOST_STRETCH * (high - low)).then_some((axis, farthest))
        })
    }

    /// The convex hull of the sample without its strays, or in space their box. `None` unless it
    /// leaves more of `bounds` empty than random points would.
    pub fn tighter_window(
        &self,
        sample: ArrayView2<f64>,
        bounds: &Bounds,
    ) -> Option<Window<'static>> {
        let share = |axis: usize, length: f64| length / (bounds.high[axis] - bounds.low[axis]);
        let (window, coverage) = if let [x, y] = self.sides[..] {
            let places = sample.outer_iter().map(|place| [place[0], place[1]]);
            let is_kept =
                |at: &[f64; 2]| (x.0..=x.1).contains(&at[0]) && (y.0..=y.1).contains(&at[1]);
            let hull = convex_hull(places.filter(is_kept).collect());
            let edges = hull.iter().zip(hull.iter().cycle().skip(1));
            let areas =
                edges.map(|(a, b)| share(0, a[0].midpoint(b[0]) - x.0) * share(1, b[1] - a[1]));
            let area = areas.sum();
            (Window::Polygons(vec![vec![hull]]), area)
        } else {
            let sides =
                self.sides.iter().enumerate().map(|(axis, side)| share(axis, side.1 - side.0));
            (Window::Rectangle(self.sides.clone()), sides.product::<f64>())
        };
        // The hull of n random points misses about 8 ln n / 3n of their rectangle.
        let n = sample.nrows() as f64;
        (coverage < 1.0 - 6.0 * n.ln() / n).then_some(window)
    }
}
