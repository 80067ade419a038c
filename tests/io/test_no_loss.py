"""Files that a reader can get wrong without a word."""

import datetime
import io

import datapith as dp
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from datapith._input.table import as_table
from datapith.io import read_table
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

FRAME = pd.DataFrame(np.random.default_rng(0).uniform(size=(240, 2)), columns=["a", "b"])


def read(text, **options):
    return read_table(io.StringIO(text), **options)


def reviews(opening, closing):
    texts = {1000: opening, 4000: closing}
    return "x\ttext\ty\n" + "".join(f"{i}\t{texts.get(i, 'fine')}\t{i}.5\n" for i in range(5000))


def test_a_lone_quote_swallows_no_rows():
    table = read(reviews('"great', 'a 15" laptop'))
    assert table.x.tolist() == list(range(5000))
    assert table.text.iloc[[1000, 4000]].tolist() == ['"great', 'a 15" laptop']


def test_lone_quotes_that_pair_up_are_an_error_with_their_lines():
    text = reviews('"great', 'it is 15"')
    with pytest.raises(ValueError, match=r"line 1002 and closes on line 4002.*--no-quotes"):
        read(text)
    assert len(read(text, quotes=False)) == 5000


@pytest.mark.parametrize("n_whole", [500, 30_000])
def test_a_late_decimal_comma_is_one(n_whole, tmp_path, in_pieces):
    (path := tmp_path / "a.csv").write_text("x;y\n" + "1;2\n" * n_whole + "8,980;3\n")
    assert read_table(path).x.iloc[-1] == 8.98
    assert in_pieces(path, 3 * n_whole)[-1].x.iloc[-1] == 8.98


def test_cells_with_line_breaks_leave_the_lines_right():
    table = read('x,text\n1,"a\nb\nc"\n2,d\n3,"e\r\nf"\n4,g\n')
    assert table.index.tolist() == [2, 5, 6, 8]
    assert table.text.tolist() == ["a\nb\nc", "d", "e\r\nf", "g"]


@pytest.mark.parametrize("cell", ["a;b;c", "a;1;c"])
def test_another_separator_inside_every_row_is_text(cell):
    table = read("x,tags,y\n" + f"0.5,{cell},2\n" * 3)
    assert table.iloc[0].to_dict() == {"x": 0.5, "tags": cell, "y": 2}


def test_numbers_of_accountants_and_of_fortran():
    table = read("x,y\n(6.61),1.0D+03\n2.5,-2.5d-01\n($3.00),4.0D+00\n")
    assert table.to_numpy().tolist() == [[-6.61, 1000], [2.5, -0.25], [-3, 4]]


def test_a_long_cell_near_the_top():
    table = read(f"x,text\n1,{'word.' * 28_000}\n2,b\n3,c\n")
    assert (table.x.tolist(), len(table.text.iloc[0])) == ([1, 2, 3], 140_000)


def test_long_identifiers_stay_exact():
    ids = [2**62 + i for i in range(100)]
    assert read("id,x\n" + "".join(f"{i},0.5\n" for i in ids)).id.tolist() == ids
    late = [1] * 100 + ids
    assert read("id,x\n" + "".join(f"{i},0.5\n" for i in late)).id.tolist() == late


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_table_without_numbers(separator):
    rows = [["cap", "smell"], ["flat", "none"], ["bell", "foul"], ["flat", "anise seed"]]
    table = read("".join(separator.join(row) + "\n" for row in rows))
    assert [list(table), *table.to_numpy().tolist()] == rows


@pytest.mark.parametrize(
    "format", ["%Y-%m-%d", "%Y-%m-%dT%H:%M:%S", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y"]
)
def test_dates_are_dates(format):
    days = [datetime.datetime(2024, 2, 1), datetime.datetime(2024, 3, 25)]
    assert read("day,x\n" + "".join(f"{day:{format}},1.5\n" for day in days)).day.tolist() == days


def test_day_and_month_are_not_guessed():
    text = "day,x\n01/02/2024,1.5\n03/04/2024,2.5\n"
    with pytest.warns(UserWarning, match='"01/02/2024" may have the day or the month first'):
        assert read(text).day.tolist() == ["01/02/2024", "03/04/2024"]
    assert read(text, dayfirst=True).day.dt.month.tolist() == [2, 4]
    assert read(text, dayfirst=False).day.dt.month.tolist() == [1, 3]


def test_a_late_piece_settles_the_order_of_dates(tmp_path, in_pieces):
    (path := tmp_path / "a.csv").write_text("day,x\n" + "01/02/2024,1\n" * 300 + "25/02/2024,2\n")
    assert_frame_equal(pd.concat(in_pieces(path)), read_table(path))


@pytest.mark.parametrize(("end", "encoding"), [("\r", "utf-8"), ("\r\n", "utf-16")])
def test_pieces_are_the_file(end, encoding, tmp_path, in_pieces):
    FRAME.to_csv(path := tmp_path / "a.csv", index=False, lineterminator=end, encoding=encoding)
    pieces = in_pieces(path)
    assert len(pieces) > 3
    assert_array_equal(pd.concat(pieces), FRAME)


def test_a_stored_index_is_no_dimension(tmp_path):
    polars = pytest.importorskip("polars")
    (part := FRAME[FRAME.a > 0.2]).to_parquet(path := tmp_path / "a.parquet")
    assert_frame_equal(read_table(path), part)
    for table in pq.read_table(path), polars.read_parquet(path):
        assert as_table(table).names == ["a", "b"]
        assert dp.pca_dimension(table).dimension == 2


def test_a_named_range_is_kept(tmp_path):
    frame = FRAME.set_axis(pd.RangeIndex(5, 485, 2, name="trial"))
    frame.to_parquet(tmp_path / "a.parquet")
    assert_frame_equal(read_table(tmp_path / "a.parquet"), frame)


def test_the_names_of_folders_are_columns(tmp_path, in_pieces):
    FRAME.assign(year=2020 + np.arange(240) % 3).to_parquet(tmp_path, partition_cols=["year"])
    expected = pd.read_parquet(tmp_path).astype(float).to_numpy()
    for table in read_table(tmp_path), pd.concat(in_pieces(tmp_path)):
        assert list(table) == ["a", "b", "year"]
        assert_array_equal(table.astype(float), expected)


def test_the_folders_of_text_files_are_named(tmp_path):
    (tmp_path / "year=2020").mkdir()
    FRAME.to_csv(tmp_path / "year=2020/a.csv", index=False)
    with pytest.warns(UserWarning, match='folders hold column "year"'):
        read_table(tmp_path)


def test_a_folder_keeps_its_index_and_order(tmp_path, in_pieces):
    dd = pytest.importorskip("dask.dataframe")
    frame = FRAME.set_axis(pd.Index(np.arange(240) ** 2, name="key"))
    dd.from_pandas(frame, 12).to_parquet(tmp_path)
    assert_frame_equal(read_table(tmp_path), frame)
    assert_frame_equal(pd.concat(in_pieces(tmp_path)), frame)


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_a_part_may_lack_rows_or_values(format, tmp_path, in_pieces):
    parts = [FRAME[:0], FRAME[:100].assign(b=None), FRAME[:0], FRAME[100:]]
    for i, part in enumerate(parts):
        getattr(part, f"to_{format}")(tmp_path / f"{i}.{format}", index=False)
    expected = FRAME.assign(b=FRAME.b.where(FRAME.index >= 100))
    assert_array_equal(read_table(tmp_path), expected)
    assert_array_equal(pd.concat(in_pieces(tmp_path)), expected)


def test_integers_with_gaps_stay_exact(tmp_path):
    pq.write_table(pa.table({"id": [2**62 + 1, None]}), tmp_path / "a.parquet")
    assert read_table(tmp_path / "a.parquet").id[0] == 2**62 + 1


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    for row in [["dose", "x"], [10, 1.5], [None, 2.5], [None, 3.5], [20, 4.5]]:
        book.active.append(row)
    return book


def saved(book):
    book.save(file := io.BytesIO())
    return io.BytesIO(file.getvalue())


def test_a_merged_cell_fills_its_rows(book):
    book.active.merge_cells("A2:A4")
    assert read_table(saved(book)).dose.tolist() == [10, 10, 10, 20]


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_the_visible_sheet_is_read(book, state):
    (hidden := book.create_sheet("cache")).sheet_state = state
    for row in FRAME.to_numpy().tolist():
        hidden.append(row)
    assert list(read_table(saved(book))) == ["dose", "x"]
    assert len(read_table(saved(book), sheet="cache")) == 240


def test_formulas_without_a_value_are_named(book):
    for row in range(1, 6):
        book.active[f"C{row}"] = f"=B{row}*2" if row > 1 else "twice"
    with pytest.warns(UserWarning, match="formulas in C2, C3.* have no stored value"):
        read_table(saved(book))


@pytest.mark.parametrize(
    ("above", "below"),
    [
        (["007", "12"], ["A1", "B2", "C3", "D4"]),
        (["true", "false"], ["true", "maybe"]),
        (["2024-01-05", "2024-02-06"], ["soon", "never", "late", "early"]),
        (["none"], ["red", "blue"]),
        (["01/02/2024"], ["25/02/2024"]),
    ],
)
def test_pieces_agree_on_the_type_of_a_column(tmp_path, in_pieces, above, below):
    cells = [*np.resize(above, 100), *np.resize(below, 140)]
    FRAME.assign(c=cells).to_csv(path := tmp_path / "table.csv", index=False)
    pieces, whole = in_pieces(path), read_table(path)
    assert len(pieces) > 3
    assert_frame_equal(pd.concat(pieces), whole)
