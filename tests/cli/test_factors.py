import json

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def mixes(run, tmp_path):
    """Counts of three sources in 30 columns, after a name."""
    rng = np.random.default_rng(0)
    counts = rng.poisson(30 * rng.gamma(0.4, size=(300, 3)) @ rng.gamma(0.4, size=(3, 30)))
    frame = pd.DataFrame(counts).add_prefix("band ")
    frame.insert(0, "name", [f"mix {i}" for i in range(300)])
    frame.to_csv(tmp_path / "mixes.csv", index=False)
    return frame


def test_nmf_chooses_the_rank_and_writes_the_weights(run, mixes):
    ran = run(
        "nmf", "mixes.csv", "--loss", "kullback-leibler", "--runs", "5", "-o", "out.csv", "--json"
    )
    found, written = json.loads(ran.out), pd.read_csv("out.csv")
    assert list(written) == ["component 0", "component 1", "component 2", *mixes]
    np.testing.assert_allclose(written.iloc[:, :3], found["weights"])
    assert found["reliable"]
    assert "3 components" in run("nmf", "mixes.csv", "-k", "3", "--report", "page.html").out


def test_a_consensus_at_a_guessed_rank_is_unreliable(run):
    np.save("noise.npy", np.random.default_rng(0).random((200, 20)))
    ran = run("nmf", "noise.npy", "--runs", "3")
    assert "1 component, unreliable" in ran.out
    assert "looks like noise" in ran.err
    assert "--components must be from 1 to 20" in run("nmf", "noise.npy", "-k", "21").err


def test_cmeans_counts_the_clusters_and_keeps_incomplete_rows_in_place(run):
    rng = np.random.default_rng(0)
    points = np.repeat(10 * np.eye(3), 100, axis=0) + rng.normal(size=(300, 3))
    points[7, 1] = np.nan
    pd.DataFrame(points, columns=list("abc")).to_csv("blobs.csv", index=False)
    assert "3 clusters" in run("cmeans", "blobs.csv", "-o", "out.csv", "--plot", "plot.png").out
    shares = pd.read_csv("out.csv").filter(like="cluster").to_numpy()
    assert np.flatnonzero(np.isnan(shares).any(axis=1)).tolist() == [7]
    assert len(set(shares[100:200].argmax(axis=1))) == 1
