"""NumPy arrays and pictures."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._input.table import as_table
from ._memory import require_memory
from ._sheet import Options, Sheet
from ._stored import Stored, reporting_damage

#: The modes that `image_dimension` takes for grey levels or colours as they are.
_PLAIN_MODES = ("L", "LA", "RGB", "RGBA", "I", "I;16", "I;16B", "I;16L", "F")
#: For the picture, its array, and the grey levels.
_BYTES_PER_PIXEL = 12


def read_npy(stored: Stored) -> Sheet:
    with reporting_damage():
        if isinstance(stored.content, Path):
            array = np.load(stored.content, mmap_mode="r")
        else:
            array = np.load(stored.open())
    if array.dtype.names:
        frame = pd.DataFrame(array)
    else:
        values = as_table(array, "the array").values
        frame = pd.DataFrame(values, columns=map(str, range(1, values.shape[1] + 1)), copy=False)
    found = Options(header=bool(array.dtype.names))
    return Sheet(frame, ["NumPy array"], lambda: frame, found=found)


def read_picture(stored: Stored) -> tuple[Any, str]:
    """The pixels, and what was read. The pages of a TIFF file are the slices of a volume."""
    from PIL import Image, ImageSequence

    with stored.open() as file, reporting_damage(), warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        try:
            image = Image.open(file, formats=["PNG", "JPEG", "TIFF"])
        except Image.DecompressionBombError as error:
            raise MemoryError(f"{stored.name} is too large ({error}); save it as npy") from None
        depth = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        size = [image.width, image.height, *[depth] * (depth > 1)]
        require_memory(_BYTES_PER_PIXEL * int(np.prod(size)), stored.name, "crop or shrink it")
        form = f"{' x '.join(f'{side:,}' for side in size)} pixels: {image.format}"
        pages = [
            _pixels(page) for page in (ImageSequence.Iterator(image) if depth > 1 else [image])
        ]
    if len({page.shape for page in pages}) > 1:
        raise ValueError("its pages differ in size, so they are no volume; save one of them")
    return (np.stack(pages) if depth > 1 else pages[0]), form


def _pixels(image: Any) -> Any:
    if image.mode not in _PLAIN_MODES or "transparency" in image.info:
        image = image.convert("L" if image.mode == "1" else "RGBA")
    return np.asarray(image)
