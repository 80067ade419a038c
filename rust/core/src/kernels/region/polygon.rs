//! Polygons with holes, inside the unit square.

use super::picker::Picker;
use super::sweep::{Ring, Trapezoid, trapezoids, x_at};
use super::uniform_pair;
use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::base::random::Random;
use crate::{Context, Error, Result};

pub(crate) struct Polygon {
    pub(super) pieces: Vec<Trapezoid>,
    /// Picks among the two triangles of every piece.
    triangles: Picker,
    /// The pieces that reach into each of some equal horizontal bands.
    bands: Vec<Vec<usize>>,
    slack: f64,
}

impl Polygon {
    /// Points within `slack` of an outline are inside. `place` words a position for an error.
    pub fn new(
        polygons: &[Vec<Ring>],
        slack: f64,
        place: &dyn Fn([f64; 2]) -> String,
        context: &Context,
    ) -> Result<Self> {
        let pieces = trapezoids(polygons, slack, context)?.map_err(|at| Error::InvalidOption {
            name: "window",
            problem: format!(
                "crosses or overlaps itself, or has a hole outside its outline, near {}; list the vertices in order along the outline, or mend it with shapely.make_valid",
                place(at)
            ),
        })?;
        Self::of_pieces(pieces, slack)
    }

    /// The `pieces` with every y moved by `warp`. Slanted sides bend, so they are cut into slices.
    pub(super) fn warped(pieces: &[Trapezoid], warp: &dyn Fn(f64) -> f64) -> Result<Self> {
        const SLICES: f64 = 512.0;
        let slices = pieces.iter().flat_map(|&Trapezoid { y, left, right }| {
            let is_upright = left[0] == left[1] && right[0] == right[1];
            let count = if is_upright { 1.0 } else { ((y[1] - y[0]) * SLICES).ceil() };
            (0..count as usize).map(move |slice| {
                let ends = [slice, slice + 1].map(|end| y[0] + (y[1] - y[0]) * end as f64 / count);
                let side = |x: [f64; 2]| ends.map(|at| x_at(x, y, at));
                Trapezoid { y: ends.map(warp), left: side(left), right: side(right) }
            })
        });
        Self::of_pieces(buffer::collect(slices.filter(|slice| slice.y[0] < slice.y[1]))?, 1e-12)
    }

    fn of_pieces(pieces: Vec<Trapezoid>, slack: f64) -> Result<Self> {
        const LEAST_AREA: f64 = 1e-9;
        const BANDS_PER_PIECE: f64 = 8.0;
        let areas = pieces.iter().flat_map(|piece| {
            let height = piece.y[1] - piece.y[0];
            [0, 1].map(|end| (piece.right[end] - piece.left[end]).max(0.0) * height / 2.0)
        });
        ensure_option!(
            areas.clone().sum::<f64>() > LEAST_AREA,
            "window",
            "is empty: it encloses no area; give at least three vertices that are not on one line"
        );
        let triangles = Picker::new(areas)?;
        let heights: f64 = pieces.iter().map(|piece| piece.y[1] - piece.y[0]).sum();
        let n_bands = (BANDS_PER_PIECE * pieces.len() as f64 / heights.max(1.0)) as usize + 1;
        let mut bands = buffer::filled(Vec::new(), n_bands)?;
        for (i, piece) in pieces.iter().enumerate() {
            let reach = part(piece.y[0] - slack, n_bands)..=part(piece.y[1] + slack, n_bands);
            for band in &mut bands[reach] {
                buffer::reserve(band, 1)?;
                band.push(i);
            }
        }
        Ok(Self { pieces, triangles, bands, slack })
    }

    pub(super) fn area(&self) -> f64 {
        self.triangles.total()
    }

    pub(super) fn contains(&self, x: f64, y: f64) -> bool {
        self.bands[part(y, self.bands.len())].iter().any(|&i| {
            let (piece, near) = (&self.pieces[i], [y - self.slack, y + self.slack]);
            near[1] >= piece.y[0]
                && near[0] <= piece.y[1]
                && near.iter().any(|&at| x + self.slack >= x_at(piece.left, piece.y, at))
                && near.iter().any(|&at| x - self.slack <= x_at(piece.right, piece.y, at))
        })
    }

    #[inline]
    pub(super) fn draw(&self, random: &mut Random) -> [f64; 2] {
        let triangle = self.triangles.pick(random);
        let (piece, base) = (&self.pieces[triangle / 2], triangle % 2);
        // Two sorted uniform numbers cut [0, 1] into uniform weights for the three corners.
        let [u, v] = uniform_pair(random);
        let (low, high) = (u.min(v), u.max(v));
        let apex = [piece.left[1], piece.right[0]][base];
        [
            low * apex + (high - low) * piece.left[base] + (1.0 - high) * piece.right[base],
            low * piece.y[1 - base] + (1.0 - low) * piece.y[base],
        ]
    }

    /// Fills the zeroed `areas` with the covered part of each cell, exactly.
    pub(super) fn cell_areas(
        &self,
        scale: usize,
        mut areas: Vec<f64>,
        context: &Context,
    ) -> Result<Vec<f64>> {
        let in_cells = |pair: [f64; 2]| pair.map(|value| value * scale as f64);
        for piece in &self.pieces {
            context.check()?;
            let y = in_cells(piece.y);
            for row in part(piece.y[0], scale)..=part(piece.y[1], scale) {
                let ends = [y[0].max(row as f64), y[1].min(row as f64 + 1.0)];
                let (line, height) = (&mut areas[row * scale..][..scale], ends[1] - ends[0]);
                if height > 0.0 {
                    add_side(line, ends.map(|at| x_at(in_cells(piece.left), y, at)), height);
                    add_side(line, ends.map(|at| x_at(in_cells(piece.right), y, at)), -height);
                }
            }
        }
        for line in areas.chunks_mut(scale) {
            (1..scale).for_each(|i| line[i] += line[i - 1]);
        }
        Ok(areas)
    }
}

/// Which of `parts` equal parts of [0, 1] holds a position.
fn part(position: f64, parts: usize) -> usize {
    ((position * parts as f64) as usize).min(parts - 1)
}

/// Adds the area to the right of a side to a row of cells, as differences from cell to cell.
fn add_side(line: &mut [f64], x: [f64; 2], height: f64) {
    let (low, high) = (x[0].min(x[1]), x[0].max(x[1]));
    let mut before = 0.0;
    for (cell, change) in line.iter_mut().enumerate().take(high as usize + 2).skip(low as usize) {
        let (from, to) = (low.max(cell as f64), high.min(cell as f64 + 1.0));
        let covered = if high <= cell as f64 {
            1.0
        } else if high == low {
            cell as f64 + 1.0 - low
        } else {
            (from - low + (to - from) * (cell as f64 + 1.0 - (from + to) / 2.0)) / (high - low)
        };
        *change += height * (covered - before);
        before = covered;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cells_of_a_triangle_by_hand() {
        let (rings, context) = (vec![vec![[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]], Context::new());
        let triangle = Polygon::new(&[rings], 1e-12, &|_| String::new(), &context).unwrap();
        assert_eq!(triangle.cell_areas(2, vec![0.0; 4], &context).unwrap(), [1.0, 0.5, 0.5, 0.0]);
        assert!(triangle.contains(0.5, 0.5) && !triangle.contains(0.5, 0.51));
    }
}
