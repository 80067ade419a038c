//! Cutting polygons into trapezoids with level tops and bottoms, which also shows whether they are valid.

use crate::base::buffer;
use crate::{Context, Result};

/// The outline of a polygon or of a hole. The last vertex joins the first.
pub(crate) type Ring = Vec<[f64; 2]>;

/// Each pair holds the value at the bottom and at the top.
#[derive(Debug, Clone, Copy)]
pub(super) struct Trapezoid {
    pub y: [f64; 2],
    pub left: [f64; 2],
    pub right: [f64; 2],
}

struct Edge {
    x: [f64; 2],
    y: [f64; 2],
    /// How many more polygons cover its right side than its left.
    step: i32,
    /// The latest trapezoid that has this edge on its left, with the edge on its right.
    latest: Option<(usize, usize)>,
}

/// The x at height `at` of the line through two points.
pub(super) fn x_at(x: [f64; 2], y: [f64; 2], at: f64) -> f64 {
    x[0] + (x[1] - x[0]) * ((at - y[0]) / (y[1] - y[0])).clamp(0.0, 1.0)
}

/// The edges that are not level, from the lowest up. Rings may run either way round.
fn edges(polygons: &[Vec<Ring>]) -> Result<Vec<Edge>> {
    let mut edges = Vec::new();
    for (position, ring) in polygons.iter().flat_map(|rings| rings.iter().enumerate()) {
        let sides = || ring.iter().zip(ring.iter().cycle().skip(1));
        let area: f64 =
            sides().map(|(a, b)| (a[0] + b[0] - 2.0 * ring[0][0]) * (b[1] - a[1])).sum();
        let downward = if (area > 0.0) == (position == 0) { 1 } else { -1 };
        buffer::reserve(&mut edges, ring.len())?;
        edges.extend(sides().filter(|(a, b)| a[1] != b[1]).map(|(a, b)| {
            let (low, high, step) = if a[1] < b[1] { (a, b, -downward) } else { (b, a, downward) };
            Edge { x: [low[0], high[0]], y: [low[1], high[1]], step, latest: None }
        }));
    }
    edges.sort_unstable_by(|a, b| a.y[0].total_cmp(&b.y[0]));
    Ok(edges)
}

/// The trapezoids, or else a place where outlines cross, polygons overlap or a hole lies outside.
/// Each polygon is its outline and then its holes. Faults thinner than `slack` are round-off.
pub(super) fn trapezoids(
    polygons: &[Vec<Ring>],
    slack: f64,
    context: &Context,
) -> Result<std::result::Result<Vec<Trapezoid>, [f64; 2]>> {
    let mut edges = edges(polygons)?;
    let mut levels = buffer::collect(edges.iter().flat_map(|edge| edge.y))?;
    levels.sort_unstable_by(f64::total_cmp);
    levels.dedup();
    let mut active: Vec<(usize, [f64; 2])> = buffer::with_capacity(edges.len())?;
    let (mut pieces, mut started) = (Vec::<Trapezoid>::new(), 0);
    for y in levels.windows(2).map(|pair| [pair[0], pair[1]]) {
        context.check()?;
        active.retain(|&(edge, _)| edges[edge].y[1] > y[0]);
        while edges.get(started).is_some_and(|edge| edge.y[0] <= y[0]) {
            active.push((started, [0.0; 2]));
            started += 1;
        }
        for (edge, x) in &mut active {
            *x = y.map(|at| x_at(edges[*edge].x, edges[*edge].y, at));
        }
        // A stable sort is linear here, since few edges change places from one slab to the next.
        active.sort_by(|(_, a), (_, b)| (a[0] + a[1]).total_cmp(&(b[0] + b[1])));
        let mut cover = 0;
        for pair in active.windows(2) {
            let ((first, left), (second, right)) = (pair[0], pair[1]);
            cover += edges[first].step;
            let widths = [right[0] - left[0], right[1] - left[1]];
            let crosses = widths[0].min(widths[1]) < -slack;
            let is_miscovered = !(0..=1).contains(&cover) && widths[0].max(widths[1]) > slack;
            if (crosses || is_miscovered) && y[1] - y[0] > slack {
                let along = if crosses { widths[0] / (widths[0] - widths[1]) } else { 0.5 };
                let between = |ends: [f64; 2]| ends[0] + along * (ends[1] - ends[0]);
                return Ok(Err([between(left), between(y)]));
            }
            if cover != 1 || widths[0] + widths[1] <= 0.0 {
                continue;
            }
            match edges[first].latest {
                Some((at, other)) if other == second && pieces[at].y[1] == y[0] => {
                    let piece = &mut pieces[at];
                    (piece.y[1], piece.left[1], piece.right[1]) = (y[1], left[1], right[1]);
                }
                _ => {
                    edges[first].latest = Some((pieces.len(), second));
                    buffer::reserve(&mut pieces, 1)?;
                    pieces.push(Trapezoid { y, left, right });
                }
            }
        }
    }
    Ok(Ok(pieces))
}
