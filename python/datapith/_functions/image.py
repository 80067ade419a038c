"""The dimension of a shape in a picture or a volume."""

from typing import Literal

import numpy as np

from .. import _native
from .._input.arrays import as_array
from .._results.dimension import Dimension, as_dimension
from .._types import Progress, TableLike

__all__ = ["image_dimension"]


def image_dimension(
    image: TableLike,
    *,
    q: float = 0.0,
    boundary: bool = False,
    threshold: float | None = None,
    foreground: Literal["auto", "light", "dark"] = "auto",
    weighted: bool | None = None,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> Dimension:
    """The box-counting dimension, or D_q, of the shape in a picture or a volume.

    Margins do not matter.

    Parameters
    ----------
    image : array-like of shape (height, width) or (depth, height, width), or a Pillow image
        A mask or grey levels. A first or last axis of length 2 to 4 holds colours.
    q : float
        The order of the Rényi dimension. 0 is box counting.
    boundary : bool
        Whether to measure the shape's boundary instead of the shape.
    threshold : float, optional
        The grey level that parts light from dark. By default it is chosen by Otsu's method.
    foreground : {"auto", "light", "dark"}
        Which side is the shape. "auto" takes True in a boolean array, and otherwise the side
        that does not fill the border.
    weighted : bool, optional
        Whether grey levels are masses. By default they are if `q` is not 0 and they do not fall
        into a shape and a background.
    n_jobs, progress
        As in `morisita_dimension`.

    Returns
    -------
    Dimension
        Its curve holds the Rényi information against the cells along the shape's longest side.

    Notes
    -----
    If neither side fills the border, the smaller is the shape. With `boundary`, sides along the
    bounding box are taken as cuts, unless there is little else.

    - `colour`, `thresholded` and `weighted` say how the pixels were read.
    - `frame`: a ruled box round the shape was left out, with all that lies outside it.
    - `specks`: small parts strewn evenly over the picture were left out, but not a shape's own
      dust. Unreliable if they cover over 3% of the ground.
    - `thick_lines`, `coast`: the estimate allows for the lines' thickness, or for the turns of a
      border that pixels miss.
    - `several_regimes`: the curve is also straight with another slope.
    - Always unreliable are `no_clear_threshold`, `no_linear_part` and `too_few_points`.

    References
    ----------
    Otsu (1979), for the threshold.

    Examples
    --------
    >>> import numpy as np
    >>> import datapith as dp
    >>> i, j = np.indices((512, 512))
    >>> round(dp.image_dimension((i & j) == 0).dimension, 3)
    1.585
    """
    # Pillow gives a palette's codes as they are, and white paper as True.
    if getattr(image, "mode", None) in ("1", "P", "CMYK"):
        image = image.convert("RGBA")
    if not hasattr(image, "toarray") and not isinstance(image, np.ndarray | list | tuple):
        image = np.asarray(image)
    is_mask = isinstance(image, np.ndarray) and image.dtype == bool
    fields = _native.image_dimension(
        as_array(image.view(np.uint8) if is_mask else image, "image"),
        is_mask,
        q=q,
        boundary=boundary,
        threshold=threshold,
        foreground=foreground,
        weighted=weighted,
        n_jobs=n_jobs,
        progress=progress,
    )
    return as_dimension(fields)
