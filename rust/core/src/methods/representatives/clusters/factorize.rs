//! The paper's chain on the landmarks: fuzzy c-means, a symmetric and an orthogonal factorisation.

use ndarray::Array2;
use rand::RngExt;

use super::super::options::RepresentativeOptions;
use crate::base::buffer;
use crate::base::random::seeded;
use crate::data::points::Points;
use crate::kernels::centers::WeightedRows;
use crate::kernels::geometry::Space;
use crate::kernels::graph::{Graph, local_factor};
use crate::kernels::linalg::{Effort, Eigen, Operator, leading_eigenpairs};
use crate::kernels::medoids::KMeans;
use crate::kernels::panels::{Frame, Panel};
use crate::kernels::ward::{Groups, ward};
use crate::methods::cluster_count::MOST_COUNTED;
use crate::methods::fuzzy::{Stop, fit_unfused};
use crate::methods::nmf::{fit_orthogonal, fit_symmetric};
use crate::{Context, MembershipOptions, Result, fuzzy_memberships};

const EFFORT: Effort = Effort { spare: 10, tol: 1e-6, max_products: 1500 };

/// `F = W·G`, a column per cluster, where `W ≈ F·Gᵀ` and `GᵀG ≈ I`.
///
/// Eigenvectors and full factors take time with the square of the count. So for more clusters than
/// are ever counted, both give way to forms whose cost does not depend on it.
pub(super) fn factorize(
    (graph, landmarks): (&Graph, &Space),
    (n_clusters, eigen): (usize, Option<Eigen>),
    options: &RepresentativeOptions,
    context: &Context,
) -> Result<Panel<f64>> {
    let stop = options.stop()?;
    if n_clusters > MOST_COUNTED {
        let groups = match graph.parts.count >= n_clusters {
            true => merged_parts(&graph.parts, landmarks, n_clusters, context)?,
            false => diffusion_groups(graph, n_clusters, options.random_state, context)?,
        };
        let start = spread(graph, &spread(graph, &one_hot(&groups)?, context)?, context)?;
        return spread(
            graph,
            &local_factor(graph, &start, (stop.max_iter, stop.tol), context)?,
            context,
        );
    }
    let memberships = if graph.parts.count >= n_clusters {
        one_hot(&merged_parts(&graph.parts, landmarks, n_clusters, context)?)?
    } else {
        let eigen = match eigen {
            Some(eigen) => eigen,
            None => leading_eigenpairs(graph, n_clusters, EFFORT, options.random_state, context)?,
        };
        fuzzy_start(&embedding(&eigen, n_clusters)?, &graph.parts, n_clusters, context)?
    };
    let symmetric = fit_symmetric(graph, memberships, stop, context)?.factor;
    spread(graph, &fit_orthogonal(graph, symmetric, stop, context)?.factor, context)
}

/// `W·values`.
fn spread(graph: &Graph, values: &Panel<f64>, context: &Context) -> Result<Panel<f64>> {
    let mut product = Panel::zeros(graph.size(), values.n_columns())?;
    graph.apply(&mut product, values, context).map(|()| product)
}

/// Ward's groups in a random projection of the diffusion map, which stands in for many eigenvectors
/// (after Tremblay and others, 2016). Random signs are spread by `W` until their mean square, which
/// estimates the trace of `W²ᵗ`, says that hardly more than `count` directions are left.
fn diffusion_groups(
    graph: &Graph,
    count: usize,
    random_state: u64,
    context: &Context,
) -> Result<Groups> {
    const PROBES: usize = 64;
    const MOST_STEPS: usize = 64;
    let mut random = seeded(random_state, 0);
    let mut probes =
        Panel::from_fn(graph.size(), PROBES, |_, _| if random.random() { 1.0 } else { -1.0 })?;
    for _ in 0..MOST_STEPS {
        probes = spread(graph, &probes, context)?;
        if probes.inner_product(&probes) <= (PROBES * count) as f64 {
            break;
        }
    }
    let (embedding, ones) =
        (at_unit_length(probes.to_array()?), buffer::filled(1.0, graph.size())?);
    let mut found =
        KMeans::from_ward(embedding.view(), (&ones, &graph.parts.labels), (0, count), context)?;
    found.refine(Some(&graph.parts.labels), 10, context)?;
    Ok(found.cells)
}

fn one_hot(groups: &Groups) -> Result<Panel<f64>> {
    Panel::from_fn(groups.labels.len(), groups.count, |i, c| f64::from(groups.labels[i] == c))
}

/// The graph says nothing about how its separate parts relate, so their means decide.
fn merged_parts(
    parts: &Groups,
    landmarks: &Space,
    count: usize,
    context: &Context,
) -> Result<Groups> {
    if parts.count == count {
        return Ok(parts.clone());
    }
    let (points, ones) = (landmarks.to_array(context)?, buffer::filled(1.0, landmarks.n_rows())?);
    let (means, sizes) = parts.means(points.view(), &ones, context)?;
    let merged = ward(means.view(), &sizes, &buffer::zeros(parts.count)?, count, context)?;
    Ok(Groups { labels: buffer::collect(parts.labels.iter().map(|&p| merged.labels[p]))?, count })
}

/// The rows of the leading eigenvectors, at unit length.
fn embedding(eigen: &Eigen, count: usize) -> Result<Array2<f64>> {
    let kept = eigen.values[..count].iter().filter(|&&value| value > 1e-10).count();
    let mut embedding = buffer::matrix(eigen.vectors.ncols(), kept)?;
    embedding.assign(&eigen.vectors.slice(ndarray::s![..kept, ..]).t());
    Ok(at_unit_length(embedding))
}

fn at_unit_length(mut embedding: Array2<f64>) -> Array2<f64> {
    for mut row in embedding.rows_mut() {
        let length: f64 = row.dot(&row);
        row /= length.sqrt().max(f64::MIN_POSITIVE);
    }
    embedding
}

/// Fuzzy c-means from Ward's partition, or that partition itself if the centres would fuse.
fn fuzzy_start(
    embedding: &Array2<f64>,
    parts: &Groups,
    count: usize,
    context: &Context,
) -> Result<Panel<f64>> {
    const STOP: Stop = Stop { max_iter: 100, tol: 1e-5 };
    let ones = buffer::filled(1.0, embedding.nrows())?;
    let crisp = ward(embedding.view(), &ones, &parts.labels, count, context)?;
    let (centers, _) = crisp.means(embedding.view(), &ones, context)?;
    let rows = WeightedRows::<f64>::new(Points::new(embedding), Frame::default(), None);
    let Some(fit) = fit_unfused(&rows, centers.view(), STOP, context)? else {
        return one_hot(&crisp);
    };
    let options = MembershipOptions { fuzziness: fit.fuzziness, ..MembershipOptions::default() };
    let found = fuzzy_memberships(embedding, fit.centers.view(), &options, context)?;
    Panel::from_view(found.memberships.to_f64().view())
}
