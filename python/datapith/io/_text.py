"""Delimited and blank-separated text."""

import codecs
import io
import itertools
import re
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import charset_normalizer
import pandas as pd

from ._layout import find_layout, separator_name, split
from ._sheet import Options, Sheet, from_block
from ._spelling import decimal_mark

#: What spreadsheets save in, most common first.
_ENCODINGS = ["utf_8", "cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949", "cp950"]
_WIDE_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be"]
_CHUNK_BYTES, _TAIL_BYTES = 1 << 18, 4096
#: The layout is judged on this many lines, or on fewer if they are long.
_HEAD_LINES, _FEWEST_HEAD_LINES, _HEAD_CHARACTERS = 400, 30, 20_000
#: Gaps that the parser knows. The rarer ones, which may be labels, are read afterwards.
_COMMON_GAPS = ["", "?", "NA", "N/A", "n/a", "NaN", "nan", "#N/A", "NULL"]


def read_text(source: Path | bytes, options: Options) -> Sheet:
    with _open(source) as file:
        encoding = options.encoding or _encoding(file)
        file.seek(0)
        text = io.TextIOWrapper(file, encoding, errors="replace", newline="")
        lines = _head(itertools.islice(text, options.skip_rows, None))
    separator, rows, block = find_layout(lines, options)
    numbers = [[row[j] for row in rows[block.start :] if j < len(row)] for j in block.numeric]
    decimal = options.decimal or decimal_mark(numbers, separator)
    if any(line.endswith("\r") for line in lines):
        # pandas miscounts the lines that it skips when they end in a bare carriage return.
        with io.TextIOWrapper(_open(source), encoding) as text:
            source, encoding = text.read().encode(), "utf_8"
    # The spare column takes a trailing separator, and shows a row that is too long.
    width = 1 + max(len(block.names), *map(len, rows[block.start :]), 0)

    def parse(**how: Any) -> pd.DataFrame:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            return pd.read_csv(
                source if isinstance(source, Path) else io.BytesIO(source),
                sep=r"\s+" if separator == " " else separator,
                encoding=encoding,
                compression=None,
                skiprows=block.start,
                header=None,
                names=range(width),
                skipinitialspace=separator != " " and any(separator + " " in x for x in lines),
                skip_blank_lines=False,
                keep_default_na=False,
                **how,
            )

    try:
        width = max(width, _last_lines_width(source, encoding, separator))
        cells = parse(decimal=decimal, na_values=_COMMON_GAPS)
    except pd.errors.ParserError as error:
        raise ValueError(_explained(str(error), separator, len(block.names))) from None
    except UnicodeError:
        raise ValueError(f"it is not {encoding} text; name its encoding with --encoding") from None
    form = [f"separated by {separator_name(separator)}"] * (len(block.names) > 1)
    form += ["decimal commas"] * (decimal == ",")
    form += [encoding.replace("_", "-")] * (not codecs.lookup(encoding).name.startswith("utf-8"))
    sheet = from_block(cells, block, rows, decimal, "line", form, lambda: parse(dtype=str))
    return sheet._replace(separator=separator)


def _open(source: Path | bytes) -> BinaryIO:
    return source.open("rb") if isinstance(source, Path) else io.BytesIO(source)


def _encoding(file: BinaryIO) -> str:
    """Judged on the first lines that are not plain ASCII, since digits say nothing."""
    sample = file.read(_CHUNK_BYTES)
    if b"\0" in sample[:4] or sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        sample, encodings = sample[:4096], _WIDE_ENCODINGS
    else:
        while sample and sample.isascii():
            sample = file.read(_CHUNK_BYTES)
        lines = (sample + file.readline()).splitlines()
        sample, encodings = b"\n".join(line for line in lines if not line.isascii()), _ENCODINGS
    if not sample:
        return "utf_8"
    matches = charset_normalizer.from_bytes(
        sample, threshold=10.0, cp_isolation=encodings, preemptive_behaviour=False
    )
    ranked = [
        (name not in ("utf_8", "utf_16"), match.chaos, encodings.index(name))
        for match in matches
        for name in match.could_be_from_charset
        if name in encodings
    ]
    if not ranked:
        raise ValueError("it is not text in a usual encoding; if it is text, pass --encoding")
    return encodings[min(ranked)[-1]]


def _last_lines_width(source: Path | bytes, encoding: str, separator: str) -> int:
    """The most fields at the end of the file, where a footnote may be wider than the table."""
    with _open(source) as file:
        file.seek(max(0, file.seek(0, io.SEEK_END) - _TAIL_BYTES))
        lines = file.read().decode(encoding, errors="replace").splitlines()[1:]
    return max(map(len, split(lines, separator)), default=0)


def _head(text: Iterable[str]) -> list[str]:
    lines: list[str] = []
    size = 0
    for line in itertools.islice(text, _HEAD_LINES):
        lines.append(line if lines else line.removeprefix("\ufeff"))
        # Preambles can be long, so only lines that are mostly digits count.
        size += len(line) * (3 * sum(map(str.isdigit, line[:300])) > len(line[:300]))
        if len(lines) >= _FEWEST_HEAD_LINES and size > _HEAD_CHARACTERS:
            break
    if not any(map(str.strip, lines)):
        raise ValueError("it is empty")
    return lines


def _explained(message: str, separator: str, width: int) -> str:
    if match := re.search(r"line (\d+), saw (\d+)", message):
        return (
            f"line {match[1]} has {match[2]} fields, but the table has {width} columns separated "
            f"by {separator_name(separator)}; mend that line, or pass --separator"
        )
    if match := re.search(r"EOF inside string starting at row (\d+)", message):
        return f"a quote opens near line {int(match[1]) + 1} and never closes; close or remove it"
    return " ".join(message.split())
