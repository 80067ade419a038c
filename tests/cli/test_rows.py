"""The subcommands that choose rows."""

import json

import datapith as dp
import numpy as np
import pandas as pd


def test_a_second_round_keeps_the_labelled_rows(run, frame):
    frame.assign(label=np.where(frame.index % 150 == 0, 0, np.nan)).to_csv("all.csv", index=False)
    flags = "--size", "21", "--keep", "label", "--stratify", "name", "-t", "y", "--json"
    found = json.loads(run("representatives", "all.csv", *flags).out)
    assert set(range(0, 1500, 150)) < set(found["indices"])
    assert frame.name[found["indices"]].value_counts().tolist() == [3] * 7
    own = np.array(found["stand_ins"]) == found["indices"][0]
    assert np.isclose(found["traits"][0]["target"], frame.y[own].mean())


def test_a_cover_is_written_in_its_order(run, table, frame):
    flags = "-c", "a,b", "--size", "9", "--objective", "cover", "--weights", "twice"
    assert run("representatives", table, *flags, "-o", "cover.csv").status == 0
    found = dp.select_representatives(
        frame[["a", "b"]], size=9, objective="cover", sample_weight=frame.twice
    )
    assert pd.read_csv("cover.csv").id.tolist() == found.indices.tolist()


def test_a_split_writes_every_row_once(run, table, frame):
    status, out, _ = run("split", table, "-n", "10%", "--train", "a.csv", "--test", "b.parquet")
    assert (status, out) == (0, "1,350 rows to train on and 150 to test on, by distribution\n")
    train, test = pd.read_csv("a.csv"), pd.read_parquet("b.parquet")
    assert sorted([*train.id, *test.id]) == list(range(1500))
    assert abs(test.y.mean() - frame.y.mean()) < 0.005
    assert "one file" in run("split", table, "--train", "a.csv", "--test", "a.csv").err
    assert "is the input" in run("split", table, "--train", table).err
    assert "--test-size is 1500" in run("split", table, "-n", "1500").err
