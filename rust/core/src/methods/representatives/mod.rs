//! Real rows that stand for the rest.
//!
//! Without a size they are the cores of [`clusters`], based on Okun and Priisalu's unsupervised data
//! reduction (2007). With one they are a [`subset`] that serves an [`Objective`], on which a
//! [`split`] is built too. The [`model`] places new rows, and [`traits`] say what sets each group apart.

mod clusters;
mod model;
mod options;
mod sampled;
mod select;
mod split;
mod subset;
mod traits;

pub use model::{ClusterAssignments, RepresentativeModel};
pub use options::{Affinity, Objective, RepresentativeOptions, SubsetSize};
pub use select::{Representatives, select_representatives};
pub use split::{RowSplit, SplitOptions, split_rows};
pub(crate) use traits::traits_of;
pub use traits::{
    GroupTraits, TargetSummary, Trait, TraitTarget, TraitValue, Traits, group_traits,
};
