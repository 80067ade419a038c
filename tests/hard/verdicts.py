"""What makes a result right and an error clear, whatever the input."""

import json
import pickle
import signal
import traceback
from contextlib import contextmanager
from pathlib import Path

import datapith as dp
import numpy as np
from hard.calls import bits, fields
from numpy.testing import assert_allclose

PACKAGE = Path(dp.__file__).parent


@contextmanager
def cpu_limit(seconds):
    """Turns a hang into a failure. Processor time does not depend on the machine's load."""

    def stop(*_):
        raise TimeoutError(f"still running after {seconds} s")

    previous = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)


def is_deliberate(error):
    """Whether the package raised the error itself, rather than tripping over the input."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    on_purpose = place.line.startswith("raise ") or any(
        native in place.line for native in ("_native.", "._stream.")
    )
    return on_purpose and Path(place.filename).is_relative_to(PACKAGE)


def outcome(run):
    """The result, or the error if it is a clear one. Any other is raised."""
    try:
        with cpu_limit(20):
            return run()
    except (ValueError, TypeError) as error:
        if not is_deliberate(error):
            raise
        return error


def check(result, X, options):
    """The properties that need no oracle."""
    if isinstance(result, np.ndarray):
        complete = result if options.get("nan_policy") != "omit" else result[~_has_nan(X)]
        assert (complete >= 0).all()
        return
    assert repr(result)
    json.dumps(result.to_dict(), allow_nan=False)
    assert bits(pickle.loads(pickle.dumps(result))) == bits(result)
    if not getattr(result, "reliable", True):
        assert result.notes
    if not (getattr(result, "notes", ()) or _has_nan(X).any() or options.get("n_simulations") == 0):
        for name, value in fields(result):
            if np.asarray(value).dtype.kind == "f" and np.isnan(value).any():
                assert name == ".xie_beni", name
                assert len(result.centers) == 1
    for kind, check_kind in _CHECKS.items():
        if isinstance(result, kind):
            check_kind(result, X, options)


def _has_nan(X):
    return np.isnan(X).reshape(len(X), -1).any(axis=1)


def _dimension(result, X, options):
    low, high = result.interval
    if np.isnan(result.dimension):
        assert not result.reliable
    else:
        assert np.isfinite(result.dimension)
        assert not low > result.dimension
        assert not high < result.dimension
    if result.reliable:
        assert result.dimension > 0 or result.notes
        assert np.isfinite([low, high]).all()


def _features(result, X, options):
    assert len(set(result.ranking)) == len(result.ranking) == len(result.scores)
    assert set(result.selected) <= set(result.ranking) <= set(range(X.shape[1]))


def _shares(shares, labels):
    known = shares[labels >= 0]
    assert (known >= 0).all()
    assert_allclose(known.sum(axis=1), 1, rtol=1e-4)


def _representatives(result, X, options):
    assert len(set(result.indices)) == len(result.indices) > 0
    if options.get("nan_policy") == "omit":
        assert set(result.indices) <= set(np.flatnonzero(~_has_nan(X)))
    if isinstance(size := options.get("size"), int):
        assert len(result.indices) == size or result.notes


def _split(result, X, options):
    assert min(len(result.train), len(result.test)) > 0
    assert not set(result.train) & set(result.test)


def _fuzzy(result, X, options):
    _shares(result.memberships, result.labels)
    assert np.isfinite(result.centers).all()
    if "init" not in options:
        cells, centers = X.astype(float) / 4, result.centers.astype(float) / 4
        slack = 1e-5 * np.nanmax(np.abs(cells)) + 1e-44
        assert (centers >= np.nanmin(cells, axis=0) - slack).all()
        assert (centers <= np.nanmax(cells, axis=0) + slack).all()


def _factors(result, X, options):
    for factor in result.weights, result.components:
        assert (np.isfinite(factor) & (factor >= 0)).all()
    if top := np.nanmax(X):
        wide = np.longdouble
        fit = result.weights.astype(wide) @ result.components.astype(wide)
        error = np.sqrt(np.nansum(((X - fit) / top) ** 2) / np.nansum((X / wide(top)) ** 2))
        if np.finfo(wide).maxexp > 1024 and error < 1e100:
            assert_allclose(result.relative_error, float(error), rtol=0.02, atol=0.02)


def _similarity(result, X, options):
    assert (np.isfinite(result.factor) & (result.factor >= 0)).all()


def _neighbors(result, X, options):
    found = result.indices[:, 0] >= 0
    assert (result.distances[found, 1:] >= result.distances[found, :-1]).all()
    assert all(len(set(row)) == len(row) for row in result.indices[found].tolist())
    if not options.keys() & {"metric", "theiler", "queries"} and found.all() and len(X) < 300:
        top = max(np.abs(X.astype(float)).max(), 1e-300)
        with np.errstate(over="ignore"):
            gaps = X[:, None].astype(float) / 2 - X.astype(float) / 2
            halves = np.sort(np.hypot.reduce(np.abs(gaps), axis=2))
            expected = 2 * halves[:, 1 : 1 + result.indices.shape[1]]
        assert_allclose(result.distances, expected, rtol=1e-6, atol=max(1e-120 * top, 1e-321))


def _pairs(result, X, options):
    assert (np.diff([0, *result.counts, result.n_pairs]) >= 0).all()


_CHECKS = {
    dp.Dimension: _dimension,
    dp.FeatureSelection: _features,
    dp.ClusterAssignments: lambda result, *_: _shares(result.posteriors, result.labels),
    dp.Representatives: _representatives,
    dp.RowSplit: _split,
    dp.FuzzyClusters: _fuzzy,
    dp.Factorization: _factors,
    dp.SimilarityFactor: _similarity,
    dp.Neighbors: _neighbors,
    dp.PairCounts: _pairs,
}
