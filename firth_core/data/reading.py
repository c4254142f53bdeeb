"""From the bytes of a file to a DataFrame, with a record of how it was read."""

import os
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from typing import IO

import pandas as pd

from firth_core.data.columns import Column, TextCells
from firth_core.data.describe import ColumnSummary, describe_column, reading_notes
from firth_core.data.grid import Grid, UnreadableFileError
from firth_core.data.isolation import read_isolated
from firth_core.data.layout import find_layout
from firth_core.data.limits import DEFAULT_LIMITS, Limits
from firth_core.data.model import DataModel
from firth_core.data.numbers import BOTH_MARKS
from firth_core.data.spec import ModelSpec, check_decimal, given_options
from firth_core.phrases import quoted

Source = str | os.PathLike[str] | bytes | IO[bytes] | IO[str]

_MARKS_BY_SEPARATOR: dict[str | None, frozenset[str]] = {",": frozenset("."), ";": BOTH_MARKS}
_ZIPPED = (b"PK\x03\x04", b"PK\x05\x06")
_XLS = b"\xd0\xcf\x11\xe0"
_LABELLED = {
    "sav": (b"$FL2", b"$FL3"),
    "dta": (
        b"<stata_dta>",
        *(bytes([version, order, 1, 0]) for version in range(104, 116) for order in (1, 2)),
    ),
    "sas7bdat": (bytes(12) + b"\xc2\xea\x81\x60",),
    "xport": (b"HEADER RECORD*******LIB",),
}


@dataclass(frozen=True)
class ReadOptions:
    """Corrections to how a file is read. None leaves the choice to the reader."""

    sheet: str | None = None
    header_row: int | None = None
    """The row of column names, counted from 1; 0 if there is none."""
    separator: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    """"." or ",": the decimal mark of values such as 1,204."""
    keep: tuple[str, ...] = ()
    """Words that are real levels here, though they usually mean missing, such as NA for North America."""

    def keywords(self) -> dict[str, object]:
        """The keyword arguments that make `read_data` read the file in this way."""
        return given_options(self)


@dataclass(frozen=True, eq=False)
class Dataset:
    """A file's table, and how it was read."""

    frame: pd.DataFrame
    """Indexed by the row numbers that the user sees in the file."""
    notes: tuple[str, ...]
    """What was skipped, in plain words."""
    found: ReadOptions
    """The sheet, header row, separator and encoding that were used."""
    sheets: tuple[str, ...]
    _columns: tuple[Column, ...]
    _descriptions: dict[str, str]

    def columns(self, spec: ModelSpec | None = None) -> tuple[ColumnSummary, ...]:
        """Each column's type, levels and missing values, after the corrections in `spec`."""
        return tuple(
            describe_column(
                self.frame, column, spec or ModelSpec(""), self._descriptions.get(column.name, "")
            )
            for column in self._columns
        )

    def notes_for(self, model: DataModel) -> tuple[str, ...]:
        """Everything that was skipped, merged or read as missing on the way to `model`."""
        used = {model.spec.outcome, model.spec.count, model.spec.total, *(model.spec.predictors or ())}
        read = [column for column in self._columns if column.name in used and column.values.dtype != "str"]
        merges = [f"{column.name}: {note}" for column in read for note in reading_notes(column)]
        return (*self.notes, *merges, *model.data_notes)


def read_data(
    source: Source,
    *,
    sheet: str | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    keep: tuple[str, ...] | list[str] = (),
    limits: Limits = DEFAULT_LIMITS,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, ODS, SPSS, Stata or SAS file from a path, bytes or an open file.

    The index holds the file's own row numbers. Numbers become floats and categories become Categoricals; a
    column that needs a decision stays as text, and `fit_data` asks if the model uses it.
    """
    options = ReadOptions(sheet, header_row, separator, encoding, decimal, tuple(keep))
    return read_file(source, options, limits=limits).frame


def read_file(
    source: Source, options: ReadOptions | None = None, *, limits: Limits = DEFAULT_LIMITS
) -> Dataset:
    """`read_data`, with the record of how the file was read. The kind of file is told from its content."""
    options = options or ReadOptions()
    check_decimal(options.decimal)
    content = _content(source, limits)
    extension = next((name for name, starts in _LABELLED.items() if content.startswith(starts)), None)
    if extension := extension or ("por" if b"SPSSPORT" in content[:600] else None):
        from firth_core.data.labelled import PROGRAMS, read_labelled

        reader = partial(read_labelled, extension, options.encoding, options.keep, limits)
        frame, columns, labels = read_isolated(f"{PROGRAMS[extension]} file", reader, content)
        return Dataset(frame, (), ReadOptions(), (), tuple(columns), labels)
    if content.startswith((*_ZIPPED, _XLS)):
        from firth_core.data.workbook import read_workbook

        read = partial(read_workbook, options.sheet, limits)
        grid = read_isolated("workbook", read, content) if content.startswith(_XLS) else read(content)
        return _from_grid(grid, options, limits)
    from firth_core.data.delimited import read_delimited

    return _from_grid(read_delimited(content, options.separator, options.encoding, limits), options, limits)


def example_cohort() -> bytes:
    """A CSV file of simulated patients, in which every one with faecal peritonitis died."""
    return files(__package__).joinpath("simulated-cohort.csv").read_bytes()


EXAMPLE_SPEC = ModelSpec("died", ("age", "sex", "diabetes", "peritonitis"), per={"age": 10})
"""A worked model for `example_cohort`."""


def _content(source: Source, limits: Limits) -> bytes:
    if isinstance(source, str | os.PathLike):
        try:
            with open(source, "rb") as stream:
                return _content(stream, limits)
        except OSError as error:
            name = quoted([str(source)], width=300)
            raise UnreadableFileError(f"{name} cannot be opened: {error.strerror}.") from None
    content = source if isinstance(source, bytes | bytearray | memoryview) else source.read(limits.bytes + 1)
    limits.check_bytes(len(content))
    if not content:
        raise UnreadableFileError("The file is empty.")
    return content.encode() if isinstance(content, str) else bytes(content)


def _from_grid(grid: Grid, options: ReadOptions, limits: Limits) -> Dataset:
    layout = find_layout(grid, options.header_row)
    body = layout.body
    limits.check_shape(len(body), len(layout.names))
    is_block = body[-1] - body[0] + 1 == len(body)
    cells = {
        name: TextCells(
            grid.columns[i][body[0] : body[-1] + 1] if is_block else grid.columns[i].take(body), options.keep
        )
        for i, name in layout.names.items()
    }
    marks = frozenset().union(*(column.marks for column in cells.values()))
    marks = marks or _MARKS_BY_SEPARATOR.get(grid.separator, frozenset())
    index = pd.Index(body + 1, name="row")
    columns = tuple(
        column.column(name, index, decimal=options.decimal, elsewhere=marks) for name, column in cells.items()
    )
    notes = layout.notes
    if len(grid.sheets) > 1:
        others = [name for name in grid.sheets if name != grid.sheet]
        notes = (f"Read the sheet “{grid.sheet}”, not {quoted(others)}.", *notes)
    return Dataset(
        pd.DataFrame({column.name: column.values for column in columns}, copy=False),
        notes,
        ReadOptions(grid.sheet, layout.header_row, grid.separator, grid.encoding),
        grid.sheets,
        columns,
        {layout.names[position]: unit for position, unit in layout.units.items()},
    )
