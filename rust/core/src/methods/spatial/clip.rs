//! Which points lie in a window, here or in a chunk.

use ndarray::ArrayViewD;

use super::Window;
use crate::base::buffer;
use crate::data::chunks::{Wire, garbled};
use crate::data::points::Points;
use crate::kernels::grid::Frame;
use crate::kernels::region::Region;
use crate::prepare::{keep_rows, rows_where};
use crate::{Context, Note, Result};

type Turn = fn([f64; 3]) -> [f64; 3];

/// A mask as it is, and the two ways in which one comes turned, with their remedies.
pub(super) const TURNS: [(Turn, &str); 3] = [
    (|position| position, "mask"),
    (|[x, y, z]| [y, x, z], "mask.T"),
    (|[x, y, z]| [1.0 - y, x, z], "mask[::-1].T"),
];

/// Polygons, or else a mask's shape and pixels.
type Outline = (Vec<Vec<Vec<[f64; 2]>>>, (Vec<usize>, Vec<bool>));

pub(super) struct Clip<'c> {
    pub frame: &'c Frame,
    pub region: &'c Region,
    /// One of [`TURNS`].
    pub turn: usize,
}

impl Clip<'_> {
    fn holds(&self, row: &[f64]) -> bool {
        let (mut position, mut slack) = ([0.0; 3], [0.0; 3]);
        for (j, (axis, &value)) in self.frame.axes.iter().zip(row).enumerate() {
            (position[j], slack[j]) = (axis.share(value), axis.allowance);
        }
        self.frame.covers(row) && self.region.contains(TURNS[self.turn].0(position), slack)
    }

    /// The points inside. `window` is what the region was made from.
    pub fn keep<'a>(
        &self,
        points: &Points<'a>,
        window: &Window,
        notes: &mut Vec<Note>,
        context: &Context,
    ) -> Result<Points<'a>> {
        let as_bytes = || {
            let outline: Outline = match window {
                Window::Rectangle(_) => return self.frame.to_bytes(),
                Window::Polygons(polygons) => (polygons.clone(), Default::default()),
                Window::Mask { pixels, .. } => {
                    (Vec::new(), (pixels.shape().into(), buffer::collect(pixels.iter().copied())?))
                }
            };
            (self.frame.clone(), (self.turn, outline)).to_bytes()
        };
        Ok(keep_rows(points, (&|row| self.holds(row), &as_bytes), notes, context)?.points)
    }
}

/// The points of a chunk inside a window that came as bytes.
pub(crate) fn clip_chunk<'a>(
    points: &Points<'a>,
    mut window: &[u8],
    context: &Context,
) -> Result<Points<'a>> {
    let frame = &Frame::take(&mut window)?;
    if window.is_empty() {
        return rows_where(points, &|row| frame.covers(row), context);
    }
    let (turn, (polygons, (shape, pixels))): (usize, Outline) = Wire::from_bytes(window)?;
    let window = match polygons.is_empty() {
        true => {
            let pixels = ArrayViewD::from_shape(shape, &pixels).map_err(|_| garbled())?;
            // The frame already holds the mask's own bounds.
            Window::Mask { pixels, bounds: vec![(0.0, 1.0)] }
        }
        false => Window::Polygons(polygons),
    };
    let region = &window.resolve(points.n_columns(), points.epsilon(), context)?.1;
    rows_where(points, &|row| Clip { frame, region, turn }.holds(row), context)
}
