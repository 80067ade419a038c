//! The caller's array as grey layers.

use ndarray::{Array2, ArrayView, ArrayView2, Axis, Dimension};

use crate::base::buffer;
use crate::base::error::ensure_input;
use crate::data::points::Points;
use crate::data::table::Values;
use crate::kernels::raster::{Layers, Tones};
use crate::{Context, Result, Table};

/// An axis this short holds colours, since a volume so thin has no dimension of its own.
const MOST_CHANNELS: usize = 4;
const MAX_SIDE: usize = 1 << 22;

/// A picture or a volume, in any of the number types of a [`Table`]. Nothing is copied.
#[derive(Debug, Clone)]
pub struct Image<'a> {
    pub(super) layers: Vec<Values<'a>>,
    /// Whether the layers are the channels of one picture.
    pub(super) is_colour: bool,
    pub(super) is_mask: bool,
}

impl<'a> Image<'a> {
    /// Takes two or three axes. Of three, a first or last one of length 2 to 4 holds the channels
    /// of a picture: grey and alpha, RGB or RGBA.
    pub fn new<T, D: Dimension>(pixels: ArrayView<'a, T, D>) -> Result<Self>
    where
        Table<'a>: From<ArrayView2<'a, T>>,
    {
        let shape = pixels.shape().to_vec();
        let mut pixels = pixels.into_dyn().squeeze();
        ensure_input!(
            shape.len() >= 2 && pixels.ndim() <= 3 && !pixels.is_empty(),
            "the image has shape {shape:?}; pass a picture with two axes or a volume with three, none of them empty"
        );
        ensure_input!(
            shape.iter().all(|&side| side <= MAX_SIDE),
            "the image has shape {shape:?} and the limit is {MAX_SIDE} pixels a side; for a table of points use box_counting_dimension"
        );
        let channels = [2, 0]
            .into_iter()
            .find(|&axis| pixels.ndim() == 3 && pixels.shape()[axis] <= MOST_CHANNELS);
        while pixels.ndim() < 3 {
            pixels = pixels.insert_axis(Axis(0));
        }
        // The order of the axes does not change a dimension, so they are read as they lie in memory.
        let mut order = vec![0, 1, 2];
        order.sort_by_key(|&axis| {
            let step = pixels.strides()[axis].unsigned_abs();
            (Some(axis) != channels, pixels.shape()[axis] > 1, std::cmp::Reverse(step))
        });
        let pixels = pixels.permuted_axes(order);
        let layer = |i: usize| {
            let layer = pixels.clone().index_axis_move(Axis(0), i);
            Values::of(layer.into_dimensionality::<ndarray::Ix2>().expect("two axes are left"))
        };
        let layers = buffer::collect((0..pixels.shape()[0]).map(layer))?;
        Ok(Self { layers, is_colour: channels.is_some(), is_mask: false })
    }

    /// Says that the pixels are 1 in the shape and 0 elsewhere, which saves looking for a threshold.
    pub fn into_mask(self) -> Self {
        Self { is_mask: true, ..self }
    }

    /// The number of values.
    pub fn size(&self) -> usize {
        let (rows, columns) = self.layers[0].shape();
        self.layers.len().saturating_mul(rows).saturating_mul(columns)
    }

    /// The mean of the colour channels. What is transparent shows white, or black if all else is light.
    pub(super) fn grey(&self, context: &Context) -> Result<Array2<f64>> {
        let (colours, alpha) = self.layers.split_at(if self.layers.len() < 3 { 1 } else { 3 });
        let (rows, columns) = colours[0].shape();
        let (mut grey, mut line) = (buffer::matrix(rows, columns)?, buffer::zeros::<f64>(columns)?);
        for (row, mut sums) in grey.outer_iter_mut().enumerate() {
            context.check()?;
            for &colour in colours {
                Points::new(colour).read_row(row, &mut line);
                sums.iter_mut().zip(&line).for_each(|(sum, x)| *sum += x / colours.len() as f64);
            }
        }
        let Some(&alpha) = alpha.first() else { return Ok(grey) };
        let Tones { low, high: opaque, .. } = Layers(vec![alpha]).tones(context)?;
        if low < opaque {
            let alpha = Points::new(alpha).to_array::<f64>(context)?;
            let is_light = |(&tone, &alpha): (&f64, &f64)| alpha == 0.0 || tone > opaque / 2.0;
            let behind = if grey.iter().zip(&alpha).all(is_light) { 0.0 } else { opaque };
            grey.zip_mut_with(&alpha, |tone, alpha| {
                *tone = behind + (*tone - behind) * alpha / opaque
            });
        }
        Ok(grey)
    }
}
