//! A row's label, posterior and ambiguity, from its nearest landmarks alone.

use ndarray::Array2;

use super::landmarks::Finder;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::kernels::geometry::Space;
use crate::kernels::graph::Ties;
use crate::kernels::neighbors::Nearest;
use crate::kernels::panels::Panel;
use crate::{Context, Result};

/// An ambiguity up to this is round-off.
pub(in super::super) const UNAMBIGUOUS: f64 = 1e-6;
const BLOCK_ROWS: usize = 1024;

/// One entry, or one row, per row that was scored.
pub(in super::super) struct Scores {
    pub labels: Vec<usize>,
    pub posteriors: Array2<f64>,
    pub ambiguity: Vec<f64>,
    /// The distance to the last of the nearest landmarks.
    pub radii: Vec<f64>,
}

struct Block<'s> {
    labels: &'s mut [usize],
    posteriors: &'s mut [f64],
    ambiguity: &'s mut [f64],
    radii: &'s mut [f64],
}

impl Scores {
    fn zeros(n_rows: usize, n_clusters: usize) -> Result<Self> {
        Ok(Self {
            labels: buffer::zeros(n_rows)?,
            posteriors: buffer::matrix(n_rows, n_clusters)?,
            ambiguity: buffer::zeros(n_rows)?,
            radii: buffer::zeros(n_rows)?,
        })
    }

    fn whole(&mut self) -> Block<'_> {
        let Self { labels, posteriors, ambiguity, radii } = self;
        Block {
            labels,
            posteriors: posteriors.as_slice_mut().unwrap_or_default(),
            ambiguity,
            radii,
        }
    }
}

impl<'s> Block<'s> {
    fn split(self, step: usize) -> impl Iterator<Item = Block<'s>> + Send {
        let values = step * (self.posteriors.len() / self.labels.len().max(1)).max(1);
        let measures = self.ambiguity.chunks_mut(step).zip(self.radii.chunks_mut(step));
        (self.labels.chunks_mut(step).zip(self.posteriors.chunks_mut(values)).zip(measures)).map(
            |((labels, posteriors), (ambiguity, radii))| Block {
                labels,
                posteriors,
                ambiguity,
                radii,
            },
        )
    }
}

/// What scoring needs of the factor `F`, whose columns have unit length.
pub(super) struct Scorer {
    /// `diag(1/δ)·NᵀF`: a row's mean of these over its landmarks is its row of `W·F`.
    pub affinities: Panel<f64>,
    /// `FᵀF`.
    pub overlaps: Panel<f64>,
}

impl Scorer {
    /// Searches and scores a block at a time, so that no row's neighbours are kept.
    pub fn score(
        &self,
        rows: &Space,
        finder: &Finder,
        k: usize,
        context: &Context,
    ) -> Result<Scores> {
        let mut scores = Scores::zeros(rows.n_rows(), self.overlaps.n_rows())?;
        let (stage, alone) =
            (context.stage("scoring rows", rows.n_rows()), context.on_one_thread());
        let step = BLOCK_ROWS.min(rows.n_rows().div_ceil(context.threads()));
        context.for_each(
            blocks(rows.n_rows(), step).zip(scores.whole().split(step)),
            |(range, out)| {
                let nearest =
                    finder.nearest(&rows.as_queries(range.clone().collect()), k, &alone)?;
                self.fill(&nearest, out, &alone)?;
                stage.advance(range.len())
            },
        )?;
        Ok(scores)
    }

    /// Scores rows whose nearest landmarks are known.
    pub fn score_known(&self, nearest: &Nearest, context: &Context) -> Result<Scores> {
        let n_rows = nearest.indices.nrows();
        let mut scores = Scores::zeros(n_rows, self.overlaps.n_rows())?;
        self.fill(nearest, scores.whole(), context)?;
        Ok(scores)
    }

    fn fill(&self, nearest: &Nearest, out: Block, context: &Context) -> Result<()> {
        let mut leanings = Ties::new(&nearest.indices)?.average(&self.affinities, context)?;
        let (count, stride) = (leanings.n_columns(), leanings.stride());
        let (step, work) = ((BLOCK_ROWS * 16 / count).max(1), out.posteriors.len() * 4);
        let parts = out.split(step).zip(leanings.values_mut().chunks_mut(step * stride));
        context.for_work(work).for_each(parts.enumerate(), |(part, (out, leanings))| {
            vectorized!(_ => for row in 0..out.labels.len() {
                let leaning = &mut leanings[row * stride..][..stride];
                let posterior = &mut out.posteriors[row * count..][..count];
                (out.labels[row], out.ambiguity[row]) = solve(&self.overlaps, leaning, posterior);
                out.radii[row] = nearest.distances[(part * step + row, nearest.k() - 1)];
            });
            Ok(())
        })
    }
}

#[inline(always)]
fn first_largest(values: &[f64]) -> usize {
    (1..values.len()).fold(0, |best, i| if values[i] > values[best] { i } else { best })
}

/// Finds the `y ≥ 0` that minimises `½·yᵀRy − bᵀy`, scaled to sum to 1, and returns the label and the
/// ambiguity. `y` comes in as zeros, and `b`, which is padded like `R`, is used up.
///
/// The gradient at the best single cluster tells whether any other enters, with no threshold.
#[inline(always)]
fn solve(overlaps: &Panel<f64>, b: &mut [f64], y: &mut [f64]) -> (usize, f64) {
    const MAX_SWEEPS: usize = 200;
    const SETTLED: f64 = 1e-9;
    let line =
        |cluster: usize| &overlaps.values()[cluster * overlaps.stride()..][..overlaps.stride()];
    let own = first_largest(&b[..y.len()]);
    let (scale, residual) = (1.0 / b[own].max(1e-300), b);
    residual.iter_mut().zip(line(own)).for_each(|(r, overlap)| *r = *r * scale - overlap);
    (y[own], residual[own]) = (1.0, 0.0);
    let ambiguity = residual.iter().fold(0.0, |most, &r| if r > most { r } else { most });
    if ambiguity <= UNAMBIGUOUS {
        return (own, ambiguity);
    }
    for _ in 0..MAX_SWEEPS {
        let mut settled = true;
        for (cluster, share) in y.iter_mut().enumerate() {
            let step = if residual[cluster] > -*share { residual[cluster] } else { -*share };
            if step.abs() > SETTLED {
                (*share, settled) = (*share + step, false);
                residual
                    .iter_mut()
                    .zip(line(cluster))
                    .for_each(|(r, overlap)| *r -= step * overlap);
            }
        }
        if settled {
            break;
        }
    }
    let total: f64 = y.iter().sum();
    y.iter_mut().for_each(|share| *share /= total);
    (first_largest(y), ambiguity)
}

#[cfg(test)]
mod tests {
    use ndarray::{Array1, Axis};
    use rand::RngExt;

    use super::*;
    use crate::base::random::seeded;

    #[test]
    fn posteriors_meet_the_conditions_of_the_least_squares_problem() {
        let mut random = seeded(0, 0);
        let mut f = Array2::from_shape_simple_fn((40, 5), || random.random::<f64>().powi(8));
        f /= &f.pow2().sum_axis(Axis(0)).sqrt();
        let (r, mut pure) = (f.t().dot(&f), 0);
        let overlaps = Panel::from_view(r.view()).unwrap();
        for b in f.rows() {
            let (mut padded, mut y) = (b.to_vec(), vec![0.0; 5]);
            padded.resize(overlaps.stride(), 0.0);
            let (_, ambiguity) = solve(&overlaps, &mut padded, &mut y);
            let y = Array1::from(y);
            let gradient = r.dot(&y) * (b.dot(&y) / y.dot(&r.dot(&y))) - b;
            assert!(gradient.iter().zip(&y).all(|(g, y)| *g > -1e-7 && (g * y).abs() < 1e-7));
            assert_eq!(ambiguity <= UNAMBIGUOUS, y.iter().filter(|&&y| y > 0.0).count() == 1);
            pure += usize::from(ambiguity <= UNAMBIGUOUS);
        }
        assert!((5..35).contains(&pure), "{pure}");
    }
}
