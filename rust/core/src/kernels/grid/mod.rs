//! Exact counting of rows in the cells of a grid.
//!
//! A [`Frame`] maps values to [0, 1), and a row's cell numbers are the digits of its key. Keys go to
//! dense counters if the grid is small, or else to a hash table. Where one key cannot hold all the
//! columns, a partition takes them a few at a time. [`Ladders`] count many shifted grids
//! on a sample.

mod chunked;
mod count;
mod dense;
mod frame;
mod hashed;
mod keys;
mod live;
mod occupancy;
mod occupied;
mod partition;
mod rounding;
mod shifted;
mod slot;
mod table;

pub(crate) use chunked::{Grids, ListCells};
pub(crate) use count::{Chain, checked_scales, count_cells};
pub(crate) use frame::{Axis, Frame};
pub(crate) use live::LiveCounts;
pub(crate) use occupancy::Occupancy;
pub(crate) use occupied::{OccupiedCells, ReadPositions, occupied_cells};
pub(crate) use rounding::{Coincidences, has_even_steps, rounding_steps};
pub(crate) use shifted::{FIRST_SCALES, Ladders, MOST_RUNGS, Rung};
