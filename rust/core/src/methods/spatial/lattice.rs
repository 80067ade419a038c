//! Random patterns for points whose coordinates are rounded.
//!
//! Rounded points lie on the nodes of a lattice. A node that is a whole step from the window's edge
//! collects the same area whether the coordinates were rounded up, down or to the nearest. What a
//! node on the rim collects depends on that, which the points do not tell. So a random pattern
//! leaves the rim's points where they are, and scatters the others over the inner nodes.

use ndarray::ArrayView2;

use super::pattern::Pattern;
use crate::base::buffer;
use crate::base::random::{Random, seeded};
use crate::kernels::grid::Frame;
use crate::{Context, Result};

/// A position in the unit box. A flat one ends in 0.
type Position = [f64; 3];

/// Positions are those of the coordinates as given, before any projection.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Lattice {
    origin: Position,
    /// 0 along an axis whose rounding is too fine to matter.
    pub steps: Position,
}

impl Lattice {
    /// The lattice that a `sample` of the points lies on, if it has a step of at least `least_step`.
    pub fn find(sample: ArrayView2<f64>, frame: &Frame, least_step: f64) -> Option<Self> {
        /// So few values lie on some lattice by chance.
        const FEWEST_POINTS: usize = 10;
        let mut lattice = Self::default();
        for (axis, values) in sample.columns().into_iter().enumerate() {
            let mut shares = Vec::from_iter(values.iter().map(|&x| frame.axes[axis].share(x)));
            shares.sort_unstable_by(f64::total_cmp);
            shares.dedup_by(|next, last| *next - *last < 1e-3 * least_step);
            lattice.origin[axis] =
                frame.axes[axis].position(values.fold(f64::MAX, |a, &b| a.min(b)));
            lattice.steps[axis] = common_step(&shares, least_step).unwrap_or(0.0);
        }
        (sample.nrows() >= FEWEST_POINTS && lattice.widest_step() > 0.0).then_some(lattice)
    }

    pub fn widest_step(&self) -> f64 {
        self.steps.into_iter().fold(0.0, f64::max)
    }

    fn nearest_node(&self, position: Position) -> Position {
        std::array::from_fn(|axis| match (self.origin[axis], self.steps[axis]) {
            (_, 0.0) => position[axis],
            (origin, step) => origin + ((position[axis] - origin) / step).round_ties_even() * step,
        })
    }
}

/// The widest step that the distinct, ascending `values` are all a whole number of apart.
fn common_step(values: &[f64], least_step: f64) -> Option<f64> {
    /// Minutes of arc that were written with four decimals are off by less than this share of a step.
    const SLACK: f64 = 0.02;
    const MOST_STEPS: f64 = 1e5;
    let least_gap = values.windows(2).map(|pair| pair[1] - pair[0]).reduce(f64::min)?;
    let (first, range) = (values[0], values[values.len() - 1] - values[0]);
    let counts =
        (0.9 * range / least_gap).ceil() as usize..=(range / least_step).min(MOST_STEPS) as usize;
    counts.map(|count| range / count as f64).find(|step| {
        let mut places = values.iter().map(|value| (value - first) / step);
        places.all(|place| (place - place.round()).abs() < SLACK)
    })
}

/// Draws random patterns that are rounded as the points are.
pub(super) struct RoundedScatter {
    lattice: Lattice,
    /// The points that stay where they are.
    rim: Vec<Position>,
}

impl RoundedScatter {
    /// `None` if the lattice is too coarse to leave inner nodes to choose among.
    pub fn new(pattern: &Pattern, lattice: Lattice, context: &Context) -> Result<Option<Self>> {
        const TRIALS: usize = 500;
        let (mut scatter, random) = (Self { lattice, rim: Vec::new() }, &mut seeded(0, 0));
        let inner = (0..TRIALS).filter_map(|_| scatter.draw(pattern, random)).count();
        if lattice.widest_step() > 0.34 || 10 * inner < TRIALS {
            return Ok(None);
        }
        let (points, frame) = (pattern.points.take_all(context)?, pattern.frame());
        let mut rim = Vec::new();
        for rows in points.blocks() {
            context.check()?;
            buffer::reserve(&mut rim, rows.len())?;
            for row in rows {
                let mut position = [0.0; 3];
                for (j, axis) in frame.axes.iter().enumerate() {
                    position[j] = axis.position(points.value(row, j));
                }
                let node = lattice.nearest_node(pattern.off_map(position));
                if !scatter.is_inner(pattern, node) {
                    let rounded = |j: usize| if lattice.steps[j] > 0.0 { node[j] } else { 0.0 };
                    rim.push(([0, 1, 2].map(rounded), position));
                }
            }
        }
        let bits = |(node, position): &(Position, Position)| {
            [*node, *position].map(|at| at.map(f64::to_bits))
        };
        context.sort_by(&mut rim, &|a, b| bits(a).cmp(&bits(b)))?;
        // No way of rounding crowds a node, so points beyond what it may hold are scattered too.
        let plausible = rim.chunk_by(|a, b| a.0 == b.0).flat_map(|held| {
            held.iter().take(scatter.most_points(pattern, held[0].0)).map(|&(_, position)| position)
        });
        scatter.rim = buffer::collect(plausible)?;
        Ok(Some(scatter))
    }

    /// Well above what a node collects of random points.
    fn most_points(&self, pattern: &Pattern, node: Position) -> usize {
        let steps = self.lattice.steps;
        let [below, at, above] = [-1.0, 0.0, 1.0]
            .map(|way| pattern.onto_map(std::array::from_fn(|j| node[j] + way * steps[j])));
        let sides =
            (0..3).filter(|&j| steps[j] > 0.0).map(|j| (at[j] - below[j]).max(above[j] - at[j]));
        let mean =
            pattern.points.n_rows() as f64 * sides.product::<f64>() / pattern.region.coverage();
        (1.5 * mean + 3.0 * mean.sqrt() + 2.0) as usize
    }

    fn is_inner(&self, pattern: &Pattern, node: Position) -> bool {
        let reach = self.lattice.steps.map(|step| 0.99 * step);
        let [low, high] = [-1.0, 1.0].map(|way| std::array::from_fn(|j| node[j] + way * reach[j]));
        (0..3).all(|j| low[j] >= 0.0 && high[j] <= 1.0)
            && pattern.region.holds_corners(&pattern.onto_map(low), &pattern.onto_map(high))
    }

    /// The node of a uniform point, if it is an inner one.
    fn draw(&self, pattern: &Pattern, random: &mut Random) -> Option<Position> {
        let uniform = pattern.region.draw(random, pattern.points.n_columns());
        let node = self.lattice.nearest_node(pattern.off_map(uniform));
        self.is_inner(pattern, node).then(|| pattern.onto_map(node))
    }

    /// Fills `columns`, a run per axis, with one pattern's positions.
    pub fn fill(&self, pattern: &Pattern, random: &mut Random, columns: &mut [f64]) {
        let rows = pattern.points.n_rows();
        let scattered = std::iter::repeat_with(|| self.draw(pattern, random)).flatten();
        for (row, position) in self.rim.iter().copied().chain(scattered).take(rows).enumerate() {
            columns[row..].iter_mut().step_by(rows).zip(position).for_each(|(to, at)| *to = at);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_need_not_be_among_the_gaps() {
        assert_eq!(common_step(&[0.0, 0.25, 0.625, 1.0], 0.01), Some(0.125));
        assert_eq!(common_step(&[0.0, 0.25, 0.625, 1.0], 0.2), None);
    }
}
