//! Splitting grey levels in two (Otsu 1979).

use crate::kernels::grid::Axis;
use crate::kernels::raster::{Layers, Tones};
use crate::{Context, Result};

pub(super) struct Split {
    /// Light pixels are above this.
    pub level: f64,
    /// The share of the variance that lies between the two classes: 1 for two tones, 0.64 for noise.
    pub clarity: f64,
    pub has_two_tones: bool,
}

impl Split {
    /// The tones must differ.
    pub fn find(layers: &Layers, tones: Tones, context: &Context) -> Result<Self> {
        if layers.has_two_tones(tones, context)? {
            let middle = tones.low.midpoint(tones.high).min(tones.high.next_down());
            return Ok(Self { level: middle, clarity: 1.0, has_two_tones: true });
        }
        let axis = Axis::new(tones.low, tones.high);
        let counts = layers.histogram(|value| (axis.share(value) * 256.0) as u8, context)?;
        let moment = |bins: usize, power: i32| {
            (0..bins).map(|bin| counts[bin] * (bin as f64).powi(power)).sum::<f64>()
        };
        let (all, mean) = (moment(256, 0), moment(256, 1) / moment(256, 0));
        let between = |cut: usize| {
            let dark = moment(cut, 0);
            (mean * dark - moment(cut, 1)).powi(2) / (dark * (all - dark))
        };
        let variances: Vec<_> = (1..256).map(|cut| (cut, between(cut))).collect();
        let most = variances.iter().map(|&(_, variance)| variance).fold(0.0, f64::max);
        // Every cut in an empty gap is as good, and its middle is the safest.
        let best: Vec<_> = variances.iter().filter(|&&(_, variance)| variance == most).collect();
        let share = best.get(best.len() / 2).map_or(0.5, |&&(cut, _)| cut as f64 / 256.0);
        let level = tones.low * (1.0 - share) + tones.high * share;
        Ok(Self {
            level: level.clamp(tones.low, tones.high.next_down()),
            clarity: most / (moment(256, 2) / all - mean * mean),
            has_two_tones: false,
        })
    }
}
