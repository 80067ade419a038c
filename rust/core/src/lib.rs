//! How many dimensions a table really has, which columns carry them, and which rows represent it.
//!
//! Every function takes a [`Table`] (any two-dimensional ndarray view), an options struct that has
//! a `Default`, and a [`Context`], and runs in the caller's rayon pool.

#![warn(missing_docs)]

mod assess;
mod base;
mod data;
mod kernels;
mod measure;
mod methods;
mod prepare;
#[cfg(doctest)]
mod readme;

pub use base::context::{Context, Progress};
pub use base::error::{Error, Result};
use base::non_exhaustive::NonExhaustive;
pub use base::note::Note;
pub use base::note_code::NoteCode;
pub use base::simd::simd_level;
pub use data::codes::Code;
pub use data::float::Float;
pub use data::gaps::costly_columns;
pub use data::kind::Kind;
pub use data::sparse::SparseTable;
pub use data::table::Table;
pub use data::validate::NanPolicy;
pub use kernels::geometry::Metric;
pub use kernels::panels::FloatMatrix;
pub use measure::{NeighborLists, TableOrLists};
pub use methods::dimension::compare::{
    CompareMethod, CompareOptions, DimensionComparison, compare_dimensions,
};
pub use methods::dimension::distance::{
    Averaging, CorrelationOptions, DimensionProfile, LevinaBickelOptions, LocalDimension,
    LocalMethod, LocalOptions, PcaOptions, SpanningTreeOptions, TwoNnOptions,
    correlation_dimension, dimension_profile, levina_bickel_dimension, local_dimension,
    local_dimension_at, participation_ratio, pca_dimension, spanning_tree_dimension,
    two_nn_dimension,
};
pub use methods::dimension::grid::{
    BoxCountingOptions, MorisitaOptions, MorisitaStream, RenyiOptions, Spectrum, SpectrumOptions,
    box_counting_dimension, morisita_dimension, renyi_dimension, renyi_spectrum,
};
pub use methods::dimension::image::{Foreground, Image, ImageOptions, image_dimension};
pub use methods::dimension::intrinsic::{
    IntrinsicOptions, Statistics, intrinsic_dimension, intrinsic_statistics,
};
pub use methods::dimension::published;
pub use methods::dimension::result::{Curve, Detail, Dimension};
pub use methods::dimension::series::{SeriesDimension, SeriesOptions, series_dimension};
pub use methods::features::{
    ColumnRole, FeatureMethod, FeatureOptions, FeatureSelection, TargetKind, select_features,
};
pub use methods::fuzzy::{
    FuzzyClusters, FuzzyOptions, MembershipOptions, Memberships, fuzzy_cmeans, fuzzy_memberships,
};
pub use methods::neighbors::{
    NeighborOptions, Neighbors, PairCountOptions, PairCounts, nearest_neighbors, pair_counts,
};
pub use methods::nmf::{
    ConsensusFactorization, ConsensusOptions, Factorization, NmfInit, NmfLoss, NmfOptions,
    NmfSolver, NonNegative, RankCurve, SimilarityFactor, SimilarityOptions, consensus_nmf, nmf,
    nmf_weights, orthogonal_nmf, symmetric_nmf,
};
pub use methods::representatives::{
    Affinity, ClusterAssignments, GroupTraits, Objective, RepresentativeModel,
    RepresentativeOptions, Representatives, RowSplit, SplitOptions, SubsetSize, TargetSummary,
    Trait, TraitTarget, TraitValue, Traits, group_traits, select_representatives, split_rows,
};
pub use methods::spatial::{
    EnvelopeOptions, FunctionalMorisita, FunctionalOptions, MorisitaIndex, PointMap,
    SpatialOptions, Verdict, Window, functional_morisita, morisita_index,
};
pub use methods::summary::{
    BinValues, Field, Oddity, RowLayout, Summary, SummaryOptions, TrendBin, UnusualRow, map_rows,
    summarize, target_trend, unusual_rows,
};
pub use ndarray;
pub use prepare::{DistanceOptions, ScreenOptions, Screening, Standardize, screen};

/// Tables whose rows are elsewhere, and what a scheduler needs to run passes over them.
pub mod chunks {
    pub use crate::data::chunks::{Chunk, Chunked, Job, Merging, Scheduler};
    pub use crate::methods::chunked::{map_chunk, merge_parts};
}
