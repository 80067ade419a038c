"""The bar that ``progress=True`` shows. The extension makes one for each call."""

import sys
from importlib.util import find_spec
from typing import Any

from .._extras import needs_extra

_QUIET_SECONDS = 0.5


def has_viewer() -> bool:
    """Whether a bar can be shown, and someone is there to see it."""
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return watched and find_spec("tqdm") is not None


class Bar:
    """One line on stderr that follows a call's stages. Quick calls show nothing."""

    def __init__(self) -> None:
        with needs_extra("cli"):
            from tqdm.auto import tqdm
        self._bar: Any = tqdm(
            total=1.0,
            delay=_QUIET_SECONDS,
            leave=False,
            miniters=0,
            bar_format="{l_bar}{bar}| {elapsed}",
        )

    def __call__(self, stage: str, done: int, total: int) -> None:
        self._bar.set_description_str(stage, refresh=False)
        self._bar.update(done / max(total, 1) - self._bar.n)

    def close(self) -> None:
        self._bar.close()
