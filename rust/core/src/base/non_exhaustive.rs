//! Lets a struct of options gain fields.

/// The hidden last field of every struct of options. It makes callers end a literal with
/// `..Default::default()`, which the attribute `#[non_exhaustive]` would forbid.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct NonExhaustive(());
