//! The connected parts of a set of pixels, found by joining the runs of neighbouring lines.

use std::ops::Range;

use super::Bits;
use crate::base::buffer;
use crate::base::simd::set_bits;
use crate::kernels::ward::DisjointSets;
use crate::{Context, Result};

/// Pixels that follow each other in one line.
pub(crate) struct Run {
    pub layer: usize,
    pub row: usize,
    pub columns: Range<usize>,
    /// The first run of its component, which names that.
    pub component: usize,
}

pub(crate) struct Components {
    /// In the order of the lines.
    pub runs: Vec<Run>,
    /// The pixels in each component, at its name, and 0 elsewhere.
    pub sizes: Vec<usize>,
    /// Where each line's runs start, and then their number.
    starts: Vec<usize>,
}

/// Pixels are joined across sides only, or across corners as well.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Connectivity {
    Sides,
    Corners,
}

impl Bits {
    pub fn components(&self, connectivity: Connectivity, context: &Context) -> Result<Components> {
        let (mut runs, starts) = self.runs(context)?;
        let (mut sets, rows) = (DisjointSets::new(runs.len())?, self.shape[1]);
        let reach = usize::from(connectivity == Connectivity::Corners);
        let earlier: &[(usize, isize)] =
            if reach == 1 { &[(0, -1), (1, -1), (1, 0), (1, 1)] } else { &[(0, -1), (1, 0)] };
        for line in (0..starts.len() - 1).filter(|&line| starts[line] < starts[line + 1]) {
            if line % 64 == 0 {
                context.check()?;
            }
            for &(back, aside) in earlier {
                let row = (line % rows).wrapping_add_signed(aside);
                let Some(layer) = (line / rows).checked_sub(back).filter(|_| row < rows) else {
                    continue;
                };
                let other = layer * rows + row;
                let (mut a, mut b) = (starts[line], starts[other]);
                while a < starts[line + 1] && b < starts[other + 1] {
                    let (own, theirs) = (&runs[a].columns, &runs[b].columns);
                    if own.start < theirs.end + reach && theirs.start < own.end + reach {
                        sets.join(a, b);
                    }
                    *(if own.end < theirs.end { &mut a } else { &mut b }) += 1;
                }
            }
        }
        let mut sizes: Vec<usize> = buffer::zeros(runs.len())?;
        for (i, run) in runs.iter_mut().enumerate() {
            run.component = sets.root(i);
            sizes[run.component] += run.columns.len();
        }
        Ok(Components { runs, sizes, starts })
    }

    fn runs(&self, context: &Context) -> Result<(Vec<Run>, Vec<usize>)> {
        let (mut runs, mut starts) =
            (Vec::new(), buffer::with_capacity(self.shape[0] * self.shape[1] + 1)?);
        for (at, line) in self.words.chunks(self.stride()).enumerate() {
            if at % 64 == 0 {
                context.check()?;
            }
            starts.push(runs.len());
            buffer::reserve(&mut runs, self.shape[2].div_ceil(2))?;
            let (layer, row, mut start, mut carry) =
                (at / self.shape[1], at % self.shape[1], None, 0);
            for (i, &word) in line.iter().chain([&0]).enumerate() {
                let changes = word ^ (word << 1 | carry);
                carry = word >> 63;
                for column in set_bits(changes).map(|bit| 64 * i + bit) {
                    match start.take() {
                        Some(start) => {
                            runs.push(Run { layer, row, columns: start..column, component: 0 })
                        }
                        None => start = Some(column),
                    }
                }
            }
        }
        starts.push(runs.len());
        Ok((runs, starts))
    }

    /// The pixels of those of its `components` that are to be kept.
    pub fn keeping(
        &self,
        components: &Components,
        is_kept: &(dyn Fn(usize) -> bool + Sync),
        context: &Context,
    ) -> Result<Self> {
        self.build(self.shape, context, |layer, row, line| {
            let ends = &components.starts[layer * self.shape[1] + row..];
            for run in components.runs[ends[0]..ends[1]].iter().filter(|run| is_kept(run.component))
            {
                let Range { start, end } = run.columns;
                for (i, word) in line.iter_mut().enumerate().take(end.div_ceil(64)).skip(start / 64)
                {
                    *word |= super::bits::below(end, i) & !super::bits::below(start, i);
                }
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::super::Layers;
    use super::*;
    use crate::data::table::Values;

    #[test]
    fn corners_join_only_if_asked() {
        let (x, context) = (array![[1u8, 1, 0, 1], [0, 0, 1, 1], [1, 0, 0, 0]], Context::new());
        let bits = Layers(vec![Values::of(x.view())]).above(0.0, &context).unwrap();
        for (connectivity, expected) in
            [(Connectivity::Sides, &[2, 3, 1][..]), (Connectivity::Corners, &[5, 1])]
        {
            let parts = bits.components(connectivity, &context).unwrap();
            assert!(parts.sizes.iter().filter(|&&size| size > 0).eq(expected));
            assert_eq!(
                bits.keeping(&parts, &|part| parts.sizes[part] > 1, &context).unwrap().count(),
                5
            );
        }
    }
}
