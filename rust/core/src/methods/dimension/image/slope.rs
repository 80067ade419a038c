//! The dimension of a set of pixels.
//!
//! A set that is exactly self-similar on a grid of halves or thirds is read there. Any other is read
//! where the local slope is steadiest.

use std::ops::Range;

use super::edges::slope_between_edges;
use crate::assess::scaling::{Reading, line_slope};
use crate::kernels::grid::Occupancy;
use crate::kernels::raster::{Bits, CellMasses, Mass};
use crate::methods::dimension::grid::renyi_information;
use crate::{Context, Note, NoteCode, Result};

/// A slope is read over this many steps of scale.
const STEPS: usize = 3;
/// The largest change of slope over those steps that still counts as straight.
const MOST_DRIFT: f64 = 0.2;

/// Rényi information against cells along the longest side, from coarse to fine.
pub(super) struct InformationCurve {
    pub scales: Vec<f64>,
    pub values: Vec<f64>,
}

pub(super) struct SlopeFit {
    pub dimension: f64,
    /// How much the local slope changes over the steps. 0 for an exact power law.
    pub drift: f64,
    /// A step joins a point of the curve to the next.
    steps: Range<usize>,
    remark: Option<Note>,
    pub is_exact: bool,
}

/// The best fit, if the set is large enough for one. Its margins must be gone.
pub(super) fn measure(
    bits: &Bits,
    q: f64,
    mass: Mass,
    context: &Context,
) -> Result<(InformationCurve, Option<SlopeFit>)> {
    let axes = bits.axes() as f64;
    let (halves, thirds) = (nested(bits, 2, q, mass, context)?, nested(bits, 3, q, mass, context)?);
    if let Some(fit) = thirds.exact(axes) {
        return Ok((thirds, Some(fit)));
    }
    if let Some(fit) = halves.exact(axes) {
        return Ok((halves, Some(fit)));
    }
    let curve = if q == 0.0 { sliding(bits, context)? } else { halves };
    let slopes = curve.slopes();
    // Cells over an eighth of the set wide show its outline, unless it is too small to do without them.
    let coarse = curve.scales.partition_point(|&scale| scale < 7.0);
    let first = coarse.min(slopes.len().saturating_sub(STEPS));
    let fit = steadiest(&slopes, first).map(|fit| {
        let stroke = || (q == 0.0).then(|| curve.stroke(first, axes, &fit)).flatten();
        let sagging = || (q == 0.0).then(|| curve.between_edges(coarse, axes, &fit)).flatten();
        solid(&slopes, axes, &fit).or_else(stroke).or_else(sagging).unwrap_or(fit)
    });
    Ok((curve, fit))
}

fn nested(
    bits: &Bits,
    base: usize,
    q: f64,
    mass: Mass,
    context: &Context,
) -> Result<InformationCurve> {
    let mut points = Vec::new();
    if q == 0.0 {
        let counts = bits.nested_counts(base, context)?.into_iter();
        points.extend(counts.map(|(scale, count)| (scale as f64, (count as f64).ln())));
    } else {
        let mut cells = CellMasses::finest(bits, base, mass, context)?;
        while cells.masses.len() > 1 {
            context.check()?;
            let information = renyi_information(&Occupancy::of_masses(&cells.masses)?, q);
            points.push((cells.shape.into_iter().max().unwrap_or(1) as f64, information));
            cells = cells.coarser(base)?;
        }
    }
    let (scales, values) = points.into_iter().chain([(1.0, 0.0)]).rev().unzip();
    Ok(InformationCurve { scales, values })
}

fn sliding(bits: &Bits, context: &Context) -> Result<InformationCurve> {
    let longest = bits.shape.into_iter().max().unwrap_or(1);
    let counts = bits.box_counts((longest / 4).max(longest.min(8)), context)?;
    let point = |(i, count): (usize, &f64)| (longest as f64 / (i as f64).exp2(), count.ln());
    let (scales, values) = counts.iter().enumerate().rev().map(point).unzip();
    Ok(InformationCurve { scales, values })
}

fn range_of(slopes: &[f64]) -> f64 {
    slopes.iter().copied().fold(f64::MIN, f64::max)
        - slopes.iter().copied().fold(f64::MAX, f64::min)
}

/// The steps from `first` on whose slopes differ least, the finest of equals.
pub(super) fn steadiest(slopes: &[f64], first: usize) -> Option<SlopeFit> {
    let fits =
        slopes.windows(STEPS).enumerate().skip(first).rev().map(|(start, slopes)| SlopeFit {
            dimension: slopes.iter().sum::<f64>() / STEPS as f64,
            drift: range_of(slopes),
            steps: start..start + STEPS,
            remark: None,
            is_exact: false,
        });
    let fits = fits.filter(|fit| fit.dimension.is_finite());
    fits.min_by_key(|fit| (fit.drift * 1e6) as u64)
}

/// A solid's outline lowers the slope in proportion to the cells' width, so the loss can be undone.
fn solid(slopes: &[f64], axes: f64, plain: &SlopeFit) -> Option<SlopeFit> {
    let &[.., coarse, fine] = slopes else { return None };
    let is_solid = plain.steps.end == slopes.len() && fine > 0.92 * axes && fine > coarse;
    let dimension = (2.0 * fine - coarse).min(axes);
    (is_solid && dimension > 0.985 * axes).then(|| SlopeFit {
        dimension,
        drift: (axes - fine) / 2.0,
        steps: slopes.len() - 2..slopes.len(),
        remark: None,
        is_exact: false,
    })
}

impl InformationCurve {
    pub fn slopes(&self) -> Vec<f64> {
        let steps = self.scales.windows(2).zip(self.values.windows(2));
        steps.map(|(x, y)| (y[1] - y[0]) / (x[1] / x[0]).ln()).collect()
    }

    /// The longest run of equal slopes, if it is too long for chance. Any dense set fills coarse grids.
    fn exact(&self, axes: f64) -> Option<SlopeFit> {
        const LEAST_SPAN: f64 = 16.0;
        let slopes = self.slopes();
        let runs = (0..slopes.len())
            .flat_map(|start| (start + 1..=slopes.len()).map(move |end| start..end));
        let is_exact = |run: &Range<usize>| {
            self.scales[run.end] >= LEAST_SPAN * self.scales[run.start]
                && range_of(&slopes[run.clone()]) < 0.005
                && slopes[run.start] > 0.01
                && (slopes[run.start] - axes).abs() > 0.02
        };
        let steps = runs.filter(is_exact).max_by_key(Range::len)?;
        let x: Vec<_> =
            self.scales[steps.start..=steps.end].iter().map(|scale| scale.ln()).collect();
        let dimension = line_slope(&x, &self.values[steps.start..=steps.end]);
        Some(SlopeFit {
            dimension,
            drift: range_of(&slopes[steps.clone()]),
            steps,
            remark: None,
            is_exact: true,
        })
    }

    /// A thick stroke adds the same area at every scale, which the growth of the covered area is free of.
    fn stroke(&self, first: usize, axes: f64, plain: &SlopeFit) -> Option<SlopeFit> {
        let slopes = self.slopes();
        let (&finest, least) = (slopes.last()?, slopes.iter().copied().fold(axes, f64::min));
        if least > axes - 0.45 || finest < plain.dimension + 0.15 {
            return None;
        }
        let covered = |i: usize| self.values[i].exp() / self.scales[i].powf(axes);
        let growth = |i: usize| (covered(i) - covered(i + 1)).log2();
        let freed: Vec<_> = (1..slopes.len()).map(|i| axes + growth(i) - growth(i - 1)).collect();
        let fit = steadiest(&freed, first.min(freed.len().saturating_sub(STEPS)))?;
        let message = "The lines are several pixels thick, so the estimate was read from the growth of the area around them; it is below the curve's slope.";
        (fit.drift < plain.drift + 0.05 && fit.dimension < plain.dimension).then(|| SlopeFit {
            steps: fit.steps.start..fit.steps.end + 1,
            remark: Some(Note::new(NoteCode::ThickLines, message)),
            ..fit
        })
    }

    /// The steps from `first` on, freed of the pixels' and the outline's effects. The last is too
    /// much the pixels' own.
    fn between_edges(&self, first: usize, axes: f64, plain: &SlopeFit) -> Option<SlopeFit> {
        let (slopes, steps) = (self.slopes(), first..self.scales.len().checked_sub(2)?);
        let freed = slope_between_edges(
            slopes.get(steps.clone())?,
            *self.scales.get(first)?,
            plain.dimension,
        )?;
        Some(SlopeFit { dimension: freed.min(axes), steps, remark: None, ..*plain })
    }

    pub fn read(&self, fit: Option<SlopeFit>) -> Reading {
        const FEWEST_CELLS: f64 = 26.0;
        let too_small = || {
            let message = "The shape is too few pixels across to show a dimension; pass a larger picture of it.";
            Note::new(NoteCode::TooFewPoints, message)
        };
        let Some(SlopeFit { dimension, drift, steps, remark, is_exact }) = fit else {
            return Reading::unknown(self.scales.len(), too_small());
        };
        let slopes = self.slopes();
        let mut doubts = Vec::new();
        if dimension < 0.1 {
            let message = "The curve is level: the picture holds separate specks, which have no dimension to measure; for their pattern, pass their coordinates to morisita_index.";
            return Reading::unknown(self.scales.len(), Note::new(NoteCode::NoLinearPart, message));
        } else if self.scales[slopes.len()] < FEWEST_CELLS {
            doubts.push(too_small());
        } else if drift > MOST_DRIFT {
            let message = format!(
                "The curve is not straight: its slope changes by {drift:.2} even where it is steadiest, so the dimension depends on the scale; look at the curve."
            );
            doubts.push(Note::new(NoteCode::NoLinearPart, message));
        }
        let mut notes = Vec::from_iter(remark);
        let is_rival = |run: &&[f64]| range_of(run) < 0.05 && (run[1] - dimension).abs() > 0.4;
        if let Some(rival) = slopes.windows(STEPS).find(is_rival) {
            let message = format!(
                "The curve is also straight elsewhere, with slope {:.2}; look at the curve to choose the scale that matters to you.",
                rival[1]
            );
            notes.push(Note::new(NoteCode::SeveralRegimes, message));
        }
        let reach = if drift < 1e-9 { 0.01 } else { 0.04 + drift };
        // Pixels lose the finest detail, so a rough shape reads low: a Brownian line by up to 0.07.
        let lost = if is_exact { 0.0 } else { 0.3 * dimension.fract() * (1.0 - dimension.fract()) };
        let used = (0..self.scales.len()).map(|i| (steps.start..=steps.end).contains(&i)).collect();
        Reading {
            // The mean of three slopes is uncertain by about a third of their range.
            standard_error: drift / 3.0,
            dimension,
            interval: ((dimension - reach).max(0.0), dimension + reach + lost),
            used,
            notes,
            doubts,
        }
    }
}
