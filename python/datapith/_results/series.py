"""The dimension of a time series."""

from dataclasses import dataclass

from .._types import Array
from .dimension import Dimension


@dataclass(frozen=True, eq=False, repr=False)
class SeriesDimension(Dimension):
    """The `Dimension` of a series' attractor, with the evidence that it has one.

    Attributes
    ----------
    embedding_dimensions, dimensions : ndarray of shape (n_embeddings,)
        Each embedding dimension that was tried, and the correlation dimension in it.
    saturates : bool
        Whether those level off, as they do for an attractor and do not for noise.
    lag, theiler : int
        The options, as used.
    """

    embedding_dimensions: Array
    dimensions: Array
    saturates: bool
    lag: int
    theiler: int
