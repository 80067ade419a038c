//! Which rows represent a table.
