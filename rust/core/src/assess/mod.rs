//! From evidence to an estimate, an interval and a verdict.

pub(crate) mod cross_check;
pub(crate) mod neighbors;
pub(crate) mod scaling;
