"""A cluster of two processes gives the answers of memory, however the rows are cut."""

import dataclasses
from functools import cache

import dask.array as da
import dask.dataframe as dd
import datapith as dp
import datapith.dask as dpd
import numpy as np
import pandas as pd
import pytest
from support import allow_unreliable, codes, cube

pytestmark = [
    allow_unreliable,
    pytest.mark.filterwarnings("ignore:Sending large graph"),
    pytest.mark.usefixtures("client"),
]

#: More rows than are ever brought into one process.
MANY = 2_150_000


def cut(x, shares=(0.3, 0, 0.0004, 0.25, 0)):
    """Uneven chunks, two of them empty, whose sizes Dask does not know."""
    lengths = [int(share * len(x)) for share in shares]
    known = da.from_array(x, chunks=((*lengths, len(x) - sum(lengths)), -1), name=False)
    unknown = ((np.nan,) * known.numblocks[0], x.shape[1:])
    return known.map_blocks(np.asarray, chunks=unknown, dtype=x.dtype)


def assert_same(found, expected, rtol=0.0, but=()):
    for field in dataclasses.fields(expected):
        own, other = getattr(found, field.name), getattr(expected, field.name)
        if field.name in but or field.name[0] == "_":
            continue
        if dataclasses.is_dataclass(other):
            assert_same(own, other, rtol)
        elif isinstance(other, tuple) and all(isinstance(item, tuple) for item in other):
            assert own == other, field.name
        elif other is not None and np.asarray(other).dtype.kind == "f":
            atol = rtol * np.abs(np.nan_to_num(other)).max(initial=0)
            np.testing.assert_allclose(own, other, rtol=rtol, atol=atol, err_msg=field.name)
        else:
            np.testing.assert_array_equal(np.asarray(own), np.asarray(other), err_msg=field.name)


def check(name, x, *arguments, rtol=0.0, but=(), **options):
    found = getattr(dpd, name)(cut(x), *arguments, **options)
    assert_same(found, getattr(dp, name)(x, *arguments, **options), rtol, but)
    return found


def messy(n_rows=6000, width=4):
    """With repeats, gaps, a constant column, and a chunk in which no row is complete."""
    x = np.column_stack([cube(n_rows, width), np.ones(n_rows)])
    x[-500:] = x[:500]
    x[5::997, 1] = x[int(0.3 * n_rows) :][: n_rows // 1000, 0] = np.nan
    return x


@cache
def roll():
    u, v = np.random.default_rng(1).uniform(1, 3, (2, MANY))
    return np.column_stack([u * np.cos(3 * u), u * np.sin(3 * u), v])


def blobs(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    return rng.uniform(0, 1, (n_rows, 3)) + 3 * np.eye(3)[rng.integers(0, 3, n_rows)]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("morisita_dimension", {"scales": range(2, 16)}),
        ("morisita_dimension", {"scales": [4, 8, 40, 80], "order": 3, "bounds": (-0.5, 1.0)}),
        ("box_counting_dimension", {"scales": [3, 100, 2**20, 2**32]}),
        ("renyi_dimension", {"q": 1.5}),
        ("renyi_spectrum", {"scales": [4, 8, 64]}),
        ("intrinsic_dimension", {}),
        ("levina_bickel_dimension", {"theiler": 2}),
        ("two_nn_dimension", {"metric": "cosine"}),
        ("correlation_dimension", {"radii": [0.1, 0.2, 0.4]}),
        ("select_features", {"scales": range(3, 9)}),
        ("select_representatives", {"size": 20}),
    ],
)
def test_a_messy_table(name, options):
    check(name, messy(), nan_policy="omit", **options)


def test_cells_of_many_columns_in_single_precision():
    x = np.repeat(cube(1500, 70, 2), 2, axis=0).astype(np.float32)
    check("renyi_dimension", x, scales=[2, 5, 16], q=0.5)


def test_automatic_grids_take_the_same_sample():
    assert {"sampled", "duplicates"} < codes(
        check("morisita_dimension", messy(300_000), nan_policy="omit", random_state=3)
    )


@pytest.mark.parametrize(
    "options",
    [
        {"scales": [4, 10, 1000]},
        {"window": [(0, 0), (1, 0), (0.5, 1)]},
        {"window": np.tri(8, dtype=bool).T, "bounds": (0, 1)},
    ],
)
def test_the_spatial_index(options):
    points = np.sort(np.random.default_rng(0).uniform(size=(3000, 2)).round(2))[:, ::-1]
    check("morisita_index", points, n_simulations=39, **options)


def test_many_points_get_an_exact_index_and_no_envelope():
    found = dpd.morisita_index(cut(roll()), scales=[4, 16])
    expected = dp.morisita_index(roll(), scales=[4, 16], n_simulations=0)
    np.testing.assert_array_equal(found.index, expected.index)
    assert "no_envelope" in codes(found)


@pytest.mark.parametrize("name", ["intrinsic_dimension", "levina_bickel_dimension"])
def test_neighbours_among_many_rows(name):
    found = check(name, roll())
    assert found.dimension == pytest.approx(2, abs=0.03)
    # The height of the roll is unrelated to its other columns, and the default estimator says so.
    assert (found.n_samples, codes(found) - {"unrelated_columns"}) == (MANY, {"sampled"})


def test_repeats_in_different_chunks_are_merged():
    found = check("two_nn_dimension", np.concatenate([roll()[: MANY // 2]] * 2))
    assert found.dimension == pytest.approx(2, abs=0.08)
    assert (found.n_samples, codes(found)) == (MANY // 2, {"duplicates", "sampled"})


def test_pair_counts_of_many_rows_take_the_same_sample():
    found = check("correlation_dimension", roll()[:, 1:].astype(np.float32))
    assert "sampled" in codes(found)


@pytest.mark.parametrize("kind", ["none", "numbers", "labels"])
def test_features_of_a_data_frame(kind):
    frame = pd.DataFrame(np.random.default_rng(0).uniform(size=(120_000, 3)), columns=list("abc"))
    frame = frame.assign(note="text", d=frame.a**2)
    y = {"none": None, "numbers": frame.b * 2, "labels": (frame.c > 0.5).map(str)}[kind]
    lazy_y = None if y is None else dd.from_pandas(y, 2)
    found = dpd.select_features(dd.from_pandas(frame, 3), lazy_y)
    assert_same(found, dp.select_features(frame, y))
    assert "sampled" in codes(found)


@pytest.mark.parametrize("weighted", [False, True])
def test_fuzzy_cmeans(weighted):
    x = blobs(3000)
    x[900:902, 0] = np.nan
    weights = np.linspace(0, 5, len(x)) if weighted else None
    found = check("fuzzy_cmeans", x, 3, rtol=1e-6, nan_policy="omit", sample_weight=weights)
    assert isinstance(found.memberships, da.Array)


def test_fuzzy_cmeans_of_many_rows():
    x = blobs(140_000).astype(np.float32)
    check("fuzzy_cmeans", x, 3, rtol=1e-5, init=3 * np.eye(3), fuzziness=2, tol=0, max_iter=3)
    found, expected = dpd.fuzzy_cmeans(cut(x), 3), dp.fuzzy_cmeans(x, 3)
    assert found.objective == pytest.approx(expected.objective, rel=1e-5)


@pytest.mark.parametrize(
    "options",
    [{}, {"loss": "kullback-leibler", "l1": 0.1}, {"nan_policy": "omit", "init": "random"}],
)
@pytest.mark.parametrize("copies", [1, 470], ids=["fetched", "in_chunks"])
def test_nmf(options, copies):
    x = np.tile(blobs(3000), copies) * 1e-30
    if "nan_policy" in options:
        x[::7, 1] = np.nan
    found = check("nmf", x, 2, rtol=1e-6, max_iter=3, **options)
    assert isinstance(found.weights, da.Array)


def test_nmf_of_many_rows_starts_from_a_sample():
    x = np.tile(blobs(140_000), 10)
    found, expected = dpd.nmf(cut(x), 2, max_iter=5), dp.nmf(x, 2, max_iter=5)
    assert "sampled" in codes(found)
    residual = np.linalg.norm(x - found.weights.compute() @ found.components) / np.linalg.norm(x)
    assert found.relative_error == pytest.approx(residual)
    assert residual < 1.01 * expected.relative_error


def test_the_rank_and_the_consensus_of_many_rows_come_from_a_sample():
    rng = np.random.default_rng(0)
    parts = rng.gamma(0.3, size=(3, 32))
    x = rng.poisson(20 * rng.gamma(0.3, size=(140_000, 3)) @ parts).astype(np.float32)
    assert dpd.nmf(cut(x), max_iter=1).n_components == 3
    found = dpd.consensus_nmf(cut(x), 3, 2)
    assert "sampled" in codes(found)
    assert found.reliable
    residual = np.linalg.norm(x - found.weights.compute() @ found.components) / np.linalg.norm(x)
    assert found.relative_error == pytest.approx(residual, rel=1e-3)
    check("consensus_nmf", x[:500], 3, 2)
    check("fuzzy_cmeans", blobs(600), rtol=1e-6)


def test_representatives_of_many_rows():
    x = blobs(MANY)
    found = dpd.select_representatives(cut(x), 3, size=12, max_landmarks=256)
    stand_ins = found.stand_ins.compute()
    np.testing.assert_array_equal(np.bincount(stand_ins)[found.indices], found.weights)
    gaps = np.linalg.norm(x[:1000, None] - x[found.indices], axis=2)
    np.testing.assert_array_equal(stand_ins[:1000], found.indices[gaps.argmin(axis=1)])
    labels = found.labels.blocks[1].compute()
    np.testing.assert_array_equal(labels, found.predict(x[645_000:][: len(labels)]))
