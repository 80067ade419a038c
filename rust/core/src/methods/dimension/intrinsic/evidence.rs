//! The statistics that the calibrated step weighs: some of the table, and some of each whole number.

use libm::{log, log1p, log2, tanh};

use super::patches::{LOCAL_LEVELS, Level, Patches};
use super::profile::Profile;
use super::search::Search;
use super::view::Model;
use super::{PATCH_RANK, median, ramp};
use crate::kernels::geometry::Space;
use crate::kernels::neighbors::measure_ahead;
use crate::{Context, Result};

/// After a gap this wide nothing is left: the patches lie in a flat space.
const END_GAP: f64 = 8.0;
/// A gap this wide is as plain as any.
const WIDE_GAP: f64 = 2.5;

/// What was measured in one view of a table.
pub(super) struct Evidence {
    pub profile: Profile,
    pub patches: Patches,
    pub statistics: Statistics,
}

/// What the calibrated step sees of one view of a table.
#[doc(hidden)]
#[derive(Debug, Clone, Default)]
pub struct Statistics {
    /// The maximum-likelihood dimension from 16 neighbours.
    pub count: f64,
    /// The dimension where the profile is level.
    pub plateau: f64,
    /// Those of the table.
    pub table: Vec<f64>,
    /// Those of 1, 2, 3, … dimensions.
    pub numbers: Vec<Vec<f64>>,
}

/// What is known of a view besides its coordinates.
#[derive(Clone, Copy)]
pub(super) struct Setting<'m> {
    pub model: Option<&'m Model>,
    pub is_above_floor: bool,
    /// The Theiler window.
    pub theiler: usize,
    /// Whether the rows follow each other closely, whether or not a window could be set.
    pub is_in_time: bool,
}

impl Evidence {
    pub fn gather(space: &Space, setting: Setting, context: &Context) -> Result<Self> {
        measure_ahead(space, context)?;
        let search = Search::run(space, setting.theiler, context)?;
        let profile = Profile::of(&search)?;
        let patches = Patches::of(&search, profile.count, context)?;
        let mut evidence = Self { profile, patches, statistics: Statistics::default() };
        let (count, plateau) = (evidence.profile.count, evidence.profile.plateau().value);
        evidence.statistics = Statistics { count, plateau, ..Statistics::default() };
        let numbers =
            (1..=evidence.most(setting)).map(|j| evidence.of_number(j, setting)).collect();
        let table = evidence.of_table(setting);
        evidence.statistics = Statistics { count, plateau, table, numbers };
        Ok(evidence)
    }

    /// The greatest whole number to weigh. An axis or two may lie just under the floor.
    fn most(&self, setting: Setting) -> usize {
        let Statistics { count, plateau, .. } = self.statistics;
        let roughly = count.max(plateau).max(self.patches.angle_dimension);
        let span = self.patches.span().map(|span| span + 2 * usize::from(setting.is_above_floor));
        let rank = setting.model.map_or(0, |model| model.floor.rank).min(40);
        let plausible = ((3.0 * roughly).min(500.0) as usize + 8).max(rank + 2);
        plausible.min(span.unwrap_or(self.profile.n_rows - 1)).max(1)
    }

    fn of_table(&self, setting: Setting) -> Vec<f64> {
        let (Self { profile, patches, .. }, count) = (self, self.profile.count);
        let against = |dimension: f64| log(dimension / count).clamp(-2.0, 2.0);
        let (reach, levels) = (profile.reach(PATCH_RANK, count), &patches.levels);
        let fall = log(profile.between(0.0, 3.0) / profile.between(3.0, 6.0)).clamp(-0.4, 0.6);
        let mut all = vec![
            log(profile.n_rows as f64),
            log(count.clamp(0.1, 300.0)),
            reach,
            fall,
            fall * reach,
            against(patches.angle_dimension),
            profile.unevenness().clamp(-1.0, 2.0),
            log1p(profile.density_spread.min(30.0)),
            profile.tied,
            against(profile.between(0.0, 1.0)),
            against(profile.between(1.0, 2.0)),
            against(profile.between(2.0, 4.0)),
            against(self.statistics.plateau),
            profile.plateau().spread.min(1.0),
            against(patches.span().map_or(f64::MAX, |span| span as f64)),
            f64::from(setting.is_above_floor),
            f64::from(setting.is_in_time),
        ];
        all.extend(levels[..LOCAL_LEVELS].iter().map(|level| {
            let octave = log2(level.rank as f64);
            against(profile.between(octave - 2.0, octave))
        }));
        all.extend([0, 2, LOCAL_LEVELS].map(|level| against(levels[level].participation())));
        let widest = |level: &Level| {
            let inner = (1..level.gaps.len()).filter(|&j| level.gaps[j - 1] < END_GAP);
            inner.map(|j| plainness(level, j)).fold(0.0, f64::max)
        };
        all.extend([0, 2].map(|level| widest(&levels[level])));
        all.extend(setting.model.map_or([0.0; 5], |model| {
            let (floor, own) = (&model.floor, median(model.floor.uniquenesses.clone()));
            [
                1.0,
                log(own),
                model.noise_share,
                floor.slope.min(1.0),
                log(floor.heights.len() as f64),
            ]
        }));
        all
    }

    fn of_number(&self, j: usize, setting: Setting) -> Vec<f64> {
        let (Statistics { count, plateau, .. }, levels) = (&self.statistics, &self.patches.levels);
        let (number, local) = (j as f64, &levels[..LOCAL_LEVELS]);
        let mean = |j: usize, of: &dyn Fn(&Level) -> f64| {
            let weights = || local.iter().map(|level| shows(level, j));
            let total: f64 = local.iter().zip(weights()).map(|(level, w)| w * of(level)).sum();
            total / weights().sum::<f64>().max(0.5)
        };
        let mean_plainness = |j: usize| mean(j, &|level| plainness(level, j));
        let width = |j: usize| mean(j, &|level| gap(level, j).min(WIDE_GAP));
        let earlier = (1..j).rev().take(12).filter(|&i| 1.2 * i as f64 >= count.min(*plateau));
        let later = (j + 1..j + 7).filter(|&i| i < levels[LOCAL_LEVELS].gaps.len());
        let span = self.patches.span().unwrap_or(usize::MAX);
        let mut all = vec![
            log(number),
            log(count / number).clamp(-2.0, 2.0),
            tanh(5.0 * log(count / number)),
            tanh(12.0 * log(plateau / number)),
            libm::exp(-(20.0 * log(plateau / number)).powi(2)),
            self.profile.reach(PATCH_RANK, number),
            f64::from(j == span),
            f64::from(j > span),
            1.0 / span.saturating_sub(j).max(1) as f64,
            local.iter().map(|level| shows(level, j)).sum(),
            mean_plainness(j),
            if j > 1 { mean_plainness(j - 1) } else { 0.0 },
            mean_plainness(j + 1),
            earlier.map(width).fold(0.0, f64::max),
            later.map(width).fold(0.0, f64::max),
            mean(j, &|level| f64::from(gap(level, j) > END_GAP)),
        ];
        for level in levels {
            all.extend([plainness(level, j), shows(level, j) * log1p(gap(level, j).min(END_GAP))]);
        }
        for level in [&levels[1], &levels[LOCAL_LEVELS]] {
            let drop = |a: usize, b: usize| (level.log_share(a) - level.log_share(b)).min(END_GAP);
            let tail = (log(level.left_by(j).max(1e-9)) - level.log_share(j)).clamp(-6.0, 6.0);
            let each = [log1p(drop(1, j)), log1p(drop(j + 1, j + 3)), tail];
            all.extend(each.map(|x| shows(level, j) * x));
        }
        // Along the surface a patch grows as its first axis does. Curvature grows faster, and noise
        // not at all.
        for (small, large) in [(&levels[0], &levels[2]), (&levels[2], &levels[LOCAL_LEVELS])] {
            let growth = |j: usize| large.log_share(j) - small.log_share(j);
            let overall = (large.log_variance - small.log_variance).clamp(0.0, 8.0);
            let each = [growth(j) - growth(1), growth(j + 1) - growth(j), growth(j) + overall];
            all.extend(each.map(|x| shows(small, j) * tanh(x / 2.0)));
        }
        all.extend(setting.model.map_or([0.0; 6], |model| {
            let height = |j: usize| log(model.floor.heights.get(j - 1).map_or(0.1, |x| x.max(0.1)));
            let own = |j: usize| model.own_shares.get(j).copied().unwrap_or(0.0);
            let is_narrow = ramp(model.floor.uniquenesses.len() as f64, 48.0, 24.0);
            let is_dimension = |j: usize| is_narrow * tanh(log(own(j).max(1e-4) / 0.14));
            [
                tanh(height(j) / 2.0),
                tanh(height(j + 1) / 2.0),
                log1p(height(j) - height(j + 1)),
                f64::from(j == model.floor.rank),
                is_dimension(j - 1),
                is_dimension(j),
            ]
        }));
        all
    }
}

/// Whether patches of this size have the rows to show a gap after `j` axes, from 0 to 1.
fn shows(level: &Level, j: usize) -> f64 {
    ramp(j as f64 / level.size as f64, 0.8, 0.6)
}

fn gap(level: &Level, j: usize) -> f64 {
    level.gaps.get(j - 1).copied().unwrap_or(0.0)
}

/// How far the gap after `j` axes exceeds what sampling alone opens, from 0 to 1.
fn plainness(level: &Level, j: usize) -> f64 {
    let (size, number) = (level.size as f64, j as f64);
    let by_chance = 3.0 / (size * number).sqrt() + 1.0 / (size - number).max(1.0);
    shows(level, j) * gap(level, j) / (gap(level, j) + 2.0 * by_chance)
}
