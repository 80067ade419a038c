//! The estimators that count cells.

use datapith::{
    BoxCountingOptions, MorisitaOptions, RenyiOptions, Spectrum, SpectrumOptions, Table,
};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Matrix, size};
use crate::fields::{Field, Object, field, fields};
use crate::options::options;

field!(Spectrum => |spectrum, py| fields!(
    py, spectrum => q, dimensions, low, high, tau, alpha, f_alpha, scales, reliable, notes, n_samples
));

fn work(table: &Table, scales: &Option<Vec<u64>>) -> usize {
    size(table).saturating_mul(scales.as_ref().map_or(400, Vec::len))
}

function!(
    morisita_dimension,
    MorisitaOptions { order, scales, bounds, random_state, nan_policy },
    |x, options| work(x, &options.scales)
);
function!(
    box_counting_dimension,
    BoxCountingOptions { scales, random_state, nan_policy },
    |x, options| work(x, &options.scales)
);
function!(
    renyi_dimension,
    RenyiOptions { q, scales, random_state, nan_policy },
    |x, options| work(x, &options.scales)
);
function!(renyi_spectrum, SpectrumOptions { q, scales, random_state, nan_policy }, |x, options| {
    work(x, &options.scales).saturating_add(20_000 * options.q.len())
});

functions!(morisita_dimension, box_counting_dimension, renyi_dimension, renyi_spectrum);
