//! Calls one public function on a table and options made from the fuzzer's bytes. A panic, an
//! overflow, a hang or a NaN without a note is a fault.
//!
//! ```sh
//! cargo fuzz run --fuzz-dir rust/fuzz --sanitizer none calls -- -max_total_time=600 -timeout=20
//! ```

#![no_main]

mod dimensions;
mod draw;
mod embeddings;
mod others;
mod summary;

use datapith::ndarray::{ArrayView2, s};
use datapith::{Context, Table};

use crate::draw::Draw;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let draw = &mut Draw(bytes.iter());
    let function = draw.byte() % (dimensions::COUNT + others::COUNT);
    let rows = draw.byte() * draw.pick(&[1, 1, 1, 3]);
    let columns = draw.pick(&[2, 1, 3, 4, 5, 9, 17, 40, 0, rows.min(255)]);
    let x = draw.matrix(rows, columns);
    let x = if draw.flag() { x.t().as_standard_layout().into_owned().reversed_axes() } else { x };
    match draw.byte() % 5 {
        0 | 1 => call(function, x.view(), draw),
        2 => call(function, x.mapv(|cell| cell as f32).view(), draw),
        3 => call(function, x.mapv(|cell| (cell * 255.0) as u8).view(), draw),
        _ => call(function, x.mapv(|cell| (cell * 1e3) as i64).view(), draw),
    }
});

fn call<'a, T>(function: usize, x: ArrayView2<'a, T>, draw: &mut Draw)
where
    Table<'a>: From<ArrayView2<'a, T>>,
{
    let x = if draw.flag() { x.slice_move(s![..;-1, ..;-1]) } else { x };
    let context = Context::sequential();
    let (kinds, fields) = (draw.kinds(x.ncols()), draw.fields(x.ncols()));
    let table = Table::from(x);
    let table = if draw.flag() { table.with_kinds(&kinds).with_fields(&fields) } else { table };
    // An error is a fine answer.
    let _ = match function.checked_sub(dimensions::COUNT) {
        None => dimensions::call(function, x, draw, &context),
        Some(function) => others::call(function, table, draw, &context),
    };
}
