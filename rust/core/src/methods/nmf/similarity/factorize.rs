//! The public functions, which start from fuzzy clusters of the similarity's eigenvectors.

use ndarray::Array2;

use super::super::NonNegative;
use super::super::factorize::check_rank;
use super::super::units::check_factor;
use super::matrix::Similarity;
use super::updates::{Factored, fit_orthogonal, fit_symmetric, map_entries};
use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::kernels::linalg::{Effort, Operator, leading_eigenpairs};
use crate::kernels::panels::{Panel, cross_product};
use crate::methods::fuzzy::Stop;
use crate::{Context, FuzzyOptions, Note, Result, fuzzy_cmeans};

/// Options of [`symmetric_nmf`] and [`orthogonal_nmf`].
#[derive(Debug, Clone, PartialEq)]
pub struct SimilarityOptions {
    /// Memberships or an earlier factor to start from, with a row per sample. Its scale does not
    /// matter, and its zeros are raised a little so that they can grow.
    pub init: Option<Array2<f64>>,
    /// The most updates to make.
    pub max_iter: usize,
    /// Ends when an update changes the factor by at most this share of its norm.
    pub tol: f64,
    /// Seeds the default start.
    pub random_state: u64,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

impl Default for SimilarityOptions {
    fn default() -> Self {
        Self {
            init: None,
            max_iter: 500,
            tol: 1e-5,
            random_state: 0,
            _non_exhaustive: Default::default(),
        }
    }
}

/// The result of [`symmetric_nmf`] and [`orthogonal_nmf`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SimilarityFactor {
    /// A row per sample and a column per component.
    pub factor: Array2<f64>,
    /// The largest entry's column in each row, or −1 for a sample that is similar to nothing.
    pub labels: Vec<i64>,
    /// The norm of the model's error over that of the similarity.
    pub relative_error: f64,
    /// Updates made.
    pub n_iter: usize,
    /// Whether the factor settled within `max_iter`.
    pub converged: bool,
    /// What was done and found.
    pub notes: Vec<Note>,
}

/// A non-negative `H` with `S ≈ H·Hᵀ` (Ding, He and Simon, 2005).
///
/// ```
/// use datapith::{Context, symmetric_nmf};
///
/// let s = ndarray::array![[1.0, 1.0, 0.0], [1.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
/// let found = symmetric_nmf(&s, 2, &Default::default(), &Context::new())?;
/// assert!(found.relative_error < 0.01 && found.labels[0] == found.labels[1]);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn symmetric_nmf<'a>(
    similarity: impl Into<NonNegative<'a>>,
    n_components: usize,
    options: &SimilarityOptions,
    context: &Context,
) -> Result<SimilarityFactor> {
    factorize(similarity.into(), n_components, false, options, context)
}

/// A non-negative `G` with `S ≈ S·G·Gᵀ` and `GᵀG ≈ I`, so that most rows have one large entry
/// (after Ding, Li, Peng and Park, 2006). By default it starts from [`symmetric_nmf`].
///
/// ```
/// use datapith::{Context, orthogonal_nmf};
///
/// let s = ndarray::array![[1.0, 1.0, 0.0], [1.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
/// let g = orthogonal_nmf(&s, 2, &Default::default(), &Context::new())?.factor;
/// assert!(g.t().dot(&g)[(0, 1)] < 0.01);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn orthogonal_nmf<'a>(
    similarity: impl Into<NonNegative<'a>>,
    n_components: usize,
    options: &SimilarityOptions,
    context: &Context,
) -> Result<SimilarityFactor> {
    factorize(similarity.into(), n_components, true, options, context)
}

fn factorize(
    matrix: NonNegative,
    rank: usize,
    orthogonal: bool,
    options: &SimilarityOptions,
    context: &Context,
) -> Result<SimilarityFactor> {
    let stop = Stop::checked(options.max_iter, options.tol)?;
    let similarity = Similarity::checked(matrix, context)?;
    check_rank(rank, matrix.shape())?;
    let mut start = match &options.init {
        Some(init) => given_start(init, (similarity.size(), rank), context)?,
        None => spectral_start(&similarity, rank, options.random_state, context)?,
    };
    if orthogonal && options.init.is_none() {
        start = fit_symmetric(&similarity, start, stop, context)?.factor;
    }
    let fit = if orthogonal { fit_orthogonal } else { fit_symmetric };
    let Factored { mut factor, n_iter, converged } = fit(&similarity, start, stop, context)?;
    let mut image = Panel::zeros(similarity.size(), rank)?;
    similarity.apply(&mut image, &factor, context)?;
    // The model is `left · factorᵀ`.
    let (left, squares) = (if orthogonal { &image } else { &factor }, similarity.0.totals.squares);
    let own = cross_product(left, left, context)?
        .inner_product(&cross_product(&factor, &factor, context)?);
    let relative_error =
        ((squares - 2.0 * left.inner_product(&image) + own).max(0.0) / squares).sqrt();
    let label = |i: usize| {
        let best = (0..rank).rev().max_by(|&a, &b| factor.row(i)[a].total_cmp(&factor.row(i)[b]));
        best.filter(|_| image.row(i).iter().any(|&x| x > 0.0)).map_or(-1, |j| j as i64)
    };
    let labels = buffer::collect((0..similarity.size()).map(label))?;
    if !orthogonal {
        map_entries(&mut factor, |_, x| libm::scalbn(x, -similarity.0.exponent / 2));
    }
    let notes = Vec::from_iter((!converged).then(|| Stop::ran_out(n_iter)));
    Ok(SimilarityFactor {
        factor: factor.to_array()?,
        labels,
        relative_error,
        n_iter,
        converged,
        notes,
    })
}

/// Scaled so that rows sum to 1 on average.
fn given_start(init: &Array2<f64>, shape: (usize, usize), context: &Context) -> Result<Panel<f64>> {
    let largest = check_factor(init.view(), shape, ("init", "factor"), context)?;
    ensure_option!(largest > 0.0, "init", "is all zeros; pass memberships, or leave it unset");
    let mean_sum = init.iter().map(|x| x / largest).sum::<f64>() / shape.0 as f64;
    Panel::from_fn(shape.0, shape.1, |i, j| init[(i, j)] / largest / mean_sum)
}

/// Fuzzy memberships of the rows of the leading eigenvectors, each row at unit length.
fn spectral_start(
    similarity: &Similarity,
    rank: usize,
    random_state: u64,
    context: &Context,
) -> Result<Panel<f64>> {
    let effort = Effort { spare: 10, tol: 1e-4, max_products: 200 };
    let vectors = leading_eigenpairs(similarity, rank, effort, random_state, context)?.vectors;
    let mut embedding = vectors.reversed_axes();
    for mut row in embedding.rows_mut() {
        let length = row.dot(&row).sqrt();
        row /= length.max(f64::MIN_POSITIVE);
    }
    // Orthonormal vectors always give as many distinct rows as there are of them.
    let options = FuzzyOptions { random_state, ..FuzzyOptions::default() };
    Panel::from_view(fuzzy_cmeans(&embedding, rank, &options, context)?.memberships.to_f64().view())
}
