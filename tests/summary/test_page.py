import dataclasses
import html
import pickle
import re

import datapith as dp
import numpy as np
import pandas as pd
import pytest
from datapith import _native
from datapith._input.table import Table
from datapith._results.dimension import Detail
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr
from sklearn.datasets import make_swiss_roll

pytestmark = pytest.mark.filterwarnings("ignore::datapith.UnreliableWarning")


def text_of(page):
    return " ".join(
        html.unescape(re.sub(r"<style.*</style>|<[^>]*>", " ", page, flags=re.S)).split()
    )


def model_of(X):
    return dp.select_representatives(X, size=5, standardize=False)._model


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    minutes, age, noise = random.uniform((0, 20, 0), (300, 80, 1), (1200, 3)).round(1).T
    plan = random.choice(["basic", "gold", "trial"], 1200)
    left = (minutes > 240) | (plan == "trial") & (noise > 0.3)
    columns = {"id": [f"C{i:05}" for i in range(1200)], "minutes": minutes, "charge": minutes / 4}
    columns |= {"age": np.where(noise < 0.05, np.nan, age), "plan": plan}
    return pd.DataFrame(columns | {"left": np.where(left, "yes", "no")})


def test_the_page_says_what_drives_the_target_and_what_can_go(frame, tmp_path):
    summary = dp.summarize(frame, "left")
    page = summary.to_html(tmp_path / "page.html", title="Customers")
    assert (tmp_path / "page.html").read_text("utf-8") == page
    text, trial = text_of(page), frame.left[frame.plan == "trial"]
    assert f"trial {(trial == 'yes').mean():.0%} {len(trial)} rows" in text
    assert re.search(r"(minutes|charge) → (minutes|charge), 100%", text)
    assert re.search(rf"age number, median [\d.]+ {frame.age.isna().sum()} gaps", text)
    assert "id identifier no gaps an identifier" in text
    for row in summary.representatives.indices:
        assert f"row {row} id: C{row:05} left: {frame.left[row]}" in text


def test_one_description_serves_the_terminal_the_notebook_and_the_page(frame):
    summary = dp.summarize(frame.drop(columns="left"))
    sentences = re.split(r"(?<=\.) ", " ".join(repr(summary).split()).partition(" # rows")[0])
    assert len(sentences) > 6
    for shown in (text_of(summary._repr_html_()), text_of(summary.to_html())):
        for sentence in sentences:
            assert re.sub("^(Dimension|Columns|Rows) ", "", sentence) in shown


def test_a_leak_is_named_beside_what_predicts_without_it(frame):
    summary = dp.summarize(frame.assign(closed=frame.left == "yes"), "left")
    assert 'column "closed" gives the target away' in repr(summary)
    assert re.search(r"predict left: [^.]*plan", " ".join(repr(summary).split()))
    without = dp.summarize(frame, "left").representatives
    assert summary.representatives.indices.tolist() == without.indices.tolist()
    assert "Gives the target away (1)" in summary.to_html()


def test_a_group_is_not_described_twice_by_copies_of_a_column(frame):
    for group in dp.summarize(frame).representatives.traits:
        assert not {"minutes", "charge"} <= {trait.column for trait in group.traits}


def test_a_pickle_leaves_the_table_behind(frame):
    stored = pickle.dumps(dp.summarize(frame, "left"))
    assert frame.minutes[17].tobytes() not in stored
    assert "What each kept column adds" in pickle.loads(stored).to_html()


@pytest.mark.parametrize(
    "table",
    [
        np.arange(6.0).reshape(3, 2),
        np.ones((50, 3)),
        np.random.default_rng(0).normal(size=200),
        np.random.default_rng(0).normal(size=(200, 3)) * 1e300,
        pd.DataFrame({"a": list("xyz") * 40, "b": list("pq") * 60}),
        pd.DataFrame(
            {"on": pd.date_range("2020", periods=90, freq="37h"), "v": list(np.eye(90)[:, :4])}
        ),
    ],
)
def test_odd_tables_have_a_page(table):
    page = dp.summarize(table).to_html()
    assert "Every column" in page
    assert not re.search(
        r"\b(nan|inf|None\b(?! of| can))", re.sub(r"<style.*</style>", "", page, flags=re.S)
    )


def test_the_page_of_a_wide_table_names_every_column_and_is_small():
    random = np.random.default_rng(0)
    values = random.normal(size=(60, 3)) @ random.normal(size=(3, 6000))
    page = dp.summarize(pd.DataFrame(values).add_prefix("gene_")).to_html()
    assert len(set(re.findall(r"gene_\d+", page))) == 6000
    assert len(page.encode()) < 2_000_000


def test_the_map_unrolls_a_curved_sheet():
    X = make_swiss_roll(3000, random_state=0)[0]
    found = _native.map_rows(Table(X), model_of(X), [])
    x, height, z = X[found["rows"]].T
    along, across = found["places"].T
    assert abs(spearmanr(np.hypot(x, z), along)[0]) > 0.95
    assert abs(spearmanr(height, across)[0]) > 0.9


def test_the_map_keeps_kinds_of_row_apart_at_any_thread_count():
    random = np.random.default_rng(0)
    kinds = np.arange(600) % 6
    X = random.normal(size=(600, 10)) + 8 * np.eye(10)[kinds]
    one, two = (_native.map_rows(Table(X), model_of(X), [3], n_jobs=n) for n in (1, 2))
    assert one["places"].tobytes() == two["places"].tobytes()
    nearest = cdist(one["places"], one["places"]).argsort(axis=1)[:, 1]
    assert (kinds[one["rows"]] == kinds[one["rows"][nearest]]).mean() > 0.99


@pytest.mark.parametrize("n_rows", [500, 30_000])
def test_a_row_that_breaks_a_relation_is_the_most_unusual(n_rows):
    a, b = np.random.default_rng(0).uniform(size=(2, n_rows))
    X = np.column_stack([a, b, a, a, a])
    X[123] = [0.1, 0.5, 0.1, 0.9, 0.1]
    row, remoteness, oddities = _native.unusual_rows(Table(X), model_of(X), 5)[0]
    assert (row, oddities[0][0]) == (123, 3)
    if n_rows == 500:
        scores = np.sort(cdist(X, X), axis=1)[:, 1:6].mean(axis=1)
        assert remoteness == pytest.approx(scores[123] / np.median(scores), rel=0.1)


def test_the_bins_of_a_trend_hold_every_row_once():
    random = np.random.default_rng(0)
    x = np.where(random.random(3000) < 0.6, 0, random.normal(size=3000).round(1))
    y = x + random.normal(size=3000)
    x[:100], y[50:200] = np.nan, np.nan
    *ranges, gaps = _native.target_trends(Table(x[:, None]), [0], y, False)[0]
    assert (gaps["n_rows"], gaps["target"]) == (50, pytest.approx(y[:50].mean()))
    assert sum(own["n_rows"] for own in ranges) == 2800
    assert (0, 0) in [own["range"] for own in ranges]
    for own in ranges:
        low, high = own["range"]
        assert own["target"] == pytest.approx(np.nanmean(y[(low <= x) & (x <= high)]))


def test_groups_that_share_their_strongest_traits_read_differently():
    sex, cabin = np.random.default_rng(0).integers(0, (2, 3), (900, 2)).T
    copies = {name: np.array(["f", "m"])[sex] for name in ("sex", "title", "pronoun")}
    table = pd.DataFrame(copies | {"cabin": np.array(list("abc"))[cabin]})
    groups = dp.summarize(table, size=6).representatives.traits
    assert len({frozenset(trait.level for trait in own.traits) for own in groups}) == 6
    assert all(len(own.traits) == 2 for own in groups)


def test_the_dimension_is_drawn_against_the_level_of_detail(frame):
    summary = dp.summarize(frame)
    details = (Detail(0.2, 1), Detail(0.01, 9))
    dimension = dataclasses.replace(summary.dimension, details=details)
    text = text_of(dataclasses.replace(summary, dimension=dimension).to_html())
    assert re.search(r"80% of the variation 1 .*\(the answer\) .*99% of the variation 9", text)
