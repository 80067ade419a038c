//! Which pixels are the shape, and which way of counting suits it.

use super::slope::{self, Fit, Ladder};
use super::specks::without_specks;
use super::{ImageOptions, coast};
use crate::base::note::counted;
use crate::kernels::raster::{Bits, Mass};
use crate::{Context, Note, NoteCode, Result};

pub(super) struct Measured {
    pub ladder: Ladder,
    pub fit: Option<Fit>,
    pub n_pixels: usize,
}

impl Measured {
    /// `shape` has no margins. An exact power law needs no second look.
    pub fn of(
        mut shape: Bits,
        &ImageOptions { q, boundary, .. }: &ImageOptions,
        mass: Mass,
        notes: &mut Vec<Note>,
        context: &Context,
    ) -> Result<Self> {
        let by_boxes = |shape: &Bits| -> Result<Self> {
            let outline = boundary.then(|| outline(shape, context)).transpose()?;
            let counted = outline.as_ref().unwrap_or(shape);
            let (ladder, fit) = slope::measure(counted, q, mass, context)?;
            Ok(Self { ladder, fit, n_pixels: counted.count() })
        };
        let mut measured = by_boxes(&shape)?;
        if matches!(mass, Mass::Weights(_)) || measured.fit.as_ref().is_none_or(|fit| fit.is_exact)
        {
            return Ok(measured);
        }
        if let Some((clean, specks)) = cleaned(&shape, boundary, context)? {
            let message = format!(
                "Left out {}, strewn over the picture apart from the shape.",
                counted(specks, "speck")
            );
            notes.push(Note::new(NoteCode::Specks, message));
            (measured, shape) = (by_boxes(&clean)?, clean);
        }
        let read = if boundary { coast::between_regions } else { coast::along_line };
        if let Some(boxes) = measured.fit.as_ref().filter(|fit| q == 0.0 && !fit.is_exact)
            && let Some((ladder, fit)) = read(&shape, boxes, context)?
        {
            let message = format!(
                "The border parts two solid regions, so the curve counts the steps of each length that cross it; boxes, which miss its finest turns, give {:.2}.",
                boxes.dimension
            );
            notes.push(Note::new(NoteCode::Coast, message));
            (measured.ladder, measured.fit) = (ladder, Some(fit));
        }
        Ok(measured)
    }
}

/// The shape without specks, and their number. Pinholes have an outline too, so they count as
/// specks if that is what is measured.
fn cleaned(shape: &Bits, fills_holes: bool, context: &Context) -> Result<Option<(Bits, usize)>> {
    let mut found = without_specks(shape, context)?;
    if fills_holes {
        let (so_far, specks) =
            found.as_ref().map_or((shape, 0), |(clean, specks)| (clean, *specks));
        if let Some((gaps, holes)) = without_specks(&so_far.inverted(context)?, context)? {
            found = Some((gaps.inverted(context)?, specks + holes));
        }
    }
    let Some((clean, specks)) = found else { return Ok(None) };
    Ok(clean.cropped(context)?.map(|clean| (clean, specks)))
}

/// The background fills the border, or else it is the larger part.
pub(super) fn shape_is_dark(light: &Bits, context: &Context) -> Result<bool> {
    let (border, share) = (light.border_share(), light.share());
    if (0.1..=0.9).contains(&border) {
        return Ok(share > 0.5);
    }
    let border_is_light = border > 0.5;
    if (if border_is_light { share } else { 1.0 - share }) > 0.75 {
        return Ok(border_is_light);
    }
    // A carpet without margins fills its own border. It shows by scaling better than its holes.
    let fit = |bits: Bits| -> Result<Option<slope::Fit>> {
        let Some(shape) = bits.cropped(context)? else { return Ok(None) };
        Ok(slope::measure(&shape, 0.0, Mass::Count, context)?.1)
    };
    let (of_light, of_dark) = (fit(light.clone())?, fit(light.inverted(context)?)?);
    let (outer, inner) = if border_is_light { (of_light, of_dark) } else { (of_dark, of_light) };
    let is_carpet = outer.zip(inner).is_some_and(|(outer, inner)| {
        !inner.is_exact
            && (outer.is_exact || (outer.drift < 0.05 && 2.0 * outer.drift + 0.01 < inner.drift))
    });
    Ok(border_is_light != is_carpet)
}

/// Sides that lie along the bounding box are where a frame cut the shape, unless there is little else.
fn outline(shape: &Bits, context: &Context) -> Result<Bits> {
    let (inner, all) = (shape.boundary(false, context)?, shape.boundary(true, context)?);
    let outline = if 10 * inner.count() > all.count() { inner } else { all };
    Ok(outline.cropped(context)?.unwrap_or_else(|| shape.clone()))
}
