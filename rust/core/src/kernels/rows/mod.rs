//! Repeated rows, samples, and what a sample tells about each column.
