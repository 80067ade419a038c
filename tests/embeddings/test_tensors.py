"""Tensors as they come. Stand-ins speak torch's protocol and DLPack."""

import ctypes

import datapith as dp
import numpy as np
import pytest
from datapith.sklearn import MLE, IntrinsicDimension
from numpy.testing import assert_array_equal
from support import cube

X = cube(400, 8).astype(np.float32)


class Tensor:
    """Refuses what torch refuses."""

    def __init__(self, values, dtype="torch.bfloat16", has_gradient=True, is_on_gpu=True):
        self.values, self.dtype, self.shape = values, dtype, values.shape
        self.has_gradient, self.is_on_gpu = has_gradient, is_on_gpu

    def detach(self):
        return Tensor(self.values, self.dtype, False, self.is_on_gpu)

    def cpu(self):
        return Tensor(self.values, self.dtype, self.has_gradient, False)

    def float(self):
        return Tensor(self.values, "torch.float32", self.has_gradient, self.is_on_gpu)

    def numpy(self):
        if self.has_gradient or self.is_on_gpu or "bfloat" in self.dtype:
            raise RuntimeError("cannot convert")
        return self.values

    def __array__(self, *args, **options):
        return self.numpy()


class Exporter:
    """Has DLPack and nothing else. With `is_bfloat`, the values are the bits of bfloat16."""

    def __init__(self, values, is_on_gpu=False, is_bfloat=False):
        self.values, self.is_on_gpu, self.is_bfloat = values, is_on_gpu, is_bfloat

    def __dlpack_device__(self):
        return (2 if self.is_on_gpu else 1), 0

    def __dlpack__(self, dl_device=None):
        assert (dl_device == (1, 0)) == self.is_on_gpu
        capsule = self.values.__dlpack__()
        if self.is_bfloat:
            signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
            start = signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
            ctypes.c_uint8.from_address(start + ctypes.sizeof(ctypes.c_void_p) + 12).value = 4
        return capsule


@pytest.mark.parametrize(
    "tensor",
    [Tensor(X), Exporter(X), Exporter(X, is_on_gpu=True), [Tensor(row) for row in X]],
    ids=["torch", "dlpack", "device", "rows"],
)
def test_a_tensor_is_read_as_its_values(tensor):
    assert dp.two_nn_dimension(tensor).dimension == dp.two_nn_dimension(X).dimension
    assert dp.intrinsic_dimension(tensor).dimension == 3
    assert_array_equal(*(dp.select_representatives(x, size=5).indices for x in (tensor, X)))


def test_estimators_summaries_and_comparisons_take_tensors():
    assert MLE().fit(Tensor(X)).dimension_ == MLE().fit(X).dimension_
    assert MLE().fit([Tensor(row) for row in X]).dimension_ == MLE().fit(X).dimension_
    assert IntrinsicDimension().fit(Tensor(X)).dimension_ == 3
    assert dp.summarize(Tensor(X)).dimension.dimension == 3
    stack = X.reshape(2, 200, 8)
    assert_array_equal(*(dp.compare_dimensions(x).estimates for x in (Tensor(stack), stack)))


def test_bfloat16_comes_through_dlpack():
    bits = X.view(np.uint32) >> 16
    given = dp.nearest_neighbors(Exporter(bits.astype(np.uint16), is_bfloat=True), 3)
    assert_array_equal(given.distances, dp.nearest_neighbors((bits << 16).view("f4"), 3).distances)


def test_three_axes_get_both_reshapes():
    with pytest.raises(
        ValueError, match=r"X.shape\[-1\]\) for .* token.*len\(X\), -1\) for .* sample"
    ):
        dp.intrinsic_dimension(Tensor(X.reshape(20, 20, 8)))


def test_distances_from_inner_products_are_accepted():
    rows = (cube(600, 256, 6) + 0.5).astype(np.float32)
    expected = dp.two_nn_dimension(rows, standardize=False).dimension
    rows = np.vstack([rows, rows[:60]])
    squares = (rows**2).sum(axis=1)
    matrix = np.sqrt(np.maximum(squares[:, None] - 2 * rows @ rows.T + squares, 0))
    assert matrix.diagonal().max() > 1e-3 * matrix.max()
    found = dp.two_nn_dimension(matrix, metric="precomputed")
    assert found.dimension == pytest.approx(expected, rel=0.01)
