//! Times one function through the Rust interface, for `python -m benches.sweep`.
//!
//! Arguments: the function, the table's rows, columns, type and order, and a count. Standard input
//! holds the table's bytes, and then any further `f64` that the call takes. It prints the best time.

use std::hint::black_box;
use std::io::Read;
use std::time::{Duration, Instant};

use datapith::ndarray::{Array2, ArrayView2, ShapeBuilder, s};
use datapith::*;

type Outcome<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const ENOUGH: Duration = Duration::from_millis(50);

/// `count` is the number of neighbours, components, rows or steps, and `more` a list of scales, radii or
/// orders, or a start.
fn call<T>(function: &str, values: ArrayView2<T>, count: usize, more: &[f64]) -> Outcome<()>
where
    for<'a> Table<'a>: From<ArrayView2<'a, T>>,
{
    let (x, context) = (Table::from(values.view()), &Context::new());
    let scales = || Some(more.iter().map(|&scale| scale as u64).collect());
    let start = |rows| Array2::from_shape_vec((rows, more.len() / rows), more.to_vec()).ok();
    macro_rules! run {
        ($function:ident($($argument:expr),*) $(, $options:ident { $($field:tt)* })?) => {
            drop(black_box($function($($argument,)* &run!(@ $($options { $($field)* })?), context)?))
        };
        (@) => { Default::default() };
        (@ $options:ident { $($field:tt)* }) => { $options { $($field)*, ..Default::default() } };
    }
    match function {
        "intrinsic_dimension" => run!(intrinsic_dimension(x)),
        "two_nn_dimension" => run!(two_nn_dimension(x)),
        "levina_bickel_dimension" => run!(levina_bickel_dimension(x)),
        "correlation_dimension" => run!(correlation_dimension(x)),
        "pca_dimension" => run!(pca_dimension(x)),
        "local_dimension" => run!(local_dimension(x)),
        "dimension_profile" => run!(dimension_profile(x)),
        "morisita_dimension" => run!(morisita_dimension(x)),
        "morisita_dimension(scales)" => {
            run!(morisita_dimension(x), MorisitaOptions { scales: scales() });
        }
        "box_counting_dimension" => run!(box_counting_dimension(x)),
        "renyi_dimension" => run!(renyi_dimension(x)),
        "renyi_spectrum" => run!(renyi_spectrum(x), SpectrumOptions { q: more.to_vec() }),
        "image_dimension" => run!(image_dimension(&Image::new(values.view())?.into_mask())),
        "series_dimension" => run!(
            series_dimension(x),
            SeriesOptions { embedding_dimensions: Some(vec![count]), lag: Some(1) }
        ),
        "nearest_neighbors" => run!(nearest_neighbors(x), NeighborOptions { n_neighbors: count }),
        "pair_counts" => run!(pair_counts(x), PairCountOptions { radii: more.to_vec() }),
        "select_features" => run!(select_features(x, None)),
        "select_representatives" => {
            run!(select_representatives(x), RepresentativeOptions { n_clusters: Some(count) });
        }
        "select_representatives(size)" => run!(
            select_representatives(x),
            RepresentativeOptions {
                size: Some(SubsetSize::Rows(count)),
                standardize: Standardize::Never
            }
        ),
        "fuzzy_cmeans" => {
            let n_clusters = more.len() / values.ncols();
            let (init, fuzziness) = (start(n_clusters), Some(2.0));
            run!(
                fuzzy_cmeans(x, n_clusters),
                FuzzyOptions { init, fuzziness, max_iter: count, tol: 0.0 }
            );
        }
        "nmf" => run!(nmf(x, count)),
        "symmetric_nmf" | "orthogonal_nmf" => {
            let (init, rank) = (start(values.nrows()), more.len() / values.nrows());
            let options = SimilarityOptions {
                init,
                max_iter: count,
                tol: 0.0,
                random_state: 0,
                ..Default::default()
            };
            let factor = if function == "symmetric_nmf" { symmetric_nmf } else { orthogonal_nmf };
            black_box(factor(x, rank, &options, context)?);
        }
        "morisita_index" => {
            let envelope = EnvelopeOptions { n_simulations: Some(count), ..Default::default() };
            run!(morisita_index(x), SpatialOptions { scales: scales(), envelope });
        }
        "functional_morisita" => {
            let (marks, rest) = more.split_at(values.nrows());
            let (thresholds, scales) = rest.split_at(4);
            let envelope = EnvelopeOptions { n_simulations: Some(count), ..Default::default() };
            let scales = Some(scales.iter().map(|&scale| scale as u64).collect());
            let spatial = SpatialOptions { scales, envelope, ..Default::default() };
            let options = FunctionalOptions {
                thresholds: Some(thresholds.to_vec()),
                spatial,
                ..Default::default()
            };
            black_box(functional_morisita(x, marks, &options, context)?);
        }
        "MorisitaStream" => {
            let (bounds, scales) = more.split_at(2 * values.ncols());
            let bounds: Vec<_> = bounds.chunks(2).map(|ends| (ends[0], ends[1])).collect();
            let scales: Vec<_> = scales.iter().map(|&scale| scale as u64).collect();
            let (mut stream, rows) = (MorisitaStream::new(&bounds, &scales)?, values.nrows());
            for i in 0..count {
                stream
                    .add(values.slice(s![rows * i / count..rows * (i + 1) / count, ..]), context)?;
                black_box(stream.dimension());
            }
        }
        _ => Err(format!("no function is called {function}"))?,
    }
    Ok(())
}

fn best_time<T: bytemuck::Pod>(arguments: &[String], input: &[u8]) -> Outcome<Duration>
where
    for<'a> Table<'a>: From<ArrayView2<'a, T>>,
{
    let [function, rows, columns, _, order, count] = arguments else { Err("six arguments")? };
    let shape: (usize, usize) = (rows.parse()?, columns.parse()?);
    let (table, more) = input.split_at(shape.0 * shape.1 * size_of::<T>());
    let values =
        Array2::from_shape_vec(shape.set_f(order == "F"), bytemuck::pod_collect_to_vec(table))?;
    let more: Vec<f64> = bytemuck::pod_collect_to_vec(more);
    let mut times = Vec::new();
    while times.len() < 2 || times[1..].iter().sum::<Duration>() < ENOUGH {
        let start = Instant::now();
        call::<T>(function, values.view(), count.parse()?, &more)?;
        times.push(start.elapsed());
    }
    Ok(times.into_iter().min().unwrap_or_default())
}

fn main() -> Outcome<()> {
    let (arguments, mut input): (Vec<String>, _) = (std::env::args().skip(1).collect(), Vec::new());
    let best_time = match arguments.get(3).map(String::as_str) {
        Some("float64") => best_time::<f64>,
        Some("float32") => best_time::<f32>,
        Some("int64") => best_time::<i64>,
        Some("int32") => best_time::<i32>,
        Some("bool") => best_time::<u8>,
        _ => Err("run this through python -m benches.sweep")?,
    };
    std::io::stdin().read_to_end(&mut input)?;
    println!("{}", best_time(&arguments, &input)?.as_secs_f64());
    Ok(())
}
