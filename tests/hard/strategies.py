"""Awkward tables and options."""

from dataclasses import dataclass

import numpy as np
from hard.calls import sheet
from hypothesis import strategies as st

HUGE, TINY = float(np.finfo(float).max), 5e-324
EXTREMES = [0.0, -0.0, 1.0, TINY, 1e-310, 1e-300, 1e-160, 1e-40, 1e38, 1e160, 1e300, HUGE]

PATTERNS = {
    "sheet": lambda rng, n, d: sheet(n, d),
    "uniform": lambda rng, n, d: rng.random((n, d)),
    "signed": lambda rng, n, d: rng.uniform(-1, 1, (n, d)),
    "zeros": lambda rng, n, d: np.zeros((n, d)),
    "equal rows": lambda rng, n, d: np.tile(rng.random(d), (n, 1)),
    "three rows": lambda rng, n, d: rng.random((3, d))[rng.integers(3, size=n)],
    "binary": lambda rng, n, d: rng.integers(2, size=(n, d)) * 1.0,
    "lattice": lambda rng, n, d: rng.integers(8, size=(n, d)) / 8,
    "line": lambda rng, n, d: np.outer(np.linspace(0, 1, n), rng.random(d)),
    "mostly zero": lambda rng, n, d: rng.random((n, d)) * (rng.random((n, d)) < 0.05),
    "last bits": lambda rng, n, d: 0.5 + rng.integers(4, size=(n, d)) * 2.0**-53,
    "clumps": lambda rng, n, d: (
        rng.random((4, d))[rng.integers(4, size=n)] + rng.random((n, d)) * 1e-9
    ),
    "unlike columns": lambda rng, n, d: rng.random((n, d)) * 10.0 ** rng.integers(-300, 1, d),
    "unlike rows": lambda rng, n, d: rng.random((n, d)) * 10.0 ** rng.integers(-300, 1, (n, 1)),
    "distances": lambda rng, n, d: np.abs(np.subtract.outer(*[rng.random(min(n, 300))] * 2)),
}


def _unaligned(X):
    records = np.zeros(X.shape, [("pad", "u1"), ("value", X.dtype)])
    records["value"] = X
    return records["value"]


LAYOUTS = {
    "rows": lambda X: X.copy(),
    "columns": lambda X: X.copy(order="F"),
    "reversed": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "strided": lambda X: X.repeat(2, axis=0).repeat(3, axis=1)[::2, ::3],
    "swapped": lambda X: X.astype(X.dtype.newbyteorder()),
    "unaligned": _unaligned,
    "broadcast": lambda X: np.broadcast_to(X[:1] if (X[:1] == X).all() else X, X.shape),
}


@dataclass
class Recipe:
    """A table, in a form that a failure can print."""

    n_rows: int
    n_columns: int
    pattern: str
    size: float
    dtype: str
    odd_cells: list[float]
    seed: int

    def table(self):
        rng = np.random.default_rng(self.seed)
        X = PATTERNS[self.pattern](rng, self.n_rows, self.n_columns)
        with np.errstate(all="ignore"):
            if (dtype := np.dtype(self.dtype)).kind != "f":
                top = 1 if dtype.kind == "b" else np.iinfo(dtype).max
                return np.round(X * min(top, 100 * max(self.size, 1))).astype(dtype)
            limits = np.finfo(dtype)
            X = X * np.clip(self.size, 64 * float(limits.smallest_subnormal), float(limits.max))
            X.flat[rng.integers(X.size, size=len(self.odd_cells))] = self.odd_cells
            return X.astype(dtype)


def one_of(*values):
    return st.sampled_from(values)


_odd_cell = one_of(*EXTREMES, -1e300, -HUGE, np.nan, np.nan, np.inf)
recipes = st.builds(
    Recipe,
    n_rows=st.integers(1, 70) | one_of(1, 2, 3, 129, 257, 600, 1100),
    n_columns=one_of(1, 2, 2, 3, 3, 4, 5, 8, 9, 17, 33, 70),
    pattern=one_of(*PATTERNS),
    size=st.just(1.0) | one_of(*EXTREMES[3:]),
    dtype=st.just("f8") | one_of("f8", "f4") | one_of(*"fe?bBhHiIqQ"),
    odd_cells=st.just([]) | st.lists(_odd_cell, max_size=3),
    seed=st.integers(0, 999),
)

_count = st.integers(0, 12) | one_of(20, 69, 500, 2**31, 2**32, 2**63 - 1, 2**64 - 1)
_real = st.floats(0, 1) | one_of(*EXTREMES, -1.0, -1e300, 2.0, np.nan, np.inf)
_order = st.floats(-10, 10) | _real
_flag = st.booleans()
_range = one_of((0, 1), (-1, 1)) | st.tuples(_real, _real) | st.just((-HUGE, HUGE))
_ring = st.lists(st.tuples(_real, _real), max_size=6)
_matrix = recipes.map(Recipe.table)

#: By name, or by function and name. The first value is the most ordinary.
OPTIONS = {
    "alpha": _real,
    "averaging": one_of("mean", "inverse"),
    "boundary": _flag,
    "bounds": _range | st.lists(_range, max_size=3),
    "confidence": one_of(0.5, 0.9) | _real.filter(lambda level: not 0.99 < level < 1),
    "discard_fraction": _real,
    "embedding_dimensions": _count | st.lists(_count, max_size=4),
    "foreground": one_of("auto", "light", "dark"),
    "fuzziness": one_of(2.0, 1 + 2e-16, 1.001, 10.0) | _real,
    "init": _matrix,
    "nmf init": one_of("nndsvda", "nndsvd", "nndsvdar", "fcm", "random")
    | st.tuples(_matrix, _matrix),
    "keep": st.lists(_count, max_size=3),
    "kinds": st.dictionaries(
        st.integers(0, 3), one_of("number", "category", "ordered", "date", "identifier"), max_size=2
    ),
    "l1": _real | st.tuples(_real, _real),
    "l2": _real | st.tuples(_real, _real),
    "lag": _count,
    "lonlat": _flag,
    "loss": one_of("frobenius", "kullback-leibler"),
    "max_components": _count,
    "max_iter": one_of(30, 0, 1, 2, 2**63),
    "max_landmarks": _count,
    "compare_dimensions method": one_of(
        "levina_bickel",
        "two_nn",
        "intrinsic",
        "correlation",
        "spanning_tree",
        "participation_ratio",
    ),
    "local_dimension method": one_of("levina_bickel", "pca"),
    "select_features method": one_of("redundancy", "relevance", "elimination"),
    "metric": one_of("euclidean", "chebyshev", "manhattan", "cosine", "correlation", "precomputed"),
    "select_representatives metric": one_of("euclidean", "cosine", "precomputed", "similarity"),
    "min_explained": one_of(0.8, 0.01, 0.999) | _real,
    "split_rows metric": one_of("euclidean", "cosine"),
    "missing_values": one_of(False, "auto", 0, [1, -1], {0: 1.0}),
    "n_features": _count,
    "n_init": one_of(1, 0, 3, 2**63),
    "n_jobs": one_of(1, 2, 3, -1),
    "n_neighbors": _count,
    "levina_bickel_dimension n_neighbors": _count | st.tuples(_count, _count),
    "n_samples": _count,
    "n_simulations": one_of(0, 1, 39, 2**63),
    "n_subsamples": one_of(0, 1, 3, 2**63),
    "nan_policy": one_of("omit", "raise", "use"),
    "objective": one_of("typical", "distribution", "cover"),
    "order": st.integers(0, 6) | one_of(50, 1000, 2**63),
    "progress": one_of(False, lambda stage, done, total: None),
    "q": _order,
    "renyi_spectrum q": st.lists(_order, max_size=4),
    "queries": _matrix,
    "radii": st.lists(_real, max_size=5),
    "random_state": _count,
    "sample_weight": _matrix.map(lambda weights: weights[:, 0]),
    "scales": one_of(range(2, 8), [1, 2], [2, 2**32], [3, 2**16, 2**31]) | st.lists(_count),
    "size": _count | _real,
    "solver": one_of("auto", "hals", "mu"),
    "standardize": one_of("auto", True, False),
    "stratify": _matrix.map(lambda labels: labels[:, 0] > 0),
    "target": _matrix.map(lambda values: values[:, 0]),
    "theiler": _count,
    "threshold": _real,
    "thresholds": st.lists(_real, max_size=4),
    "times": st.just(False) | _matrix.map(lambda values: values[:, 0]),
    "tol": _real,
    "weighted": _flag,
    "window": st.lists(_range, max_size=3) | _ring | st.lists(_ring, max_size=2) | _matrix,
    "y_kind": one_of("auto", "numeric", "classes"),
}

#: Values of the wrong kind for almost any option.
WRONG = [None, "text", -1, 2.5, np.nan, 10**400, True, [], [[1, 2], [3]], {"a": 1}, 1j, object()]


def option_values(call, name):
    special = f"{call.function.__name__} {name}"
    return OPTIONS[special if special in OPTIONS else name]


@st.composite
def options_of(draw, call):
    names = draw(st.lists(one_of(*call.options), max_size=4, unique=True)) if call.options else []
    return {name: draw(option_values(call, name)) for name in names}
