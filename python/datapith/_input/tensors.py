"""Turns the tensors of deep-learning libraries into arrays, without importing those libraries."""

import ctypes
from typing import Any

import numpy as np

from .._types import Array

#: DLPack's codes for the host's memory, and for two of its number types.
_HOST, _UNSIGNED, _BFLOAT = 1, 1, 4
#: Where a DLPack tensor keeps that code: after its pointer, its device and its number of axes.
_TYPE_OFFSET = ctypes.sizeof(ctypes.c_void_p) + 12


def is_tensor(X: Any) -> bool:
    """Whether `X` is a torch tensor, or has DLPack and is not for NumPy to read by itself.

    A list of such tensors counts as one.
    """
    if isinstance(X, list | tuple):
        return len(X) > 0 and not isinstance(X[0], list | tuple) and is_tensor(X[0])
    if _is_like_torch(X):
        return True
    if isinstance(X, np.ndarray) or not hasattr(X, "__dlpack__"):
        return False
    # Arrow's arrays have the method too, but fail in it on text and gaps.
    return not hasattr(X, "__array__") or (hasattr(X, "shape") and not _is_on_host(X))


def from_tensor(X: Any) -> Array:
    """The values on the host. They are shared with the tensor where NumPy has their type."""
    if isinstance(X, list | tuple):
        return np.asarray([from_tensor(row) if is_tensor(row) else row for row in X])
    if _is_like_torch(X):
        X = X.detach().cpu()
        # NumPy lacks bfloat16 and the 8-bit floats, and torch widens float16 sooner than it does.
        is_narrow = any(name in str(X.dtype) for name in ("float16", "float8"))
        return np.asarray((X.float() if is_narrow else X).numpy())
    if not _is_on_host(X) and hasattr(X, "get"):  # CuPy
        return np.asarray(X.get())
    if hasattr(X, "__array__"):
        return np.asarray(X)
    exported = _Exported(X)
    values = np.from_dlpack(exported)
    # A bfloat16 is the upper half of a float32.
    return (values.astype(np.uint32) << 16).view(np.float32) if exported.is_bfloat else values


def _is_like_torch(X: Any) -> bool:
    return all(hasattr(type(X), method) for method in ("detach", "cpu", "numpy"))


def _is_on_host(X: Any) -> bool:
    return not hasattr(X, "__dlpack_device__") or X.__dlpack_device__()[0] == _HOST


class _Exported:
    """A tensor's own export to the host, with bfloat16 passed off as 16-bit integers."""

    def __init__(self, tensor: Any) -> None:
        to_host = {} if _is_on_host(tensor) else {"dl_device": (_HOST, 0)}
        self._capsule = tensor.__dlpack__(**to_host)
        signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        start = signature(("PyCapsule_GetPointer", ctypes.pythonapi))(self._capsule, b"dltensor")
        code = ctypes.c_uint8.from_address(start + _TYPE_OFFSET)
        self.is_bfloat = code.value == _BFLOAT
        if self.is_bfloat:
            code.value = _UNSIGNED

    def __dlpack__(self, /, **options: Any) -> Any:
        return self._capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return _HOST, 0
