"""Excel and ODS workbooks."""

import io
import re
import zipfile
import zlib
from typing import Any

import pyarrow as pa
import python_calamine as calamine

from firth_core.data.cells.arrays import trimmed
from firth_core.data.cells.numbers import cell_text
from firth_core.data.limits import SPARE_ROWS, Limits
from firth_core.data.reading.grid import Grid, UnreadableFileError, damaged
from firth_core.data.reading.unpacking import check_archive
from firth_core.errors import FirthError
from firth_core.phrases import quoted

_DAMAGE = (
    calamine.CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)
_NOTES_NAME = re.compile(r"code ?book|dictionary|read ?me|^(notes|legend|key|variables|instructions)$", re.I)
_NOTES_SHARE = 0.25
"""A sheet smaller than this share of the largest is taken for notes or a codebook."""


def read_workbook(sheet: str | None, limits: Limits, content: bytes) -> Grid:
    try:
        has_merges = _inspect(content, limits)
        with calamine.load_workbook(io.BytesIO(content)) as book:
            worksheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
            names = tuple(s.name for s in worksheets)
            if sheet is None:
                sheet = _main_sheet(
                    book, [s.name for s in worksheets if s.visible == calamine.SheetVisibleEnum.Visible]
                )
            if sheet not in names:
                raise FirthError(f"There is no sheet “{sheet}”. The sheets are {quoted(names)}.")
            cells = book.get_sheet_by_name(sheet, load_merged_cells=has_merges)
            if cells.end is None:
                raise UnreadableFileError(f"The sheet “{sheet}” is empty.", "sheet")
            limits.check_shape(cells.end[0] + 1, cells.end[1] + 1, spare_rows=SPARE_ROWS)
            rows: list[list[Any]] = cells.to_python(skip_empty_area=False, preserve_errors=True)
            merges = cells.merged_cell_ranges if has_merges else []
    except calamine.PasswordError:
        raise UnreadableFileError(
            "The workbook is protected by a password. Save a copy without one."
        ) from None
    except FirthError:
        raise
    except _DAMAGE:
        raise damaged("workbook") from None
    # A value merged down over several rows belongs to each of them.
    for (top, left), (bottom, right) in merges:
        if left == right and top < len(rows) and left < len(rows[0]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return Grid(tuple(map(_as_text, zip(*rows, strict=True))), sheets=names, sheet=sheet)


def _inspect(content: bytes, limits: Limits) -> bool:
    """Refuse what is no workbook, or too large a one. Returns whether the format reports merged cells."""
    if not content.startswith(b"PK"):
        if not any(name.encode("utf-16-le") in content for name in ("Workbook", "Book", "EncryptedPackage")):
            raise UnreadableFileError("This is not an Excel workbook, or it is truncated. Save it as xlsx.")
        return True
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = set(archive.namelist())
        is_ods = "mimetype" in members and b"spreadsheet" in archive.open("mimetype").read(100)
        if not is_ods and "xl/workbook.xml" not in members:
            raise UnreadableFileError(
                "This is not a workbook that can be read: it may be a zip archive, a Word document or an "
                "xlsb file. Save the table as xlsx, ods or CSV."
            )
        check_archive(archive, len(content), limits)
    return not is_ods


def _main_sheet(book: calamine.CalamineWorkbook, names: list[str]) -> str:
    if not names:
        raise UnreadableFileError("The workbook has no visible sheet of cells.")
    names = [name for name in names if not _NOTES_NAME.search(name)] or names
    if len(names) == 1:
        return names[0]
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    sizes = {sheet.name: sheet.height * (sheet.width - 1) for sheet in sheets}
    return next(name for name, size in sizes.items() if size >= _NOTES_SHARE * max(sizes.values()))


def _as_text(cells: tuple[object, ...]) -> pa.Array:
    texts = [cell.value if isinstance(cell, calamine.CellError) else cell_text(cell) for cell in cells]
    return trimmed(pa.array(texts, pa.large_string()))
