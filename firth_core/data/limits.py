"""How large a file and a model may be."""

from dataclasses import dataclass

from firth_core.errors import FirthError

_HARMLESS_CELLS = 2_000_000
_SPARSEST = 50


class LimitError(FirthError):
    """The input is past a stated limit."""


@dataclass(frozen=True)
class Limits:
    """The defaults suit one's own machine; a public server sets lower ones."""

    megabytes: float = 200
    rows: int = 2_000_000
    columns: int = 5_000
    cells: int = 100_000_000
    terms: int = 250

    @property
    def bytes(self) -> int:
        return int(self.megabytes * 2**20)

    def check_bytes(self, size: int) -> None:
        if size > self.bytes:
            raise LimitError(
                f"The file is larger than the limit of {self.megabytes:g} MB. "
                "Save only the columns that you need."
            )

    def check_shape(self, rows: int, columns: int, *, spare_rows: int = 0) -> None:
        """`spare_rows` allows for titles, notes and the header, before they are told from data."""
        rows = max(rows - spare_rows, 0)
        _check_span("rows", rows, self.rows)
        _check_span("columns", columns, self.columns)
        self.check_cells(rows * columns)

    def check_cells(self, cells: int) -> None:
        _check_span("cells", cells, self.cells)

    def check_terms(self, terms: int) -> None:
        if terms > self.terms:
            raise LimitError(
                f"The model has {terms:,} terms besides the intercept, over the limit of {self.terms:,}. "
                "Choose fewer predictors, or merge categories."
            )


def check_density(spanned: int, filled: int) -> None:
    """Readers allocate every cell that a table spans, so a sparse one costs out of all proportion."""
    if spanned > max(_HARMLESS_CELLS, _SPARSEST * filled):
        raise LimitError(
            f"The file spans {spanned:,} cells, nearly all empty, which is past the limit. Delete any stray "
            "cell far from the data, or copy the table to a new file."
        )


def _check_span(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise LimitError(
            f"The table spans more {what} than the limit of {limit:,}. Save only the rows and columns that "
            "you need, and delete any stray cell far from the data."
        )


DEFAULT_LIMITS = Limits()
SPARE_ROWS = 200
