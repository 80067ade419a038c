//! Which columns carry a table.
