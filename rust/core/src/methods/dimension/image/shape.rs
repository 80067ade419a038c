//! Which pixels are the shape, and which way of counting suits it.

use super::slope::{self, InformationCurve, SlopeFit};
use super::specks::{Specks, find_specks};
use super::{ImageOptions, coast};
use crate::base::note::counted;
use crate::kernels::raster::{Bits, Mass};
use crate::{Context, Note, NoteCode, Result};

pub(super) struct Measured {
    pub curve: InformationCurve,
    pub fit: Option<SlopeFit>,
    pub n_pixels: usize,
    pub doubt: Option<Note>,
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
            let (curve, fit) = slope::measure(counted, q, mass, context)?;
            Ok(Self { curve, fit, n_pixels: counted.count(), doubt: None })
        };
        let mut measured = by_boxes(&shape)?;
        if matches!(mass, Mass::Weights(_)) || measured.fit.as_ref().is_none_or(|fit| fit.is_exact)
        {
            return Ok(measured);
        }
        if let Some(Specks { without, count, are_dense }) = specks_of(&shape, boundary, context)? {
            let specks = counted(count, "speck");
            if are_dense {
                let message = format!(
                    "The picture is strewn with {specks}, too densely to part them from a shape, and they raise the estimate; clean it first, as with a median filter."
                );
                return Ok(Self { doubt: Some(Note::new(NoteCode::Specks, message)), ..measured });
            }
            let message =
                format!("Left out {specks}, strewn over the picture apart from the shape.");
            notes.push(Note::new(NoteCode::Specks, message));
            (measured, shape) = (by_boxes(&without)?, without);
        }
        let read = if boundary { coast::between_regions } else { coast::along_line };
        if let Some(boxes) = measured.fit.as_ref().filter(|fit| q == 0.0 && !fit.is_exact)
            && let Some((curve, fit)) = read(&shape, boxes, context)?
        {
            let message = format!(
                "The border parts two solid regions, so the curve counts the steps of each length that cross it; boxes, which miss its finest turns, give {:.2}.",
                boxes.dimension
            );
            notes.push(Note::new(NoteCode::Coast, message));
            (measured.curve, measured.fit) = (curve, Some(fit));
        }
        Ok(measured)
    }
}

/// Pinholes have an outline too, so they count as specks if that is what is measured.
fn specks_of(shape: &Bits, with_holes: bool, context: &Context) -> Result<Option<Specks>> {
    let mut found = find_specks(shape, context)?;
    if with_holes {
        let (so_far, count, are_dense) = found
            .as_ref()
            .map_or((shape, 0, false), |own| (&own.without, own.count, own.are_dense));
        if let Some(holes) = find_specks(&so_far.inverted(context)?, context)? {
            found = Some(Specks {
                without: holes.without.inverted(context)?,
                count: count + holes.count,
                are_dense: are_dense || holes.are_dense,
            });
        }
    }
    let Some(specks) = found else { return Ok(None) };
    Ok(specks.without.cropped(context)?.map(|without| Specks { without, ..specks }))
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
    let fit = |bits: Bits| -> Result<Option<slope::SlopeFit>> {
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
