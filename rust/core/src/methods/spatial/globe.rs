//! Longitudes and latitudes, on Lambert's cylindrical equal-area map of a sphere.
//!
//! The map is (longitude, sin latitude), so a box of degrees stays a rectangle, and every cell of a
//! grid has the same area on the ground. Windows are drawn, and points clipped, in degrees.

use ndarray::Array2;

use super::Window;
use crate::base::buffer;
use crate::base::error::{ensure_input, ensure_option};
use crate::data::bounds::Bounds;
use crate::data::points::Points;
use crate::{Context, Result};

/// The Earth's mean radius in kilometres.
const RADIUS: f64 = 6371.0088;
const TURN: f64 = 360.0;

/// The latitudes of a bounding box. Positions in it run from 0 in the south to 1 in the north.
#[derive(Debug, Clone, Copy)]
pub(super) struct Band {
    south: f64,
    north: f64,
}

fn sine(degrees: f64) -> f64 {
    libm::sin(degrees.to_radians())
}

impl Band {
    pub fn new(bounds: &Bounds) -> Result<Self> {
        let (south, north) = (bounds.low[1], bounds.high[1]);
        ensure_option!(
            south >= -90.0 && north <= 90.0,
            "window",
            "has latitudes from {south} to {north}; give it in degrees, longitude first"
        );
        Ok(Self { south, north })
    }

    /// The band's edges on the map.
    pub fn heights(self) -> (f64, f64) {
        (sine(self.south), sine(self.north))
    }

    /// A position in degrees as one on the map.
    pub fn onto_map(self, position: f64) -> f64 {
        let (low, high) = self.heights();
        (sine(self.south + position * (self.north - self.south)) - low) / (high - low)
    }

    /// A position on the map as one in degrees.
    pub fn off_map(self, position: f64) -> f64 {
        let (low, high) = self.heights();
        let latitude = libm::asin((low + position * (high - low)).clamp(-1.0, 1.0)).to_degrees();
        (latitude - self.south) / (self.north - self.south)
    }

    /// The sides in kilometres of a box so many `degrees` wide, true along the parallel that halves it.
    pub fn sides(self, degrees: f64) -> [f64; 2] {
        let (low, high) = self.heights();
        let narrowing = (1.0 - low.midpoint(high).powi(2)).sqrt();
        [RADIUS * degrees.to_radians() * narrowing, RADIUS * (high - low) / narrowing]
    }
}

/// A box whose western edge has the greater longitude crosses the antimeridian.
pub(super) fn eastward<'a>(mut window: Window<'a>) -> Window<'a> {
    if let Window::Rectangle(pairs) | Window::Mask { bounds: pairs, .. } = &mut window
        && let [(west, east), _] = &mut pairs[..]
        && east < west
    {
        *east += TURN;
    }
    window
}

/// Longitude, latitude and height on the map, for every row of the points' table. Longitudes are
/// moved by whole turns to lie in the `window`, or without one to span as little as they can.
pub(super) fn chart(
    points: &Points,
    window: Option<&Bounds>,
    context: &Context,
) -> Result<Array2<f64>> {
    let mut chart = buffer::matrix(points.table().shape().0, 3)?;
    for rows in points.blocks() {
        context.check()?;
        for row in rows {
            let (longitude, latitude) = (points.value(row, 0), points.value(row, 1));
            ensure_input!(
                longitude.abs() <= 2.0 * TURN && latitude.abs() <= 90.0,
                "row {} is ({longitude}, {latitude}), which is no longitude and latitude in degrees; put the longitude first, or for a flat map leave out lonlat",
                points.original_row(row)
            );
            let place = [longitude, latitude, sine(latitude)];
            chart.row_mut(points.stored_row(row)).assign(&ndarray::aview1(&place));
        }
    }
    let middle = match window {
        Some(bounds) => bounds.low[0].midpoint(bounds.high[0]),
        None => middle_longitude((0..points.n_rows()).map(|row| points.value(row, 0))),
    };
    let is_far = |longitude: &&mut f64| (**longitude - middle).abs() > TURN / 2.0;
    for longitude in chart.column_mut(0).into_iter().filter(is_far) {
        *longitude -= TURN * ((*longitude - middle) / TURN).round();
    }
    Ok(chart)
}

/// The longitude opposite the widest stretch without points. Their own middle if none is wider
/// than the stretch that their numbers leave out.
fn middle_longitude(longitudes: impl Iterator<Item = f64>) -> f64 {
    let (mut low, mut high, mut is_held) = (f64::MAX, f64::MIN, [false; TURN as usize]);
    for longitude in longitudes {
        (low, high) = (low.min(longitude), high.max(longitude));
        is_held[longitude.rem_euclid(TURN) as usize % is_held.len()] = true;
    }
    let (mut widest, mut middle, mut empty) = (TURN - (high - low), low.midpoint(high), 0.0);
    for degree in 0..2 * is_held.len() {
        empty = if is_held[degree % is_held.len()] { 0.0 } else { empty + 1.0 };
        if empty > widest {
            (widest, middle) = (empty, (degree as f64 + 1.0 - empty / 2.0) % TURN - TURN / 2.0);
        }
    }
    middle
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_of_a_hemisphere_lies_below_thirty_degrees() {
        let band = Band { south: 0.0, north: 90.0 };
        assert!((band.onto_map(1.0 / 3.0) - 0.5).abs() < 1e-12);
        assert!((band.off_map(0.5) - 1.0 / 3.0).abs() < 1e-12);
    }

    #[test]
    fn the_middle_of_fiji_is_the_antimeridian() {
        assert!((middle_longitude([177.5, -177.5].into_iter()).abs() - 180.0).abs() < 1.0);
        assert_eq!(middle_longitude([-10.0, 30.0].into_iter()), 10.0);
    }
}
