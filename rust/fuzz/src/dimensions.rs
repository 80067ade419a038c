//! The estimators of dimension.

use datapith::ndarray::ArrayView2;
use datapith::*;

use crate::draw::Draw;
use crate::embeddings;

pub const COUNT: usize = 21;

pub fn call<'a, T>(
    function: usize,
    view: ArrayView2<'a, T>,
    draw: &mut Draw,
    context: &Context,
) -> Result<()>
where
    Table<'a>: From<ArrayView2<'a, T>>,
{
    let x = Table::from(view);
    let (scales, nan_policy, random_state) = (draw.scales(), draw.nan_policy(), draw.byte() as u64);
    let distance = draw.distance();
    let result = match function {
        0 => intrinsic_dimension(x, &distance, context)?,
        1 => {
            let (order, bounds) = (draw.count(), draw.maybe(|draw| draw.list(Draw::range)));
            let options = MorisitaOptions {
                order,
                scales,
                bounds,
                random_state,
                nan_policy,
                ..Default::default()
            };
            morisita_dimension(x, &options, context)?
        }
        2 => {
            let options =
                BoxCountingOptions { scales, random_state, nan_policy, ..Default::default() };
            box_counting_dimension(x, &options, context)?
        }
        3 => {
            let options = RenyiOptions {
                q: draw.real(),
                scales,
                random_state,
                nan_policy,
                ..Default::default()
            };
            renyi_dimension(x, &options, context)?
        }
        4 => {
            let radii = draw.maybe(|draw| draw.list(Draw::real));
            correlation_dimension(
                x,
                &CorrelationOptions { radii, distance, ..Default::default() },
                context,
            )?
        }
        5 => {
            let n_neighbors = (draw.count(), draw.count());
            let averaging = draw.named(&["mean", "inverse"]);
            let options =
                LevinaBickelOptions { n_neighbors, averaging, distance, ..Default::default() };
            levina_bickel_dimension(x, &options, context)?
        }
        6 => two_nn_dimension(
            x,
            &TwoNnOptions { discard_fraction: draw.real(), distance, ..Default::default() },
            context,
        )?,
        7 => {
            let (n_neighbors, threshold) = (draw.maybe(Draw::count), draw.real());
            pca_dimension(
                x,
                &PcaOptions { n_neighbors, threshold, distance, ..Default::default() },
                context,
            )?
        }
        8 => {
            let embedding_dimensions = draw.maybe(|draw| draw.list(Draw::count));
            let (lag, theiler) = (draw.maybe(Draw::count), draw.maybe(Draw::count));
            let options = SeriesOptions {
                times: None,
                embedding_dimensions,
                lag,
                theiler,
                random_state,
                nan_policy,
                ..Default::default()
            };
            series_dimension(x, &options, context)?.estimate
        }
        9 => {
            let options = ImageOptions {
                q: draw.real(),
                boundary: draw.flag(),
                threshold: draw.maybe(Draw::real),
                foreground: draw.named(&["auto", "light", "dark"]),
                weighted: draw.maybe(Draw::flag),
                ..Default::default()
            };
            image_dimension(&Image::new(view)?, &options, context)?
        }
        10 => {
            let bounds = vec![draw.range(); x.shape().1];
            let mut stream = MorisitaStream::new(&bounds, &scales.unwrap_or(vec![2, 3, 5]))?;
            stream.add(x, context)?;
            let other = draw.matrix(3, x.shape().1);
            if stream.remove(&other, context).is_ok() {
                stream.add(&other, context)?;
            }
            let result = stream.result();
            stream.remove(x, context).expect("rows that were added can be removed");
            assert_eq!(stream.n_samples(), 0);
            result
        }
        11 => {
            let q = draw.list(Draw::real);
            let options =
                SpectrumOptions { q, scales, random_state, nan_policy, ..Default::default() };
            let result = renyi_spectrum(x, &options, context)?;
            return explained(&result.dimensions, &result.notes);
        }
        12 => {
            let result = dimension_profile(x, &distance, context)?;
            return explained(&result.dimensions, &result.notes);
        }
        13 => {
            let mut options = SpanningTreeOptions::default();
            (options.alpha, options.distance) = (draw.real(), distance);
            spanning_tree_dimension(x, &options, context)?
        }
        14 => participation_ratio(x, &distance, context)?,
        15 => return embeddings::compare(x, distance, draw, context),
        16 => return embeddings::at_queries(x, distance, draw, context),
        17 => return embeddings::from_lists(x, distance, draw, context),
        18 => return embeddings::sparse(x.shape(), distance, draw, context),
        19 => embeddings::published(x, distance, draw, context)?,
        _ => {
            let (n_neighbors, method) = (draw.count(), draw.named(&["levina_bickel", "pca"]));
            let result = local_dimension(
                x,
                &LocalOptions { n_neighbors, method, distance, ..Default::default() },
                context,
            )?;
            return explained(&result.dimensions, &result.notes);
        }
    };
    assert!(result.dimension.is_finite() || !result.reliable, "{result:?}");
    assert!(result.reliable || !result.notes.is_empty(), "{result:?}");
    Ok(())
}

/// Panics at a NaN that comes without a note.
pub fn explained<'a>(values: impl IntoIterator<Item = &'a f64>, notes: &[Note]) -> Result<()> {
    assert!(!notes.is_empty() || !values.into_iter().any(|x| x.is_nan()), "NaN without a note");
    Ok(())
}
