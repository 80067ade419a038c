//! The dimension of the border between two solid regions.
//!
//! Pixels miss a rough border's finest turns, so its box counts run low at every scale that a picture
//! has. The number of pixels that differ from the one r further on has no such bias. It grows as
//! r^(d − D) in d dimensions, as long as both regions are thicker than r.

use super::slope::{InformationCurve, SlopeFit, steadiest};
use crate::kernels::raster::{Bits, Connectivity};
use crate::{Context, Result};

/// Axes whose estimates lie this close see one border. One that reads lower runs across the grain,
/// as the vertical does under the graph of a function.
const SAME_BORDER: f64 = 0.15;
const MOST_DRIFT: f64 = 0.15;

/// The reading of the border of `land`, if it is steady and can be a correction of the box count's.
pub(super) fn between_regions(
    land: &Bits,
    boxes: &SlopeFit,
    context: &Context,
) -> Result<Option<(InformationCurve, SlopeFit)>> {
    let axes = Vec::from_iter((0..3).filter(|&axis| land.shape[axis] > 1));
    let curves = context.map(axes.into_iter(), |(), axis| crossings(land, axis, context))?;
    let dimensions = Vec::from_iter(curves.iter().map(|curve| steadiest(&curve.slopes(), 0)));
    let greatest = dimensions.iter().flatten().map(|fit| fit.dimension).fold(0.0, f64::max);
    let is_rough = |fit: &Option<SlopeFit>| {
        fit.as_ref().is_some_and(|fit| fit.dimension > greatest - SAME_BORDER)
    };
    let rough = curves.into_iter().zip(&dimensions).filter(|(_, fit)| is_rough(fit));
    let Some(curve) = rough.map(|(curve, _)| curve).reduce(together) else { return Ok(None) };
    let believable = boxes.dimension - 0.1 - boxes.drift..boxes.dimension + 0.3;
    let fit = steadiest(&curve.slopes(), 0);
    Ok(fit
        .filter(|fit| fit.drift < MOST_DRIFT && believable.contains(&fit.dimension))
        .map(|fit| (curve, fit)))
}

/// The reading of a thin line in a picture, as the border of the largest region that it fences off.
pub(super) fn along_line(
    line: &Bits,
    boxes: &SlopeFit,
    context: &Context,
) -> Result<Option<(InformationCurve, SlopeFit)>> {
    if line.axes() != 2 || line.share() > 0.1 || !(1.1..1.7).contains(&boxes.dimension) {
        return Ok(None);
    }
    let gaps = line.inverted(context)?;
    let parts = gaps.components(Connectivity::Sides, context)?;
    let largest = (0..parts.sizes.len()).max_by_key(|&part| parts.sizes[part]);
    let land = gaps.keeping(&parts, &|part| Some(part) == largest, context)?;
    // That region may touch only a part of the line, so it shows no more than a least dimension.
    Ok(between_regions(&land, boxes, context)?
        .filter(|(_, fit)| fit.dimension > boxes.dimension + 0.05))
}

/// How many steps of 1, 2, 4, … pixels along an axis cross the border, on a grid of that spacing.
fn crossings(land: &Bits, axis: usize, context: &Context) -> Result<InformationCurve> {
    let (len, longest) = (land.shape[axis], land.shape.into_iter().max().unwrap_or(1));
    let thinner = land.count().min(land.shape.iter().product::<usize>() - land.count());
    let mut points = Vec::new();
    for step in (0..).map(|octave| 1 << octave).take_while(|step| 12 * step <= len) {
        let count = land.differences(axis, step, context)?;
        if count == 0 || count > thinner {
            break;
        }
        let whole = count as f64 * len as f64 / (len - step) as f64;
        points.push((
            longest as f64 / step as f64,
            whole.ln() - land.axes() as f64 * (step as f64).ln(),
        ));
    }
    let (scales, values) = points.into_iter().rev().unzip();
    Ok(InformationCurve { scales, values })
}

/// The crossings along two axes, at the scales that both have.
fn together(a: InformationCurve, b: InformationCurve) -> InformationCurve {
    let (mut short, long) = if a.scales.len() < b.scales.len() { (a, b) } else { (b, a) };
    for (own, other) in short.values.iter_mut().rev().zip(long.values.iter().rev()) {
        *own = (own.exp() + other.exp()).ln();
    }
    short
}
