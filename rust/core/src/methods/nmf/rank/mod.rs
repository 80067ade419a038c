//! The choice of the rank, by bi-cross-validation (Owen and Perry, 2009).
//!
//! Components are fitted on four fifths of the rows. Each other row gets its weights from most of
//! its columns, and is scored on the rest, so every fit is to a whole matrix, dense or sparse. The
//! rank first rises by adding singular vectors, and then falls by merging components. The way down
//! inherits a fit that has converged, without which a spare component would be credited with the
//! progress of the others. Under the Frobenius loss, rows and columns are first scaled to equal noise.

mod path;
mod resize;
mod scales;
mod split;

use std::collections::BTreeMap;

use self::path::Path;
use self::split::Split;
use super::source::Source;
use super::{Factorization, NmfOptions};
use crate::{Context, Float, Note, NoteCode, Result};

/// Losses below this share of the baseline count as exact, since the fits are not run further.
const EXACT: f64 = 1e-4;
/// Below this share, what a fit has not settled can outweigh the noise.
const NEARLY_EXACT: f64 = 0.02;
/// What a component must take off the held-out loss. This and the next two are multiples of the
/// share by which a needless component raises that loss.
const LEAST_GAIN: f64 = 0.25;
/// Ranks whose losses are this close predict about as well.
const ABOUT_AS_GOOD: f64 = 2.0;
/// The `tol` of the fits that are compared.
const RESOLUTION: f64 = 0.05;
/// A component that gains less than this share of what the others did is taken for slack in the fit.
const SLACK_SHARE: f64 = 0.25;
/// Slack explains no more than this share of the loss, plus the cost of so many needless components.
const MOST_SLACK: (f64, f64) = (0.02, 3.0);
/// Components that gain less than the first of these on average barely repay their cost, so others
/// like them go unseen. Below the second they may, and the rise of the loss after them decides.
const FAINT_GAIN: (f64, f64) = (1.5, 3.0);
/// Components that raise the loss by less than this share of a needless one's cost hold some signal.
const SLOW_RISE: f64 = 0.65;

/// How well each rank predicts cells that took no part in its fit.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct RankCurve {
    /// The ranks that were tried, in rising order.
    pub ranks: Vec<usize>,
    /// The loss on the held-out cells, over the loss of taking each column's mean for them.
    /// The Frobenius loss is that of rows and columns scaled to equal noise.
    pub losses: Vec<f64>,
}

/// Why a chosen rank is a guess.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Doubt {
    TooSmall,
    Noise,
    /// The loss was still falling at `max_components`.
    Capped,
    /// The loss was still falling at the highest rank that the table's shape can test.
    FullRank,
    /// These two ranks, and those between, predict about as well.
    Level(usize, usize),
    /// The components are so near the noise that more of them may be hidden in it.
    Faint,
}

/// A rank, with the evidence if it was chosen.
#[derive(Debug)]
pub(super) struct Rank {
    pub value: usize,
    curve: Option<RankCurve>,
    doubt: Option<Doubt>,
}

impl Rank {
    fn given(value: usize) -> Self {
        Self { value, curve: None, doubt: None }
    }

    pub fn given_or_chosen<F: Float>(
        rank: Option<usize>,
        source: &Source<F>,
        options: &NmfOptions,
        context: &Context,
    ) -> Result<Self> {
        let shape = source.totals.shape;
        if let Some(rank) = rank.or((shape.0.min(shape.1) == 1).then_some(1)) {
            return Ok(Self::given(rank));
        }
        match Split::new(source, options, context)? {
            Some(split) => Self::search(&split, shape, options, context),
            None => Ok(Self { doubt: Some(Doubt::TooSmall), ..Self::given(1) }),
        }
    }

    fn search(
        split: &Split,
        shape: (usize, usize),
        options: &NmfOptions,
        context: &Context,
    ) -> Result<Self> {
        let stage = context.stage("choosing the rank", options.max_components);
        let mut scores = Scores::new(shape.0.min(shape.1));
        let mut path = Path::new(split, (shape, RESOLUTION * scores.unit), options, context)?;
        let most = path.highest_rank().min(options.max_components);
        let first = path.move_to(1, context)?;
        // In a table of constant columns, all losses are rounding errors.
        let (baseline, rounding) = (path.baseline(context)?, 100.0 * path.rounding());
        let share = |loss: f64| loss.max(rounding) / baseline.max(rounding);
        scores.record(1, share(first));
        while path.rank() < most && !scores.has_turned() {
            let rank = most.min(path.rank() + 1 + path.rank() / 4);
            stage.advance(rank - path.rank())?;
            scores.record(rank, share(path.move_to(rank, context)?));
        }
        while path.rank() > 2 && path.rank() >= scores.best() {
            let rank = step_down(path.rank(), scores.best());
            scores.record(rank, share(path.move_to(rank, context)?));
        }
        let (mut value, mut doubt) = (scores.best(), scores.doubt(most));
        // Parts that overlap widely take many iterations to settle. With next to no noise, spare
        // components then go on lowering the loss, though they add no direction.
        if scores.losses[&value] < NEARLY_EXACT
            && let Some(linear) = path.linear_rank(value, context)?
        {
            while path.rank() >= linear {
                let rank = step_down(path.rank(), linear);
                scores.record(rank, share(path.move_to(rank, context)?));
            }
            if scores.falls_most_at(linear) {
                (value, doubt) = (linear, None);
            }
        }
        let doubt = doubt.map(|doubt| match doubt {
            Doubt::FullRank if most < path.highest_rank() => Doubt::Capped,
            other => other,
        });
        let (ranks, losses) = scores.losses.into_iter().unzip();
        let value = if doubt == Some(Doubt::Noise) { 1 } else { value };
        Ok(Self { value, curve: Some(RankCurve { ranks, losses }), doubt })
    }

    /// Adds the evidence and the verdict to the fit at this rank.
    pub fn report(self, mut fit: Factorization) -> Factorization {
        fit.notes.extend(self.doubt.map(|doubt| doubt.note(self.value)));
        Factorization { curve: self.curve, reliable: self.doubt.is_none(), ..fit }
    }
}

/// The next rank on the way down. The steps shrink to one as they near the `goal`.
fn step_down(rank: usize, goal: usize) -> usize {
    rank - 1 - (rank - goal) / 4
}

/// The least held-out loss that each rank has had, as a share of the baseline.
struct Scores {
    losses: BTreeMap<usize, f64>,
    /// The share by which a needless component raises the loss: it spends one of a row's cells on a
    /// weight. In a very wide table that is less than a fit can resolve.
    unit: f64,
    /// The cost of a needless component in units, which is 1 unless the table is that wide.
    needless: f64,
}

impl Scores {
    fn new(width: usize) -> Self {
        let resolved = width.min(1000) as f64;
        Self { losses: BTreeMap::new(), unit: 1.0 / resolved, needless: resolved / width as f64 }
    }

    fn record(&mut self, rank: usize, loss: f64) {
        let least = self.losses.entry(rank).or_insert(loss);
        *least = least.min(loss);
    }

    /// The logarithm of a loss, in units.
    fn level(&self, loss: f64) -> f64 {
        (loss + EXACT).ln() / self.unit
    }

    /// The rank with the least level, when each component is charged `price`.
    fn cheapest(&self, price: f64) -> usize {
        let cost = |(&rank, &loss)| (self.level(loss) + price * rank as f64, rank);
        self.losses.iter().map(cost).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(1, |best| best.1)
    }

    /// The change in level for each component, from one rank that was tried to another.
    fn slope(&self, low: usize, high: usize) -> f64 {
        (self.level(self.losses[&high]) - self.level(self.losses[&low]))
            / (high - low).max(1) as f64
    }

    /// Whether the components up to `best` gain little, and those from there to `higher` cost less
    /// than noise would.
    fn hides_signal(&self, best: usize, higher: usize) -> bool {
        -self.slope(1, best) < FAINT_GAIN.1 * self.needless
            && self.slope(best, higher) < SLOW_RISE * self.needless
    }

    /// The knee of the curve. Past it, a component can still gain a little by making up for a fit
    /// that ended early, or by widening the cone that held-out rows must lie in.
    fn best(&self) -> usize {
        let usual_gain = -self.slope(1, self.cheapest(LEAST_GAIN));
        let most = MOST_SLACK.0 / self.unit + MOST_SLACK.1;
        self.cheapest((SLACK_SHARE * usual_gain).clamp(LEAST_GAIN, most))
    }

    /// Whether no later component lowers the loss by as large a share as this one. If parts are sums
    /// and differences of others, as the rows and columns of a grid are, a later one does.
    fn falls_most_at(&self, rank: usize) -> bool {
        let tried = Vec::from_iter(self.losses.keys().copied());
        let steps = tried.windows(2).filter(|ends| ends[1] >= rank);
        let steepest =
            steps.min_by(|a, b| self.slope(a[0], a[1]).total_cmp(&self.slope(b[0], b[1])));
        steepest.is_some_and(|ends| ends[1] == rank)
    }

    /// Whether higher ranks need not be tried. A loss that is merely level may yet fall, since weak
    /// components predict little until most of them are there.
    fn has_turned(&self) -> bool {
        let (best, lowest) = (self.cheapest(LEAST_GAIN), self.cheapest(0.0));
        let Some((&top, &loss)) = self.losses.last_key_value() else { return false };
        let is_past = top >= best + 3 || self.losses.range(best + 1..).count() >= 2;
        let rise = self.level(loss) - self.level(self.losses[&lowest]);
        let has_risen = rise > LEAST_GAIN * (top - lowest) as f64 && !self.hides_signal(best, top);
        is_past && (has_risen || loss <= EXACT || top >= 2 * best + 8)
    }

    fn doubt(&self, most: usize) -> Option<Doubt> {
        let best = self.best();
        let (loss, level) = (self.losses[&best], self.level(self.losses[&best]));
        if level > self.level(1.0) - LEAST_GAIN {
            return Some(Doubt::Noise);
        }
        if best == most && loss > EXACT {
            return Some(Doubt::FullRank);
        }
        let near =
            self.losses.iter().filter(|&(_, &loss)| self.level(loss) < level + ABOUT_AS_GOOD);
        let (low, high) =
            near.fold((best, best), |(low, high), (&rank, _)| (low.min(rank), high.max(rank)));
        if low + 1 < best {
            return Some(Doubt::Level(low, high));
        }
        let is_faint = (best > 1 && -self.slope(1, best) < FAINT_GAIN.0 * self.needless)
            || self.losses.range(best + 2..).any(|(&higher, _)| self.hides_signal(best, higher));
        (is_faint && loss > EXACT).then_some(Doubt::Faint)
    }
}

impl Doubt {
    fn note(self, rank: usize) -> Note {
        let (code, reason) = match self {
            Self::TooSmall => {
                (NoteCode::TooFewPoints, "the table is too small to hold cells out".into())
            }
            Self::Noise => {
                let message = "No rank predicts held-out cells better than the columns' means do, so \
                    the table looks like noise, and one component was fitted.";
                return Note::new(NoteCode::NoStructure, message);
            }
            Self::Capped => {
                let message = format!(
                    "The held-out loss was still falling at rank {rank}; raise max_components, or \
                     pass n_components."
                );
                return Note::new(NoteCode::NoClearRank, message);
            }
            Self::FullRank => {
                (NoteCode::NoClearRank, "a table of this shape cannot test a higher one".into())
            }
            Self::Faint => (
                NoteCode::NoClearRank,
                "the parts barely stand out from the noise, which may hide more of them".into(),
            ),
            Self::Level(low, high) => (
                NoteCode::NoClearRank,
                format!("ranks from {low} to {high} predict held-out cells about as well"),
            ),
        };
        Note::new(
            code,
            format!(
                "The rank, {rank}, is a guess, since {reason}; pass n_components if you know it."
            ),
        )
    }
}
