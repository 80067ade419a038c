//! Embeds datapith in an application: its own thread pool, progress, a deadline, and a sliding window
//! that is watched for a change of dimension.
//!
//! Run it with `cargo run --release --example watch`.

use std::error::Error;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use datapith::ndarray::{Array2, s};
use datapith::{Context, MorisitaOptions, MorisitaStream, Progress, morisita_dimension};
use rand::{RngExt, SeedableRng};

const ROWS: usize = 200_000;
const FAULT: usize = 120_000;
const WINDOW: usize = 10_000;
const STEP: usize = 100;

/// Three sensors, of which the third follows the other two until it comes loose at `FAULT`.
fn readings() -> Array2<f64> {
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(0);
    let mut readings = Array2::from_shape_simple_fn((ROWS, 3), || random.random());
    for mut row in readings.slice_mut(s![..FAULT, ..]).rows_mut() {
        row[2] = (row[0] + row[1]) / 2.0;
    }
    readings
}

/// The dimension of the healthy history, or `Cancelled` if that takes longer than `patience`.
fn baseline(readings: &Array2<f64>, patience: Duration) -> datapith::Result<f64> {
    let (start, stop, shown) = (Instant::now(), AtomicBool::new(false), AtomicUsize::new(0));
    let report = |progress: Progress| {
        stop.fetch_or(start.elapsed() >= patience, Relaxed);
        let quarters = 4 * progress.done / progress.total.max(1);
        if quarters > shown.fetch_max(quarters, Relaxed) {
            println!("{}: {}%", progress.stage, 25 * quarters);
        }
    };
    let context = Context::new().with_cancel(&stop).with_progress(&report);
    let history = readings.slice(s![..FAULT, ..]);
    Ok(morisita_dimension(history, &MorisitaOptions::default(), &context)?.dimension)
}

/// The first row at which the window's dimension has left `expected`.
fn watch(readings: &Array2<f64>, expected: f64) -> datapith::Result<Option<usize>> {
    let mut stream = MorisitaStream::new(&[(0.0, 1.0); 3], &[8, 10, 12, 14, 16, 20, 24, 28])?;
    let context = Context::sequential();
    stream.add(readings.slice(s![..WINDOW, ..]), &context)?;
    for end in (WINDOW + STEP..=ROWS).step_by(STEP) {
        stream.add(readings.slice(s![end - STEP..end, ..]), &context)?;
        stream.remove(readings.slice(s![end - WINDOW - STEP..end - WINDOW, ..]), &context)?;
        if (stream.dimension() - expected).abs() > 0.15 {
            return Ok(Some(end));
        }
    }
    Ok(None)
}

fn main() -> Result<(), Box<dyn Error>> {
    let readings = readings();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build()?;
    if let Err(error) = pool.install(|| baseline(&readings, Duration::ZERO)) {
        println!("with no time allowed: {error}");
    }
    let expected = pool.install(|| baseline(&readings, Duration::from_secs(60)))?;
    let changed =
        watch(&readings, expected)?.filter(|&row| row > FAULT).ok_or("missed the fault")?;
    println!("the dimension left {expected:.2} at row {changed}; the fault began at row {FAULT}");
    Ok(())
}

#[test]
fn the_fault_is_found() {
    main().unwrap();
}
