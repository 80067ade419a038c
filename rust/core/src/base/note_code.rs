//! The stable names of notes.

macro_rules! note_codes {
    ($($variant:ident = $name:literal,)+) => {
        /// What a [`Note`](crate::Note) is about. It displays as the name that Python shows.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum NoteCode {
            $(#[doc = concat!("`", $name, "`")] $variant,)+
        }

        impl NoteCode {
            /// The name in snake case, such as `"duplicates"`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }
    };
}

impl std::fmt::Display for NoteCode {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(self.name())
    }
}

note_codes! {
    AllZero = "all_zero",
    AmbiguousClusters = "ambiguous_clusters",
    Categories = "categories",
    Clumps = "clumps",
    ClusterCountGuess = "cluster_count_guess",
    CoarseScales = "coarse_scales",
    Coast = "coast",
    Colour = "colour",
    ConstantColumns = "constant_columns",
    DerivedColumns = "derived_columns",
    DiscreteColumns = "discrete_columns",
    Duplicates = "duplicates",
    EmptyScales = "empty_scales",
    EstimatorsDisagree = "estimators_disagree",
    EvenlySpaced = "evenly_spaced",
    FewEmbeddings = "few_embeddings",
    FewScales = "few_scales",
    FewerClusters = "fewer_clusters",
    FlatRuns = "flat_runs",
    Frame = "frame",
    FusedCenters = "fused_centers",
    Fuzziness = "fuzziness",
    IdentifierColumns = "identifier_columns",
    LabelColumns = "label_columns",
    Lacunar = "lacunar",
    Knee = "knee",
    Leak = "leak",
    MaskOrientation = "mask_orientation",
    MaxIter = "max_iter",
    Missing = "missing",
    MissingCodes = "missing_codes",
    MissingTarget = "missing_target",
    MixedDimensions = "mixed_dimensions",
    NearDuplicates = "near_duplicates",
    NoClearClusters = "no_clear_clusters",
    NoClearRank = "no_clear_rank",
    NoClearThreshold = "no_clear_threshold",
    NoDimension = "no_dimension",
    NoEnvelope = "no_envelope",
    NoFeatures = "no_features",
    NoGap = "no_gap",
    NoKnee = "no_knee",
    NoLinearPart = "no_linear_part",
    NoRepresentatives = "no_representatives",
    NoSaturation = "no_saturation",
    NoStructure = "no_structure",
    NoWindow = "no_window",
    NoiseColumns = "noise_columns",
    NoiseFloor = "noise_floor",
    NothingSelected = "nothing_selected",
    Outliers = "outliers",
    OutsideWindow = "outside_window",
    Oversampled = "oversampled",
    PartialPairSearch = "partial_pair_search",
    Projected = "projected",
    Picture = "picture",
    Quantised = "quantised",
    RaisedToPairs = "raised_to_pairs",
    RepeatedTimes = "repeated_times",
    RankedTarget = "ranked_target",
    Rotated = "rotated",
    Sampled = "sampled",
    ScaleDependent = "scale_dependent",
    SeveralRegimes = "several_regimes",
    SparseCells = "sparse_cells",
    SparseColumns = "sparse_columns",
    Specks = "specks",
    ScalesUnused = "scales_unused",
    Standardized = "standardized",
    TextColumns = "text_columns",
    TheilerWindow = "theiler_window",
    ThickLines = "thick_lines",
    Thresholded = "thresholded",
    TimeCorrelated = "time_correlated",
    TimeGaps = "time_gaps",
    TooCoarse = "too_coarse",
    TooFewPoints = "too_few_points",
    UnevenTimes = "uneven_times",
    UnstableComponents = "unstable_components",
    UnclearUnits = "unclear_units",
    UnrelatedColumns = "unrelated_columns",
    UnusedComponents = "unused_components",
    Weighted = "weighted",
    YKind = "y_kind",
}
