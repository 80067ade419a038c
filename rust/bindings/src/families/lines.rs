//! Reads lines of plainly spelled numbers straight into an array.
//!
//! It declines any line that needs thought. Python then reads the file cell by cell.

use fearless_simd::{Level, Simd, dispatch};
use memchr::{memchr, memchr_iter, memchr3};
use ndarray::{ArrayViewMut2, Axis};
use numpy::prelude::*;
use numpy::{PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use rayon::prelude::*;

use crate::decimal;
use crate::runtime::run;

/// The text is shared among threads in blocks of about this size.
const BLOCK_BYTES: usize = 1 << 20;
/// A column holds numbers if it does so on this many lines, or throughout the first block.
const PROBED_LINES: usize = 32;
/// From here on, a float cannot hold every whole number.
const EXACT_WHOLES: f64 = (1u64 << 53) as f64;
const LONGEST_NUMBER: usize = 64;

/// How the cells of a column are spelled. Each allows the ones before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Spelling {
    Whole,
    /// With gaps or exponents, but no decimal mark.
    Unmarked,
    Marked,
    Text,
}

#[derive(Clone, Copy)]
struct Dialect {
    separator: u8,
    decimal: u8,
}

/// What a block of lines holds beside its numbers.
struct Rest {
    spellings: Vec<Spelling>,
    /// The lines with just their cells of text, each followed by the separator.
    text: Vec<u8>,
}

impl Dialect {
    fn ends_field(self, text: &[u8], at: usize) -> bool {
        text.get(at).is_none_or(|&byte| byte == self.separator || byte == b'\n' || byte == b'\r')
    }

    fn unquoted_length(self, text: &[u8]) -> usize {
        memchr3(self.separator, b'\n', b'\r', text).unwrap_or(text.len())
    }

    /// The length of the field that starts `text`, unless it has a stray quote or spans lines.
    fn field_length(self, text: &[u8]) -> Option<usize> {
        if text.first() != Some(&b'"') {
            let length = self.unquoted_length(text);
            return (!text[..length].contains(&b'"')).then_some(length);
        }
        let mut length = 0;
        while text.get(length) == Some(&b'"') {
            length += 2 + memchr3(b'"', b'\n', b'\r', &text[length + 1..])?;
            (text[length - 1] == b'"').then_some(())?;
        }
        self.ends_field(text, length).then_some(length)
    }

    /// The number that starts `text`, NaN for a gap, and the length of its field.
    #[inline(never)]
    fn number(self, text: &[u8]) -> Option<(f64, usize)> {
        let parsed = match self.decimal {
            b'.' => fast_float2::parse_partial(text).ok(),
            _ => with_decimal_comma(&text[..self.unquoted_length(text)]),
        };
        let Some((value, length)) = parsed.filter(|&(_, end)| self.ends_field(text, end)) else {
            let field = &text[..self.unquoted_length(text)];
            // A run of blanks is one separator, and not an empty cell.
            let is_gap =
                matches!(field, b"NA" | b"?") || (field.is_empty() && self.separator != b' ');
            return is_gap.then_some((f64::NAN, field.len()));
        };
        let is_rounded = f64::abs(value) >= EXACT_WHOLES && is_whole(&text[..length]);
        (!is_rounded).then_some((value, length))
    }

    fn spelling(self, number: &[u8]) -> Spelling {
        if is_whole(number) {
            Spelling::Whole
        } else if number.contains(&self.decimal) {
            Spelling::Marked
        } else {
            Spelling::Unmarked
        }
    }

    /// The text after what must follow a field: the separator, or else the end of the line.
    #[inline]
    fn after(self, text: &[u8], is_last: bool) -> Option<&[u8]> {
        match text {
            [first, rest @ ..] if !is_last => (*first == self.separator).then_some(rest),
            [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] => Some(rest),
            [] if is_last => Some(text),
            _ => None,
        }
    }

    /// Marks the columns that have text on the first lines.
    fn probe(self, mut text: &[u8], width: usize) -> Option<Vec<Spelling>> {
        let mut spellings = vec![Spelling::Whole; width];
        for _ in 0..PROBED_LINES {
            for (j, spelling) in spellings.iter_mut().enumerate() {
                if self.number(text).is_none() {
                    *spelling = Spelling::Text;
                }
                text = self.after(&text[self.field_length(text)?..], j + 1 == width)?;
            }
            if text.is_empty() {
                break;
            }
        }
        Some(spellings)
    }

    /// Fills a column of `numbers` from each line.
    #[inline(always)]
    fn read<S: Simd>(
        self,
        simd: S,
        mut text: &[u8],
        probed: &[Spelling],
        mut numbers: ArrayViewMut2<f64>,
    ) -> Option<Rest> {
        let mut rest = Rest { spellings: probed.to_vec(), text: Vec::new() };
        let has_text = probed.contains(&Spelling::Text);
        for mut row in numbers.columns_mut() {
            let (mut k, mut has_number) = (0, false);
            for (j, spelling) in rest.spellings.iter_mut().enumerate() {
                let length;
                if *spelling == Spelling::Text {
                    length = self.field_length(text)?;
                    rest.text.extend_from_slice(&text[..length]);
                    rest.text.push(self.separator);
                } else {
                    (row[k], length) = match decimal::read(simd, text, self.decimal) {
                        Some((value, end)) if self.ends_field(text, end) => (value, end),
                        _ => self.number(text)?,
                    };
                    has_number |= !row[k].is_nan();
                    k += 1;
                    if *spelling != Spelling::Marked {
                        *spelling = self.spelling(&text[..length]).max(*spelling);
                    }
                }
                text = self.after(&text[length..], j + 1 == probed.len())?;
            }
            // A line without a number may be empty, or a remark.
            has_number.then_some(())?;
            if has_text {
                rest.text.push(b'\n');
            }
        }
        Some(rest)
    }
}

fn is_whole(field: &[u8]) -> bool {
    matches!(field, [b'0'..=b'9' | b'-' | b'+', rest @ ..] if rest.iter().all(u8::is_ascii_digit))
}

fn with_decimal_comma(field: &[u8]) -> Option<(f64, usize)> {
    let mut buffer = [0; LONGEST_NUMBER];
    let spelled = buffer.get_mut(..field.len())?;
    for (to, &byte) in spelled.iter_mut().zip(field) {
        *to = match byte {
            b',' => b'.',
            b'.' => return None,
            _ => byte,
        };
    }
    fast_float2::parse_partial(spelled).ok()
}

/// Runs of whole lines.
fn blocks(mut text: &[u8]) -> Vec<&[u8]> {
    let mut blocks = Vec::new();
    while !text.is_empty() {
        let end = text.get(BLOCK_BYTES..).and_then(|beyond| memchr(b'\n', beyond));
        let (block, rest) = text.split_at(end.map_or(text.len(), |end| BLOCK_BYTES + end + 1));
        blocks.push(block);
        text = rest;
    }
    blocks
}

/// In parallel only inside the call's own pool, so that rayon's global one never starts.
fn map<T: Send, U: Send>(items: Vec<T>, each: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    match rayon::current_thread_index() {
        Some(_) => items.into_par_iter().map(each).collect(),
        None => items.into_iter().map(each).collect(),
    }
}

type Lines<'py> = (Bound<'py, PyArray2<f64>>, Vec<u8>, Bound<'py, PyBytes>);

/// A row of the array for each column of numbers, each column's spelling, and the other cells.
#[pyfunction]
#[pyo3(signature = (text, width, separator, decimal, **keywords))]
fn read_lines<'py>(
    py: Python<'py>,
    text: PyReadonlyArray1<'py, u8>,
    width: usize,
    separator: u8,
    decimal: u8,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Option<Lines<'py>>> {
    let (text, dialect) = (text.as_slice()?, Dialect { separator, decimal });
    let blocks = blocks(text);
    let Some(mut spellings) = blocks.first().and_then(|first| dialect.probe(first, width)) else {
        return Ok(None);
    };
    let count =
        |block: &[u8]| memchr_iter(b'\n', block).count() + usize::from(!block.ends_with(b"\n"));
    // Each run uses up its keywords.
    let again = keywords.map(|keywords| keywords.copy()).transpose()?;
    let lengths = run(py, again.as_ref(), text.len() / 8, |_| Ok(map(blocks.clone(), count)))?;
    let n_rows: usize = lengths.iter().sum();
    let n_numeric = spellings.iter().filter(|&&spelling| spelling != Spelling::Text).count();
    // Each cell takes a byte, so there are short lines if the text is smaller than the table.
    if n_numeric == 0 || n_rows.saturating_mul(width) > text.len() + 1 {
        return Ok(None);
    }
    // NumPy's own function raises MemoryError where the crate's would panic.
    let array = py.import("numpy")?.call_method1("empty", ((n_numeric, n_rows),))?;
    let array = array.cast_into::<PyArray2<f64>>()?;
    let mut numbers = array.try_readwrite()?;
    let (mut below, mut jobs) = (numbers.as_array_mut(), Vec::new());
    for (block, length) in blocks.into_iter().zip(lengths) {
        let rows;
        (rows, below) = below.split_at(Axis(1), length);
        jobs.push((block, rows));
    }
    let rests = run(py, keywords, text.len(), |_| {
        Ok(map(
            jobs,
            |(block, rows)| dispatch!(Level::new(), simd => dialect.read(simd, block, &spellings, rows)),
        ))
    })?;
    let mut others = Vec::new();
    for rest in rests {
        let Some(rest) = rest else { return Ok(None) };
        spellings.iter_mut().zip(rest.spellings).for_each(|(all, own)| *all = own.max(*all));
        others.extend(rest.text);
    }
    let codes = spellings.into_iter().map(|spelling| spelling as u8).collect();
    Ok(Some((array, codes, PyBytes::new(py, &others))))
}

functions!(read_lines);
