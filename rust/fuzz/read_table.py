"""Reads damaged and odd files. Anything but a table or a refusal that names the input is a fault.

python rust/fuzz/read_table.py rust/fuzz/corpus/read_table -max_total_time=600 -timeout=20
"""

import gzip
import io
import sys
import warnings
from pathlib import Path

import atheris
import numpy as np
import pandas as pd

with atheris.instrument_imports(include=["datapith"]):
    from datapith.io import read_table

#: The first byte of an input picks one.
OPTIONS = [{}] * 8 + [
    {"separator": ";"},
    {"separator": " "},
    {"decimal": ","},
    {"header": True},
    {"header": False},
    {"skip_rows": 2},
    {"encoding": "utf-16"},
    {"sheet": "Sheet1"},
    {"quotes": False},
    {"dayfirst": True},
]
TEXTS = [
    "a,b,c\n1,2.5,x\n3,NA,y\n5,1e3,z\n",
    'Title\n\nx;"y; z"\nm;kg\n1,5;1.234,5\n2,5;?\nSource: none\n',
    "# comment\n 1  2\t3\n 4  5\t6\n",
    'día\tcost\tshare\r\n2020-01-01\t"$1,200"\t5%\r\n2020-01-02\t(3)\t7%\r\n',
    "sep=|\n|a|a|\n|1|−2|\n|inf|True|\n",
    "day,time,ok\n25/03/24,2024-03-31T01:00+01:00,true\n1 Apr 2024,2024-03-31T03:00+02:00,\n",
    'cap,smell\nflat,"a\n""b"""\nbell,15" wide\n',
    "id;x\n9007199254740993;1,0D+03\n;(6,61)\n007;2\n",
]


def examples():
    for text in TEXTS:
        yield from (text.encode(), text.encode("utf-16"), gzip.compress(text.encode()))
    frame = pd.DataFrame({"a": [1.5, 2.0, np.nan], "b": ["x", "y", "z"]})
    frame = frame.assign(day=pd.date_range("2024", periods=3), ok=[True, False, True])[::2]
    for save in frame.to_parquet, frame.to_excel, lambda file: np.save(file, np.eye(3)):
        save(file := io.BytesIO())
        yield file.getvalue()


def read(content):
    options = OPTIONS[content[0] % len(OPTIONS)] if content else {}
    try:
        table = read_table(io.BytesIO(content[1:]), **options)
    except ValueError as error:
        if not str(error).startswith("cannot read the input: "):
            raise
    except MemoryError as error:
        if "MB are free" not in str(error):
            raise
    else:
        assert table.columns.is_unique
        assert table.attrs["source"]


if __name__ == "__main__":
    corpus = Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    for number, example in enumerate(examples()):
        (corpus / f"example-{number}").write_bytes(b"\0" + example)
    warnings.simplefilter("error")
    # The reader's own doubts, such as of the order of day and month.
    warnings.filterwarnings("ignore", "Column |The formulas ", UserWarning)
    atheris.Setup(sys.argv, read)
    atheris.Fuzz()
