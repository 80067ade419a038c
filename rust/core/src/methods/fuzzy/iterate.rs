//! The iteration of fuzzy c-means and k-means, apart from its pass over the rows.

use ndarray::Array2;

use crate::base::note::counted;
use crate::base::random::seeded;
use crate::kernels::centers::{CRISP, CenterPass, CenterSums, WeightedRows};
use crate::{Context, Float, Note, NoteCode, Result};

/// When an iteration ends.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stop {
    pub max_iter: usize,
    /// The relative change that counts as none. For centres, it is the largest move over the root
    /// mean square distance from a row to its nearest centre.
    pub tol: f64,
}

impl Stop {
    pub fn ran_out(n_iter: usize) -> Note {
        let made = counted(n_iter, "iteration");
        Note::new(
            NoteCode::MaxIter,
            format!("Had not converged after {made}; raise max_iter or tol."),
        )
    }
}

/// Where an iteration ended.
#[derive(Debug)]
pub(crate) struct CenterFit {
    pub centers: Array2<f64>,
    pub fuzziness: f64,
    /// The sums at `centers`.
    pub sums: CenterSums,
    pub n_iter: usize,
    pub converged: bool,
}

impl CenterFit {
    /// The state before the first iteration. A fuzziness of [`CRISP`] makes it k-means.
    pub fn start(
        rows: &dyn CenterPass,
        centers: Array2<f64>,
        fuzziness: f64,
        context: &Context,
    ) -> Result<Self> {
        let sums = rows.sums(centers.view(), fuzziness, context)?;
        Ok(Self { centers, fuzziness, sums, n_iter: 0, converged: false })
    }

    /// Goes on until it converges or has made `stop.max_iter` iterations in all.
    pub fn run(mut self, rows: &dyn CenterPass, stop: Stop, context: &Context) -> Result<Self> {
        let stage = context.stage("moving centres", stop.max_iter);
        while !self.converged && self.n_iter < stop.max_iter {
            let allowed = stop.tol * (self.sums.inertia / self.sums.weight).sqrt();
            // Moves of the size of rounding errors never die down.
            let rounding = stop.tol.min(4.0 * rows.epsilon());
            self.converged = self.move_centers(allowed, rounding);
            self.sums = rows.sums(self.centers.view(), self.fuzziness, context)?;
            self.n_iter += 1;
            stage.advance(1)?;
        }
        Ok(self)
    }

    /// Whether every centre has settled. One that nothing pulls on stays where it is.
    fn move_centers(&mut self, allowed: f64, rounding: f64) -> bool {
        let mut settled = true;
        for (c, mut center) in self.centers.rows_mut().into_iter().enumerate() {
            let (mass, mut moved, mut size) = (self.sums.mass[c], 0.0, 0.0);
            if mass > 0.0 {
                for (x, moment) in center.iter_mut().zip(self.sums.moments.row(c)) {
                    let mean = moment / mass;
                    (moved, size, *x) = (moved + (mean - *x).powi(2), size + mean * mean, mean);
                }
            }
            settled &= moved.sqrt() <= allowed + rounding * size.sqrt();
        }
        settled
    }
}

/// The best of `n_init` runs of k-means from k-means++ seeds. It has fewer than `count` centres if
/// there are fewer distinct rows. Some row must have weight.
pub(crate) fn k_means<F: Float>(
    rows: &WeightedRows<F>,
    count: usize,
    (n_init, random_state): (usize, u64),
    stop: Stop,
    context: &Context,
) -> Result<CenterFit> {
    let stage = context.stage("placing centres", n_init);
    let attempt = |number: usize| {
        let seeds = rows.seeds(count, &mut seeded(random_state, number as u64), context)?;
        let fit = CenterFit::start(rows, rows.gather(&seeds)?, CRISP, context)?
            .run(rows, stop, context)?;
        stage.advance(1).map(|()| fit)
    };
    // Runs go side by side, and threads that find no run left take a share of the others' passes.
    let ((n_rows, width), mut best) = (rows.shape(), None::<CenterFit>);
    context.for_work(n_rows.saturating_mul(width * count)).merge_in_order(
        0..n_init,
        || Ok(()),
        |(), number| attempt(number),
        |fit| {
            if best.as_ref().is_none_or(|best| fit.sums.inertia < best.sums.inertia) {
                best = Some(fit);
            }
        },
    )?;
    Ok(best.expect("one run or more"))
}
