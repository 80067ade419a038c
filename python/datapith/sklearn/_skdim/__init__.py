"""The estimators of scikit-dimension 0.5, with its names, arguments and numbers."""

from .axes import FisherS, lPCA
from .local import ESS, MADA, MLE, MOM, TLE
from .whole import GRIDE, KNN, PH, CorrInt, DANCo, MiND_ML, TwoNN

__all__ = ["ESS", "GRIDE", "KNN", "MADA", "MLE", "MOM", "PH", "TLE"]
__all__ += ["CorrInt", "DANCo", "FisherS", "MiND_ML", "TwoNN", "lPCA"]
