//! Specks of dirt or noise. They fall anywhere, whereas a shape's own small parts keep near it.

use ndarray::{Array3, s};

use crate::base::buffer;
use crate::kernels::raster::{Bits, Components, Connectivity, Run};
use crate::{Context, Result};

/// Specks that cover more of the background than this run together, and may be a texture.
const MOST_COVER: f64 = 0.03;
const MOST_CELLS: usize = 1024;

pub(super) struct Specks {
    /// The set without them.
    pub without: Bits,
    pub count: usize,
    pub are_dense: bool,
}

/// `None` if the set has none.
pub(super) fn find_specks(bits: &Bits, context: &Context) -> Result<Option<Specks>> {
    let parts = bits.components(Connectivity::Corners, context)?;
    let longest = bits.shape.into_iter().max().unwrap_or(1);
    let most_pixels = (longest / 200).max(4).pow(2);
    let is_small = |part: &usize| (1..=most_pixels).contains(&parts.sizes[*part]);
    let small = buffer::collect((0..parts.sizes.len()).filter(is_small))?;
    if small.is_empty() {
        return Ok(None);
    }
    let survey = Survey::new(bits, &parts, &small, most_pixels);
    let Some(rate) = survey.background_rate() else { return Ok(None) };
    let is_chance = Array3::from_shape_fn(survey.small.dim(), |cell| {
        let (count, room) = survey.around(cell.into());
        count <= rate * room + 4.0 * (rate * room).sqrt() + 2.0
    });
    let is_speck = |part: &usize| is_small(part) && is_chance[survey.cell_of(&parts.runs[*part])];
    let specks = small.iter().copied().filter(is_speck);
    let (count, pixels) =
        specks.fold((0, 0), |sums, part| (sums.0 + 1, sums.1 + parts.sizes[part]));
    let has_shape = parts.sizes.iter().any(|&size| size > most_pixels) || 2 * pixels < bits.count();
    if count == 0 || !has_shape {
        return Ok(None);
    }
    Ok(Some(Specks {
        without: bits.keeping(&parts, &|part| !is_speck(&part), context)?,
        count,
        are_dense: pixels as f64 > MOST_COVER * survey.room.sum() * survey.cell_pixels,
    }))
}

/// A grid with about one small part to a cell.
struct Survey {
    pixels: [usize; 3],
    cell_pixels: f64,
    /// The small parts that start in each cell.
    small: Array3<f64>,
    /// The share of each cell that the large parts leave free.
    room: Array3<f64>,
}

impl Survey {
    fn new(bits: &Bits, parts: &Components, small: &[usize], most_pixels: usize) -> Self {
        let (pixels, volume) = (bits.shape, bits.shape.iter().product::<usize>() as f64);
        let side =
            (volume / small.len().min(MOST_CELLS) as f64).powf((bits.axes().max(1) as f64).recip());
        let cells = pixels.map(|len| ((len as f64 / side).round() as usize).clamp(1, MOST_CELLS));
        let cell_pixels = volume / cells.iter().product::<usize>() as f64;
        let mut survey =
            Self { pixels, cell_pixels, small: Array3::zeros(cells), room: Array3::ones(cells) };
        for &part in small {
            let cell = survey.cell_of(&parts.runs[part]);
            survey.small[cell] += 1.0;
        }
        for run in parts.runs.iter().filter(|run| parts.sizes[run.component] > most_pixels) {
            let ([z, y, mut x], mut start) = (survey.cell_of(run), run.columns.start);
            while start < run.columns.end {
                let end = ((x + 1) * pixels[2]).div_ceil(cells[2]).min(run.columns.end);
                survey.room[[z, y, x]] -= (end - start) as f64 / cell_pixels;
                (x, start) = (x + 1, end);
            }
        }
        survey
    }

    fn cell_of(&self, run: &Run) -> [usize; 3] {
        let start = [run.layer, run.row, run.columns.start];
        [0, 1, 2].map(|axis| start[axis] * self.small.shape()[axis] / self.pixels[axis])
    }

    /// The small parts, and the free room, in a cell and those that touch it.
    fn around(&self, cell: [usize; 3]) -> (f64, f64) {
        let [z, y, x] = [0, 1, 2].map(|axis| {
            cell[axis].saturating_sub(1)..(cell[axis] + 2).min(self.small.shape()[axis])
        });
        let block = s![z, y, x];
        (self.small.slice(block).sum(), self.room.slice(block).sum().max(0.0))
    }

    /// Specks to a free cell, judged by the emptiest tenth of the picture. `None` if that has none.
    fn background_rate(&self) -> Option<f64> {
        let is_open = |(cell, &room): ((usize, usize, usize), &f64)| {
            (room > 0.2).then(|| self.around(cell.into()))
        };
        let mut blocks = Vec::from_iter(self.room.indexed_iter().filter_map(is_open));
        blocks.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
        let &(count, room) = blocks.get(blocks.len() / 10).filter(|block| block.0 > 0.0)?;
        // The mean of a Poisson count whose lowest decile this is.
        Some((count + 1.3 * count.sqrt() + 1.0) / room)
    }
}
