//! Nearest neighbours and pair counts as public building blocks.
