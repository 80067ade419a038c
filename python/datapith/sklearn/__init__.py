"""scikit-learn estimators over datapith's functions. Needs the extra ``sklearn``."""

from .._extras import needs_extra

with needs_extra("sklearn"):
    from ._dimension import BoxCounting, IntrinsicDimension, Morisita, Renyi
    from ._fuzzy import FuzzyCMeans
    from ._nmf import NMF, non_negative_factorization
    from ._rows import RepresentativeSampler, RepresentativeSplit
    from ._selection import DimensionSelector
    from ._skdim import (
        ESS,
        GRIDE,
        KNN,
        MADA,
        MLE,
        MOM,
        PH,
        TLE,
        CorrInt,
        DANCo,
        FisherS,
        MiND_ML,
        TwoNN,
        lPCA,
    )

__all__ = [
    "ESS",
    "GRIDE",
    "KNN",
    "MADA",
    "MLE",
    "MOM",
    "NMF",
    "PH",
    "TLE",
    "BoxCounting",
    "CorrInt",
    "DANCo",
    "DimensionSelector",
    "FisherS",
    "FuzzyCMeans",
    "IntrinsicDimension",
    "MiND_ML",
    "Morisita",
    "Renyi",
    "RepresentativeSampler",
    "RepresentativeSplit",
    "TwoNN",
    "lPCA",
    "non_negative_factorization",
]
