//! How clustered points are in space.

mod clip;
mod envelope;
mod functional;
mod index;
mod pattern;
mod window;

pub(crate) use clip::clip_chunk;
pub use envelope::{EnvelopeOptions, Verdict};
pub use functional::{FunctionalMorisita, FunctionalOptions, functional_morisita};
pub use index::{MorisitaIndex, morisita_index};
pub use pattern::SpatialOptions;
pub use window::Window;
