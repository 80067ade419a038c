//! The dimension of a shape in a picture or a volume.

mod coast;
mod edges;
mod frame;
mod picture;
mod shape;
mod slope;
mod specks;
mod threshold;

use ndarray::s;

pub use picture::Image;

use self::frame::inside_frame;
use self::shape::{Measured, shape_is_dark};
use self::threshold::Split;
use crate::base::choice::choice;
use crate::base::error::{ensure_input, ensure_option};
use crate::data::table::{Number, Values, with_view};
use crate::kernels::raster::{Layers, Mass, Tones};
use crate::{Context, Dimension, Error, Note, NoteCode, Result};

/// Grey levels that split less clearly than this are shades rather than a shape on a background.
const CLEAR_SPLIT: f64 = 0.85;
/// Grey levels that split less clearly than this do so no better than noise.
const POOR_SPLIT: f64 = 0.7;

choice! {
    /// Which side of the threshold is the shape.
    pub enum Foreground for "foreground" {
        /// The side that does not fill the border, or else the smaller one.
        Auto = "auto",
        /// The pixels above it.
        Light = "light",
        /// The pixels at or below it.
        Dark = "dark",
    }
}

/// Options of [`image_dimension`].
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct ImageOptions {
    /// The order of the Rényi dimension. The default, 0, is box counting.
    pub q: f64,
    /// Whether to measure the shape's boundary instead of the shape.
    pub boundary: bool,
    /// The grey level that parts light from dark. `None` chooses it.
    pub threshold: Option<f64>,
    /// Which side of the threshold is the shape.
    pub foreground: Foreground,
    /// Whether grey levels are masses. `None` says so for q ≠ 0, if they do not fall in two classes.
    pub weighted: Option<bool>,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

/// The box-counting dimension, or D_q, of the shape in a picture or a volume. Margins do not matter.
///
/// The curve holds the Rényi information against the cells along the shape's longest side.
///
/// ```
/// use datapith::{Context, Image, image_dimension, ndarray::Array2};
///
/// let triangle = Array2::from_shape_fn((256, 256), |(i, j)| u8::from(i & j == 0));
/// let result = image_dimension(&Image::new(triangle.view())?, &Default::default(), &Context::new())?;
/// assert!((result.dimension - 3f64.log2()).abs() < 0.01);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn image_dimension(
    image: &Image,
    options: &ImageOptions,
    context: &Context,
) -> Result<Dimension> {
    ensure_option!(options.q.is_finite(), "q", "must be finite, not {}", options.q);
    if !image.is_colour {
        return estimate(
            &Layers(image.layers.clone()),
            image.is_mask,
            options,
            Vec::new(),
            context,
        );
    }
    let message =
        format!("Read the axis of length {} as colours, and made them grey.", image.layers.len());
    let grey = image.grey(context)?;
    estimate(
        &Layers(vec![Values::of(grey.view())]),
        false,
        options,
        vec![Note::new(NoteCode::Colour, message)],
        context,
    )
}

fn estimate(
    layers: &Layers,
    is_mask: bool,
    options: &ImageOptions,
    mut notes: Vec<Note>,
    context: &Context,
) -> Result<Dimension> {
    let ImageOptions { q, boundary, threshold, foreground, weighted, .. } = *options;
    let tones @ Tones { low, high, finite } = if is_mask {
        Tones { low: 0.0, high: 1.0, finite: true }
    } else {
        layers.tones(context)?
    };
    let threshold = threshold.or(is_mask.then_some(0.0));
    ensure_input!(
        finite,
        "the image holds NaN or infinity; replace them with the background's value"
    );
    ensure_option!(!threshold.is_some_and(f64::is_nan), "threshold", "must be a number, not NaN");
    let split = (threshold.is_none() && low < high).then(|| Split::find(layers, tones, context));
    let split = split.transpose()?;
    let is_shaded = split.as_ref().is_some_and(|split| split.clarity < CLEAR_SPLIT);
    let weighted = weighted.unwrap_or(is_shaded && q != 0.0 && !boundary && low >= 0.0);
    let is_dark = foreground == Foreground::Dark;
    ensure_input!(
        !weighted || is_dark || low >= 0.0,
        "grey levels are taken as masses, but the least is {low}; subtract the background first"
    );
    let level = match (threshold, &split) {
        (Some(level), _) => level,
        _ if weighted => {
            if is_dark {
                high.next_down()
            } else {
                0.0
            }
        }
        (_, Some(split)) => split.level,
        // One tone is a shape only if it is a mask's 1.
        _ => {
            if high == 1.0 && !is_dark {
                0.0
            } else {
                return Err(blank(tones, high));
            }
        }
    };
    let mut light = if level < low {
        layers.above(high, context)?.inverted(context)?
    } else {
        layers.above(level, context)?
    };
    let is_open =
        foreground == Foreground::Auto && !weighted && !is_mask && (low..high).contains(&level);
    if !weighted && let Some(inside) = inside_frame(&light, (!is_open).then_some(is_dark), context)?
    {
        let message = "Left out a frame round the picture, and what lies outside it.";
        notes.push(Note::new(NoteCode::Frame, message));
        light = inside;
    }
    let is_dark = if is_open { shape_is_dark(&light, context)? } else { is_dark };
    let shape = if is_dark { light.inverted(context)? } else { light };
    let shape = shape.cropped(context)?.ok_or_else(|| blank(tones, level))?;

    let is_plain_mask = split.as_ref().is_none_or(|split| split.has_two_tones && low == 0.0);
    if weighted {
        let message =
            "Took the grey levels as masses; pass weighted=False to threshold them instead.";
        notes.push(Note::new(NoteCode::Weighted, message));
    } else if !is_plain_mask || (is_dark && foreground == Foreground::Auto) {
        let side = if is_dark { "at or below" } else { "above" };
        let message = format!(
            "Took the pixels {side} {level:?} as the shape; set threshold or foreground to choose others."
        );
        notes.push(Note::new(NoteCode::Thresholded, message));
    }
    let weigh = |[layer, row, first]: [usize; 3], out: &mut [f64]| {
        let unit = high.abs().max(low.abs());
        with_view!(&layers.0[layer], view => {
            for (mass, pixel) in out.iter_mut().zip(view.slice(s![row, first..])) {
                *mass = if is_dark { high / unit - pixel.as_f64() / unit } else { pixel.as_f64() / unit };
            }
        });
    };
    let method = if q == 0.0 { "box_counting" } else { "renyi" };
    let mass = if weighted { Mass::Weights(&weigh) } else { Mass::Count };
    let Measured { curve, fit, n_pixels, doubt } =
        Measured::of(shape, options, mass, &mut notes, context)?;
    let reading = curve.read(fit);
    let mut result =
        Dimension::from_reading(method, n_pixels, notes, reading, curve.scales, curve.values);
    doubt.into_iter().for_each(|reason| result.doubt(reason));
    if !weighted && split.is_some_and(|split| split.clarity < POOR_SPLIT) {
        let message = "The grey levels do not fall into a shape and a background, so the threshold decides the answer; set it yourself, or pass q=2 to weigh the pixels.";
        result.doubt(Note::new(NoteCode::NoClearThreshold, message));
    }
    Ok(result)
}

fn blank(Tones { low, high, .. }: Tones, level: f64) -> Error {
    Error::InvalidInput(if low == high {
        format!(
            "the image is blank: every pixel is {low:?}; for a filled shape, pass a mask of True"
        )
    } else {
        format!(
            "the image is blank at a threshold of {level:?}; pass one that shows a shape, or a threshold within its range"
        )
    })
}
