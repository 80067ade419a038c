"""The public reader."""

import warnings

import pandas as pd

from ._parts import Parts
from ._sheet import Options
from ._stored import Source


def read_table(
    source: Source,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip_rows: int = 0,
    encoding: str | None = None,
    sheet: str | None = None,
    quotes: bool | None = None,
    dayfirst: bool | None = None,
) -> pd.DataFrame:
    """Read a table from text, Parquet, xlsx or npy, gzipped or not.

    The format comes from the file's content. Titles, units, footnotes and empty rows and columns
    are skipped. Each option overrides what would be found out; the command has them as flags.

    Parameters
    ----------
    source : path or file
        ``"-"`` is standard input. A folder or a pattern stands for its Parquet or CSV files.
    separator : str, optional
        One character. A blank stands for any run of blanks and tabs.
    decimal : {".", ","}, optional
    header : bool, optional
        Whether a row names the columns. Without one they are called "1", "2" and so on.
    skip_rows : int
        How many lines at the top to ignore.
    encoding : str, optional
    sheet : str, optional
        A workbook's sheet. The default is the visible one with the most numbers.
    quotes : bool, optional
        Whether double quotes enclose cells. By default they do, but it is an error if they would
        enclose lines that look like rows.
    dayfirst : bool, optional
        Whether 01/02/2024 is in February. A column of dates that does not show its order stays
        text, with a warning.

    Returns
    -------
    pandas.DataFrame
        Its index is the line of each row in a text file, or its row in a sheet, counted from 1.
        ``attrs["source"]`` says what was read and what was skipped.

    Notes
    -----
    - Separators are tabs, semicolons, commas, bars, or runs of blanks. A quoted cell may hold
      separators and line breaks, and a quote without a partner is an ordinary character.
    - Numbers may be spelt as ``1,5``, ``1,234.5``, ``1.234,5``, ``1 234,5``, ``$12``, ``12%`` (12),
      ``(6.61)`` (-6.61) or ``1.0D+03``. Long identifiers stay exact. "true" and "false" are truth
      values in any case. Other cells are text, without blanks at their ends.
    - Dates are ISO 8601, or have the day and month in digits or an English month's name, with or
      without a time. Mixed offsets are given in UTC.
    - A header may be absent, one name short as R writes it, or a run of positions, years or
      wavelengths. Group names above it and its repeats are skipped.
    - Encodings are UTF-8, UTF-16, and the Windows code pages 1250, 1251, 1252, 932, 936, 949 and
      950. They are judged on the first 256 kB, and a later byte that does not fit is an error.
    - In a sheet, a cell merged down a column fills its rows, and stray cells far from the table are
      named and skipped. A Parquet file keeps the index that was stored with it.
    - In a folder, names that start with "." or "_" are passed over, "part.2" comes before
      "part.10", and a part may be empty. Rows are counted through all files. Folders named like
      "year=2024" give no columns to text files, and a warning says so.

    The layout is judged on the first 400 lines, or 200 rows of a sheet, and checked against the
    rest. A line may have 500,000 fields, and a quoted cell 2**24 characters. A file that would not
    fit in the free memory is refused before it is read.

    Examples
    --------
    >>> from io import StringIO
    >>> table = read_table(StringIO("Trial 7\\n\\nx;y\\n1,5;2\\n2,5;?\\n"))
    >>> table.to_numpy().tolist()
    [[1.5, 2.0], [2.5, nan]]
    >>> table.index.tolist()
    [4, 5]
    """
    options = Options(separator, decimal, header, skip_rows, encoding, sheet, quotes, dayfirst)
    found = Parts(source, options).read()
    for doubt in found.doubts:
        warnings.warn(doubt, stacklevel=2)
    found.frame.attrs["source"] = ". ".join([found.description(), *found.doubts])
    return found.frame
