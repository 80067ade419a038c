//! How clustered points are in space.

mod clip;
mod envelope;
mod extent;
mod functional;
mod globe;
mod index;
mod lattice;
mod map;
mod options;
mod pattern;
mod window;

pub(crate) use clip::clip_chunk;
pub use envelope::{EnvelopeOptions, Verdict};
pub use functional::{FunctionalMorisita, FunctionalOptions, functional_morisita};
pub use index::{MorisitaIndex, morisita_index};
pub use map::PointMap;
pub use options::SpatialOptions;
pub use window::Window;
