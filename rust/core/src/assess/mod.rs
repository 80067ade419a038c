//! From evidence to an estimate, an interval and a verdict.

pub(crate) mod scaling;
