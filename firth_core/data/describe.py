"""How each column was read, for the user to check."""

from dataclasses import dataclass

import pandas as pd

from firth_core.data.columns import Column, Kind
from firth_core.data.corrections import corrected_column
from firth_core.data.spec import ModelSpec
from firth_core.data.suspicion import is_identifier
from firth_core.data.words import label
from firth_core.phrases import listed, quoted, row_list


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    kind: Kind
    description: str
    """The variable label of an SPSS, Stata or SAS file, or the cell of a units row."""
    distinct: int
    missing: int
    levels: tuple[str, ...]
    """Of a category, the default reference first; of a number, its values if there are only two."""
    span: tuple[float, float] | None
    is_identifier: bool
    notes: tuple[str, ...]
    """What was merged or read as missing, and what awaits a decision."""


def describe_column(data: pd.DataFrame, read: Column, spec: ModelSpec, description: str) -> ColumnSummary:
    column = corrected_column(data, read.name, spec)
    values = column.values
    is_settled = column.strays is None and column.doubtful is None
    is_number = column.kind == "number" and is_settled
    distinct = int(values.nunique())
    pair = tuple(map(label, sorted(values.dropna().unique()))) if is_number and distinct <= 2 else ()
    # Text that awaited a decision was left untouched, so its second reading finds everything again.
    notes = reading_notes(column) if read.values.dtype == "str" else reading_notes(read, column)
    for cells, problem in (
        (column.strays, "Text among the numbers"),
        (column.doubtful, "Unclear decimal mark"),
    ):
        if cells is not None:
            found = [label(value) for value in values[cells].unique()]
            notes += (f"{problem}: {quoted(found, most=3)} in {row_list(values.index[cells].tolist())}.",)
    uncounted = 0 if is_settled else int(values.isin([code for code, _ in column.missing_codes]).sum())
    return ColumnSummary(
        read.name,
        column.kind,
        description or read.unit,
        distinct,
        int(values.isna().sum()) + uncounted,
        column.levels or pair,
        (float(values.min()), float(values.max())) if is_number else None,
        is_settled
        and column.kind != "date"
        and is_identifier(column, grouped=bool(spec.count or spec.total)),
        notes,
    )


def reading_notes(*readings: Column) -> tuple[str, ...]:
    codes = [f"“{code}” ({n:,})" for column in readings for code, n in column.missing_codes]
    notes = [f"Read as missing: {listed(codes[:8], len(codes))}."] if codes else []
    for column in readings:
        notes += [f"Merged {quoted(spellings)} as “{level}”." for level, spellings in column.merged]
        notes += [f"Took the unit “{column.unit}” off each number."] if column.unit else []
    return tuple(notes)
