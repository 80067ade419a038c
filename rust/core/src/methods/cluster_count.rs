//! The number of clusters, from the gaps between the similarity's leading eigenvalues.

use crate::kernels::graph::Graph;
use crate::kernels::linalg::{Effort, Eigen, Operator, leading_eigenpairs};
use crate::{Context, Note, NoteCode, Result};

/// The most clusters that are chosen automatically.
pub(crate) const MOST_COUNTED: usize = 50;
const FEWEST_PER_CLUSTER: usize = 5;
/// A weaker gap than this makes the count a guess.
const CLEAR_GAP: f64 = 1.4;
/// Chance alone makes clear gaps between clusters that are hardly larger than a neighbourhood.
const FEWEST_FOR_EVIDENCE: usize = 20;
/// A part whose second eigenvalue is closer to 1 than this is a chain, which chance can break.
const CHAIN_FALL: f64 = 1e-3;

pub(crate) struct Count {
    pub n_clusters: usize,
    /// Present if the count is a guess.
    pub doubt: Option<Doubt>,
    /// At least `n_clusters` eigenpairs, if they were needed.
    pub eigen: Option<Eigen>,
}

/// Why a count is a guess.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Doubt {
    FewRows,
    /// The graph has this many connected components, which is more than are counted.
    ManyParts(usize),
    NoGap,
}

impl Doubt {
    pub fn note(self, n_clusters: usize) -> Note {
        let reason = match self {
            Self::FewRows => "there are too few distinct rows to count clusters".into(),
            Self::ManyParts(parts) => format!("the rows fall into {parts} separate groups"),
            Self::NoGap => "no count stands out from the others".into(),
        };
        let message = format!(
            "The number of clusters, {n_clusters}, is a guess, since {reason}; pass n_clusters if \
             you know it."
        );
        Note::new(NoteCode::ClusterCountGuess, message)
    }
}

/// How sharply the eigenvalues fall away from 1 after the first `count`. Falls that are small beside
/// `floor` do not count.
fn gap_after(values: &[f64], count: usize, floor: f64) -> f64 {
    let fall = |i: usize| (1.0 - values[i]).max(0.0) + floor;
    fall(count) / fall(count - 1)
}

pub(crate) fn count_clusters(graph: &Graph, random_state: u64, context: &Context) -> Result<Count> {
    let (most, parts) = (MOST_COUNTED.min(graph.size() / FEWEST_PER_CLUSTER), graph.parts.count);
    if most < 2 {
        let doubt = Some(Doubt::FewRows);
        return Ok(Count { n_clusters: 1, doubt, eigen: None });
    }
    if parts > most {
        let doubt = Some(Doubt::ManyParts(parts));
        return Ok(Count { n_clusters: most, doubt, eigen: None });
    }
    let effort = Effort { spare: 13, tol: 1e-3, max_products: 400 };
    let eigen = leading_eigenpairs(graph, most + 1, effort, random_state, context)?;
    // In few dimensions even a featureless cloud has many eigenvalues near 1.
    let floor = (0.25 * (1.0 - eigen.values[most])).clamp(1e-6, 0.1);
    let gap_at = |count| (gap_after(&eigen.values, count, floor), count);
    let gaps: Vec<_> = (parts.max(2)..=most).map(gap_at).collect();
    let (gap, n_clusters) =
        gaps.iter().fold((0.0, 0), |best, &next| if next.0 > best.0 { next } else { best });
    let is_clear = if n_clusters == parts {
        1.0 - eigen.values[parts] > CHAIN_FALL
    } else {
        gap >= CLEAR_GAP && graph.size() >= FEWEST_FOR_EVIDENCE * n_clusters
    };
    if is_clear {
        return Ok(Count { n_clusters, doubt: None, eigen: Some(eigen) });
    }
    let n_clusters = middle_count(&gaps);
    let doubt = Some(Doubt::NoGap);
    Ok(Count { n_clusters, doubt, eigen: Some(eigen) })
}

/// The median of the counts, in which those with wide gaps weigh most. Which of several near-equal
/// gaps is the widest changes with a few rows, while this hardly moves.
fn middle_count(gaps: &[(f64, usize)]) -> usize {
    let weight = |&(gap, _): &(f64, usize)| gap.ln().max(0.0).powi(3);
    let mut left = gaps.iter().map(weight).sum::<f64>() / 2.0;
    let middle = gaps.iter().find(|gap| {
        left -= weight(gap);
        left <= 0.0
    });
    middle.unwrap_or(&gaps[0]).1
}
