//! Chunked tables: Python schedules the passes that the core asks for, and calls back for each chunk.

use datapith::chunks::{self, Chunk, Chunked, Job, Merging, Scheduler};
use datapith::{Context, Error};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyDict};

use crate::arrays::Matrix;
use crate::errors;
use crate::fields::Object;
use crate::runtime::run;

/// A chunk is worth handing over the GIL for: the scheduler has other threads that need it.
const CHUNK_WORK: usize = usize::MAX;

/// The Python package's `Chunks`.
struct Chunks(Py<PyAny>);

impl Scheduler for Chunks {
    /// `Chunks.run` keeps what it raises, and raises it again once the call has ended.
    fn run(&self, job: &Job, _: &Context) -> datapith::Result<Vec<Vec<u8>>> {
        let (merging, shards) = match job.merging {
            Merging::Collect => ("collect", 1),
            Merging::Tree => ("tree", 1),
            Merging::Shuffle(shards) => ("shuffle", shards),
        };
        let parts = Python::attach(|py| {
            let job =
                (bytes(py, &job.request)?, job.chunks.clone(), merging, shards, job.keeps_state);
            self.0.call_method1(py, "run", job)?.extract(py)
        });
        parts.map_err(|_: PyErr| Error::Cancelled)
    }
}

pub fn open(chunks: &Object<'_>) -> PyResult<Chunked<'static>> {
    let (surveys, side) =
        (chunks.getattr("surveys")?.extract()?, chunks.getattr("side")?.extract()?);
    Chunked::new(Chunks(chunks.clone().unbind()), surveys, side).map_err(errors::to_python)
}

/// `PyBytes::new` would panic for want of memory.
fn bytes<'py>(py: Python<'py>, content: &[u8]) -> PyResult<Bound<'py, PyBytes>> {
    PyBytes::new_with(py, content.len(), |out| {
        out.copy_from_slice(content);
        Ok(())
    })
}

fn chunk<'a>(x: &'a Matrix, side: &'a Option<PyReadonlyArray1<f64>>) -> PyResult<Chunk<'a>> {
    let side = side.as_ref().map(|side| side.as_slice()).transpose()?;
    Ok(Chunk { table: x.table()?, side, index: 0, first_row: 0, state: Vec::new() })
}

#[pyfunction]
#[pyo3(signature = (x, side, **keywords))]
fn survey_chunk<'py>(
    py: Python<'py>,
    x: Matrix<'py>,
    side: Option<PyReadonlyArray1<'py, f64>>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyBytes>> {
    let chunk = chunk(&x, &side)?;
    bytes(py, &run(py, keywords, CHUNK_WORK, |context| chunk.survey(context))?)
}

/// The chunk's parts, and its new state.
#[pyfunction]
#[pyo3(signature = (request, x, side, place, state, **keywords))]
fn map_chunk<'py>(
    py: Python<'py>,
    request: &[u8],
    x: Matrix<'py>,
    side: Option<PyReadonlyArray1<'py, f64>>,
    place: (usize, usize),
    state: Vec<u8>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<(Vec<Bound<'py, PyBytes>>, Bound<'py, PyBytes>)> {
    let mut chunk = Chunk { index: place.0, first_row: place.1, state, ..chunk(&x, &side)? };
    let parts =
        run(py, keywords, CHUNK_WORK, |context| chunks::map_chunk(request, &mut chunk, context))?;
    let parts = parts.into_iter().map(|part| bytes(py, &part)).collect::<PyResult<_>>()?;
    Ok((parts, bytes(py, &chunk.state)?))
}

#[pyfunction]
fn merge_parts<'py>(
    py: Python<'py>,
    request: &[u8],
    parts: Vec<PyBackedBytes>,
) -> PyResult<Bound<'py, PyBytes>> {
    let parts: Vec<&[u8]> = parts.iter().map(|part| &**part).collect();
    bytes(py, &py.detach(|| chunks::merge_parts(request, &parts)).map_err(errors::to_python)?)
}

functions!(survey_chunk, map_chunk, merge_parts);
