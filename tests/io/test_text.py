import gzip
import io

import numpy as np
import pytest
from datapith._input.table import as_table
from datapith.io import read_table
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from support import shared_path

nan = np.nan
ROWS = [[1.5, 20, -3.25], [2.5, 10, 4.0], [0.125, 30, 1000.5]]
BODY = "1.5,20,-3.25\n2.5,10,4\n0.125,30,1000.5\n"
PLAIN = "a,b,c\n" + BODY
EUROPEAN = PLAIN.replace(",", ";").replace(".", ",")


def read(content, **options):
    stream = io.StringIO(content) if isinstance(content, str) else io.BytesIO(content)
    return read_table(stream, **options)


SAME_TABLE = {
    "plain": PLAIN,
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", "|"),
    "blanks": " " + PLAIN.replace(",", " \t ").replace("\n", "  \n  "),
    "space after commas": PLAIN.replace(",", ", "),
    "decimal commas": EUROPEAN,
    "decimal commas and blanks": EUROPEAN.replace(";", " "),
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "quoted decimal commas": '"' + EUROPEAN.replace(";", '","').replace("\n", '"\n"')[:-1],
    "thousands": PLAIN.replace("1000.5", '"1,000.5"'),
    "european thousands": EUROPEAN.replace("1000,5", "1.000,5"),
    "spaced thousands": EUROPEAN.replace("1000,5", "1\u202f000,5"),
    "signs": PLAIN.replace("-", "−").replace("20", "20%").replace("2.5", "$2.5"),
    "windows": PLAIN.replace("\n", "\r\n"),
    "old mac": "Title\r\r" + PLAIN.replace("\n", "\r"),
    "title": "Results, 2024\n\n" + PLAIN,
    "padded title": "Results 2024,,\n,,\n" + PLAIN,
    "quoted title": '"Results\nof 2024"\n' + PLAIN,
    "metadata": "Device,X1\nRows,3\nVersion,2.5\n" + PLAIN,
    "long preamble": "# setting 5 of the device was on, as always\n" * 150 + PLAIN,
    "sep line": "sep=;\n" + EUROPEAN,
    "units": "a,b,c\ncm,kg,s\n" + BODY,
    "groups": "size,size,other\n" + PLAIN,
    "commented header": "# " + PLAIN,
    "savetxt": "# made today\n# " + PLAIN.replace(",", " "),
    "comment": PLAIN.replace("\n2.5", "\n# checked\n2.5"),
    "repeated header": PLAIN.replace("\n2.5", "\na,b,c\n2.5"),
    "empty rows": PLAIN.replace("\n2.5", "\n\n,,\n  \n2.5") + ",,\n\n",
    "empty first row": PLAIN.replace("c\n", "c\n\n"),
    "empty columns": "".join(f",{line.replace(',', ',,', 1)},\n" for line in PLAIN.split()),
    "trailing separators": "a,b,c\n" + BODY.replace("\n", ",\n"),
    "footnote": PLAIN + "\nSource: the lab\n",
    "long footnote": PLAIN.replace(",", " ") + "\nThese came from the lab in the year 2020\n",
    "total": PLAIN + "Total,60,1001.25\n",
    "fence": f"```csv\n{PLAIN}```\n",
    "byte order mark": PLAIN.encode("utf-8-sig"),
    "utf-16": PLAIN.replace(",", "\t").encode("utf-16"),
    "utf-16 without a mark": PLAIN.encode("utf-16-le"),
    "gzip": gzip.compress(EUROPEAN.encode()),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_ordinary_forms_give_the_same_table(form, tmp_path):
    content = SAME_TABLE[form]
    path = tmp_path / "table.dat"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    table = read_table(path)
    assert list(table) == ["a", "b", "c"]
    assert_array_equal(table.to_numpy(), np.array(ROWS), strict=True)


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        (BODY, ["1", "2", "3"], ROWS),
        ("Title\n" + BODY, ["1", "2", "3"], ROWS),
        ("0,1,2\n" + BODY, ["0", "1", "2"], ROWS),
        ("2019,2020,2021\n" + BODY, ["2019", "2020", "2021"], ROWS),
        ("x,10,20\n" + BODY, ["x", "10", "20"], ROWS),
        ("?,?,1\n" + BODY, ["1", "2", "3"], [[nan, nan, 1], *ROWS]),
        ("0,1\n1,1\n2,0\n", ["1", "2"], [[0, 1], [1, 1], [2, 0]]),
        ("x\n1,5\n2,25\n", ["x"], [[1.5], [2.25]]),
        ("x,y\n1,5\n2,25\n", ["x", "y"], [[1, 5], [2, 25]]),
        ("1.5\n2.5\n", ["1"], [[1.5], [2.5]]),
        ("x,x,\n1,2,3\n", ["x", "x (2)", "3"], [[1, 2, 3]]),
        ('"x" "y"\n"1" 0.5 2\n"2" 1.5 4\n', ["index", "x", "y"], [[1, 0.5, 2], [2, 1.5, 4]]),
        ("x,y\nNA,1\n#DIV/0!,2\n?,\n4,-\n", ["x", "y"], [[nan, 1], [nan, 2], [nan, nan], [4, nan]]),
        ("Room 1\t2.5\nRoom 2\t3.5\n", ["2"], [[2.5], [3.5]]),
        ("a, cm;b, cm\n1,5;2,5\n3,5;4,5\n", ["a, cm", "b, cm"], [[1.5, 2.5], [3.5, 4.5]]),
        ("x;y\n1.234;5.678\n2.345;6.789\n", ["x", "y"], [[1.234, 5.678], [2.345, 6.789]]),
        ("By,me\nRows,3\n\nname,x\na,1\nb,2\nc,3\n", ["x"], [[1], [2], [3]]),
        ("name,x\na,NA\nb,2\nc,3\n", ["x"], [[nan], [2], [3]]),
        ("x,y\n1,\n3,\n5,\n7,8\n", ["x", "y"], [[1, nan], [3, nan], [5, nan], [7, 8]]),
    ],
)  # fmt: skip
def test_headers_and_marks_are_told_from_data(content, names, rows):
    table = as_table(read(content))
    assert table.names == names
    assert_array_equal(table.values, rows)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Größe", "cp1252"),
        ("año €", "cp1252"),
        ("Длина волны", "cp1251"),
        ("長さと幅", "cp932"),
        ("👩‍🔬 µm", "utf-8"),
        ("Größe", "utf-16"),
    ],
)
def test_encodings_of_spreadsheets(name, encoding):
    assert list(read(f"{name},b,c\n{BODY * 300}".encode(encoding))) == [name, "b", "c"]


def test_what_first_shows_deep_in_a_file():
    text = "x;name\n" + "1;a\n" * 100_000 + "2,5;Café;\n"
    assert read(text).iloc[-1].tolist() == [2.5, "Café"]
    with pytest.raises(ValueError, match="it is not utf-8 text; name its encoding"):
        read(text.encode("cp1252"))


@pytest.mark.parametrize("units", [",,$", "-,,kg", "(m),[s],-"])
def test_a_row_of_units_is_skipped(units):
    table = read(f"a,b,c\n{units}\n{BODY}")
    assert (list(table), table.to_numpy().tolist()) == (["a", "b", "c"], ROWS)


def test_it_says_what_was_read_and_keeps_line_numbers():
    table = read("Title\n\n" + EUROPEAN.replace("\n2", "\n\n2"))
    assert table.index.tolist() == [4, 6, 7]
    assert table.attrs["source"] == (
        "3 rows and 3 columns: separated by semicolons, decimal commas, header on line 3, "
        "skipped line 1, skipped 2 empty lines"
    )


@pytest.mark.parametrize("line", [2, 3, 4, 900])
@pytest.mark.parametrize("other", ["", ",a", ",1"])
def test_a_stray_word_is_named_by_its_line(line, other):
    lines = ["x,y" if other else "x"] + [f"{i}.5{other}" for i in range(1000)]
    lines[line - 1] = "about 5" + other
    with pytest.raises(ValueError, match=f'"about 5" at line {line};'):
        as_table(read("\n".join(lines)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        ("a,b\n", "it has a header but no rows"),
        ("x\ty\n1,234\t5\n2,345\t6\n", '"1,234" may have decimals or thousands.*--decimal'),
        ("x;y\n987;1\n1.234;2\n", "--decimal"),
        (PLAIN + "1,2,3,4\n" + BODY, 'line 5 has a field too many, "4'),
        (PLAIN + BODY * 300 + "1,2,3,4,5\n" + BODY * 300, "line 905 has a field too many"),
        ("a,b,c\n1,2,3,4,5,6\n" + BODY * 2, "line 2 has"),
        (PLAIN + BODY * 300 + BODY.replace(",", ";") * 9, "line 905 is separated by semicolons"),
        (b"\x89PNG\r\n\x1a\n", "it is a picture.*--method image"),
        (b"MATLAB 5.0 MAT-file, Platform: posix", "it is a MATLAB file"),
        ('{"a": [1, 2]}', "JSON"),
        (gzip.compress(PLAIN.encode())[:-9], "damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "save it as plain xlsx"),
        (bytes(range(256)) * 9, "it is not text, Parquet"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_options_settle_what_is_ambiguous():
    assert read("x\ty\n1,234\t5\n", decimal=".").iloc[0, 0] == 1234
    assert read("x\ty\n1,234\t5\n", decimal=",").iloc[0, 0] == 1.234
    assert list(read("7,3\n1,2\n", header=True)) == ["7", "3"]
    assert len(read("0,1,2\n" + BODY, header=False)) == 4
    assert read("1,5\n2,5\n", separator=";").iloc[:, 0].tolist() == [1.5, 2.5]
    assert read("9,9,9\n" * 500 + PLAIN, skip_rows=500).index.tolist() == [502, 503, 504]
    assert list(read("é\n1\n".encode("mac_roman"), encoding="mac_roman")) == ["é"]


@given(
    seed=st.integers(0, 1000),
    shape=st.tuples(st.integers(2, 30), st.integers(2, 9)),
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", " .", " ,", "|."]),
    end=st.sampled_from(["\n", "\r\n"]),
    title=st.sampled_from(["", "Run 12", "Data, 2020; final"]),
    header=st.booleans(),
    digits=st.sampled_from([1, 2, 6]),
)
def test_any_table_survives_saving(seed, shape, marks, end, title, header, digits):
    values = np.random.default_rng(seed).normal(0, 50, shape).round(digits)
    lines = [title, ""] * bool(title) + [marks[0].join("abcdefghi"[: shape[1]])] * header
    lines += [marks[0].join(str(x).replace(".", marks[1]) for x in row) for row in values]
    np.testing.assert_allclose(read(end.join(lines)).to_numpy(), values, rtol=1e-15)


@pytest.mark.parametrize(
    ("name", "shape", "first"),
    [
        ("student-mat.csv", (395, 16), [18, 4]),
        ("auto_imports.csv", (201, 16), [3, nan]),
        ("auto-mpg.data", (398, 8), [18, 8]),
        ("segmentation.data", (205, 19), [140, 125]),
        ("no2.csv", (74, 6), [9.685031, 53.524181]),
        ("finpines.txt", (126, 4), [-1.993875, 0.9297642]),
    ],
)
def test_files_as_published(name, shape, first):
    values = as_table(read_table(shared_path(f"data/as-found/{name}"))).values
    assert values.shape == shape
    assert_array_equal(values[0, :2], first)


def test_a_column_may_be_named_inf():
    assert read("a,inf\n1.5,2\n3,4\n5,6\n").columns.tolist() == ["a", "inf"]
