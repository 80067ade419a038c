//! Triangle-inequality pruning. If the queries of a panel lie close together, as they can in data of
//! low dimension, one product with their centre rules out most rows for all of them. The bound is on
//! code distances, so it drops only pairs that their own product would have dropped.

use super::codes::{Codes, Panel};
use super::product::{Words, product};
use super::short::Tile;
use crate::Result;
use crate::base::buffer;
use crate::base::simd::{set_bits, vectorized};
use crate::kernels::neighbors::leaf::{LEAF, Lanes};

pub(super) struct Pruner {
    /// The code of each panel's centre, laid out as a panel's rows are.
    centres: Vec<Words>,
    /// For each panel, the code distance from its centre to each query.
    radii: Vec<[f32; LEAF]>,
    n_pairs: usize,
}

impl Pruner {
    pub fn new(queries: &Codes) -> Result<Self> {
        let panels = buffer::collect(queries.panels(queries.rows()))?;
        let n_pairs = panels[0].pairs.len();
        let mut centres = buffer::zeros::<Words>(panels.len().div_ceil(LEAF) * (n_pairs + 1))?;
        let mut radii = buffer::with_capacity(panels.len())?;
        for (i, panel) in panels.iter().enumerate() {
            let (own, mut squares) = (&mut centres[i / LEAF * (n_pairs + 1)..], [0; LEAF]);
            for (j, words) in panel.pairs.iter().enumerate() {
                let codes: [[i16; 2]; LEAF] = bytemuck::cast(words.0);
                let centre = [0, 1].map(|half| {
                    let code = |lane: usize| i32::from(codes[lane][half]);
                    // Rounding towards zero keeps the centre within the longest code.
                    let mean = set_bits(panel.filled).map(code).sum::<i32>()
                        / panel.filled.count_ones() as i32;
                    set_bits(panel.filled)
                        .for_each(|lane| squares[lane] += (code(lane) - mean).pow(2));
                    own[n_pairs].0[i % LEAF] += mean * mean;
                    mean as i16
                });
                own[j].0[i % LEAF] = bytemuck::cast(centre);
            }
            radii.push(squares.map(|square| (square as f32).sqrt()));
        }
        Ok(Self { centres, radii, n_pairs })
    }

    /// The squared code distances from the centres to a block of rows, for [`Self::admit`].
    pub fn measure<'t>(&self, rows: &Codes, scratch: &'t mut Vec<Tile>) -> Result<&'t [Tile]> {
        let (count, n_panels) = (self.radii.len(), rows.rows().len().div_ceil(LEAF));
        let tiles = buffer::scratch(scratch, count.div_ceil(LEAF) * n_panels)?;
        let groups = (0..).step_by(LEAF).zip(self.centres.chunks(self.n_pairs + 1));
        for ((first_row, words), tiles) in groups.zip(tiles.chunks_mut(n_panels)) {
            let (pairs, lengths) = (&words[..self.n_pairs], &words[self.n_pairs]);
            let filled = u32::MAX >> LEAF.saturating_sub(count - first_row);
            let centres = Panel {
                pairs,
                lengths,
                whole: &[],
                radii: &Lanes([0.0; LEAF]),
                first_row,
                filled,
                far: 0,
            };
            vectorized!(simd => for (across, tile) in rows.panels(rows.rows()).zip(tiles) {
                product(simd, (centres, &Words::CLOSED), (across, &Words::CLOSED), tile);
            });
        }
        Ok(tiles)
    }

    /// Writes, for each panel of the block, the mask of its rows that may be within a query's bound.
    pub fn admit(&self, (queries, bounds): (Panel, &Words), tiles: &[Tile], masks: &mut [u32]) {
        let own = queries.first_row / LEAF;
        let tiles = &tiles[own / LEAF * masks.len()..];
        vectorized!(simd => {
            let mut reach = 0;
            for (radius, &bound) in self.radii[own].iter().zip(&bounds.0) {
                // A further cell covers the round-off.
                let each = radius + (bound.max(0) as f32).sqrt() + 1.0;
                reach = (each * each).to_bits().max(reach);
            }
            let reach = Words([f32::from_bits(reach) as i32; LEAF]);
            for (mask, tile) in masks.iter_mut().zip(tiles) {
                *mask = tile[own % LEAF].within(simd, |at| reach.load(simd, at));
            }
        });
    }
}
