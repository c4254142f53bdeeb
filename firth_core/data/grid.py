"""A sheet as the user sees it: cells of text, before anything is known about them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from firth_core.errors import FirthError
from firth_core.types import Flags, Ints

# Spaces of every width, and the marks that exports and web pages leave around a cell.
_PADDING = " \t\r\n\0\xa0\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"


class UnreadableFileError(FirthError):
    """The file is empty, damaged or of a kind that holds no table."""


@dataclass(frozen=True)
class Grid:
    """Position i of each column is row i + 1 of the spreadsheet."""

    columns: tuple[pa.Array, ...]
    separator: str | None = None
    encoding: str | None = None
    fields: Ints | None = None
    """In a text file, how many fields each row has."""
    ends_mid_line: bool = False
    sheets: tuple[str, ...] = ()
    sheet: str | None = None

    def rows(self, positions: Ints) -> list[list[str]]:
        cells = [column.take(positions).to_pylist() for column in self.columns]
        return [list(row) for row in zip(*cells, strict=True)]


def trimmed(cells: pa.Array) -> pa.Array:
    # As signed bytes, all padding is at most a space; most columns have none and are spared the copy.
    content = np.frombuffer(cells.buffers()[2] or b"", np.int8)
    return cells if content.min(initial=127) > ord(" ") else pc.utf8_trim(cells, _PADDING)


def single_array(cells: pa.ChunkedArray) -> pa.Array:
    return cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()


def flags(answers: pa.Array) -> Flags:
    result: Flags = answers.to_numpy(zero_copy_only=False)
    return result


def filled(cells: pa.Array) -> Flags:
    """`cells` are large strings, as every column of a grid is."""
    offsets = np.frombuffer(cells.buffers()[1], np.int64)[cells.offset : cells.offset + len(cells) + 1]
    return offsets[1:] > offsets[:-1]


def column_letter(position: int) -> str:
    """0 is A and 26 is AA, as in a spreadsheet."""
    rest, letter = divmod(position, 26)
    return (column_letter(rest - 1) if rest else "") + chr(ord("A") + letter)


def damaged(kind: str) -> UnreadableFileError:
    return UnreadableFileError(
        f"This {kind} cannot be read: it is truncated or damaged. Save it again and use the new copy."
    )
