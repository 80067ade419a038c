//! Pictures and volumes, counted on their pixels. A picture is a volume of one layer.

mod bits;
mod boxes;
mod cells;
mod components;
mod layers;
mod nested;

pub(crate) use bits::Bits;
pub(crate) use cells::{CellMasses, Mass};
pub(crate) use components::{Components, Connectivity, Run};
pub(crate) use layers::{Layers, Tones};
