//! Non-negative matrix factorisations.
