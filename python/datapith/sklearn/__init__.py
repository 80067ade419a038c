"""scikit-learn estimators over datapith's functions. Needs the extra ``sklearn``.

Of scikit-dimension's classes, `MLE`, `MiND_ML` and `DANCo` leave out repeated rows, which get the
value of their first copy. `CorrInt`, `FisherS`, `GRIDE`, `KNN`, `MADA`, `PH` and `TwoNN` do so if
over 1% repeat. A row whose neighbours are all equally far is passed over. Each of these warns.

A `datapith.Neighbors` can be passed to `TwoNN`, `GRIDE`, `MiND_ML`, `MLE`, `MOM` and `MADA` in
place of the table.
"""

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
