"""Rows that stand for several subjects: ask before any subject is counted twice, or a group as one."""

import re

import numpy as np
import pandas as pd

from firth_core.data.cells.columns import Column
from firth_core.data.cells.words import is_total_word, key, may_name_identifier
from firth_core.data.modelling.corrections import corrected_column, values_for
from firth_core.data.modelling.questions import (
    Choice,
    DataQuestion,
    as_missing,
    question_about,
    values_and_rows,
)
from firth_core.data.modelling.spec import ModelSpec
from firth_core.types import Floats

_ROWS_EXAMINED = 2_000
_FEW_ROWS = 10
_SIZE_NAME = re.compile(r"n|counts?|freq(uency)?|number|total|trials|patients|subjects|weight|wt|anzahl")


def require_declared_groups(data: pd.DataFrame, spec: ModelSpec) -> None:
    """A table of counts that is fitted one subject a row gives odds ratios near 1, whatever it holds."""
    names = [name for name in data.columns.drop_duplicates(keep=False) if _SIZE_NAME.fullmatch(key(name))]
    for name in names:
        if name == spec.outcome or name in (*spec.allow, *spec.categorical, *spec.per):
            continue
        if choices := _groupings(data, name, spec):
            message = f"The data look like a table of counts. Is “{name}” the number of subjects in each row?"
            ungrouped = Choice("No, each row is one subject", "allow", (name,))
            raise DataQuestion("grouped", message, name, (), (), [*choices, ungrouped])


def require_no_subtotals(column: Column, events: Floats, sizes: Floats, spec: ModelSpec) -> None:
    """Rows that add up the others, known by their label or by their sums, would count every subject twice."""
    if len(column.levels) < 3:
        return
    positions = column.values.cat.codes.to_numpy() + 1
    level_events, level_sizes = (
        np.bincount(positions, np.nan_to_num(counts), len(column.levels) + 1)[1:]
        for counts in (events, sizes)
    )
    for level, n_events, n in zip(column.levels, level_events, level_sizes, strict=True):
        adds_up = 2 * n == level_sizes.sum() and 2 * n_events == level_events.sum()
        is_named = is_total_word(level) and 2 * n >= level_sizes.sum()
        if (adds_up or is_named) and level not in values_for(column.name, spec.real):
            cells = (column.values == level).to_numpy()
            keep = Choice(f"Keep “{level}” as a level", "real", ((column.name, level),))
            message = (
                f"“{column.name}” has {values_and_rows(column, cells)}. Are those totals of the other rows?"
            )
            raise question_about(
                "subtotals", message, column, cells, [as_missing(column.name, [level]), keep]
            )


def _groupings(data: pd.DataFrame, name: str, spec: ModelSpec) -> list[Choice]:
    """The ways in which the column `name` could hold the size of each row."""
    data = data.head(_ROWS_EXAMINED)
    sizes, events = (_whole_numbers(data, column, spec) for column in (name, spec.outcome))
    if sizes is None or np.nanmax(sizes) < 2:
        return []
    as_count = Choice("Yes, all with that row's outcome", "count", name)
    if _is_frequency_table(data.drop(columns=name), spec.outcome):
        return [as_count]
    if events is None or spec.event is not None or (events > sizes).any():
        return []
    as_total = Choice(f"Yes, and “{spec.outcome}” counts their events", "total", name)
    is_tiny = len(data) <= _FEW_ROWS and key(name) not in ("weight", "wt")
    counts = pd.Series(events).value_counts()
    if len(counts) <= 2:
        return [as_total, as_count] if is_tiny else []
    # A stray 9 among 0 and 1 gets its own question.
    return [as_total] if is_tiny or counts.iloc[:2].sum() < 0.8 * counts.sum() else []


def _whole_numbers(data: pd.DataFrame, name: str, spec: ModelSpec) -> Floats | None:
    column = corrected_column(data, name, spec)
    if column.kind != "number" or column.values.dtype != float:
        return None
    values = column.values.to_numpy(float)
    return None if (column.values.dropna() % 1 != 0).any() or (values < 0).any() else values


def _is_frequency_table(data: pd.DataFrame, outcome: str) -> bool:
    """Row numbers aside, no two rows are alike, yet many differ in nothing but the outcome."""
    cells = data.loc[:, [name == outcome or not may_name_identifier(name) for name in data.columns]].astype(
        str
    )
    return bool(cells.drop(columns=outcome).duplicated().mean() >= 0.25 and not cells.duplicated().any())
