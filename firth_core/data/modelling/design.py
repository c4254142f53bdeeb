"""From a DataFrame and the user's choices to the matrix that is fitted."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from firth_core.data.cells.columns import Column, reading_notes
from firth_core.data.cells.words import label
from firth_core.data.limits import Limits
from firth_core.data.modelling.checks import (
    count_column,
    outcome_column,
    predictor_column,
)
from firth_core.data.modelling.coding import Coding, Predictor
from firth_core.data.modelling.corrections import corrected_column, find_level, value_codes, with_exact_names
from firth_core.data.modelling.grouped import require_declared_groups, require_no_subtotals
from firth_core.data.modelling.questions import Choice, DataQuestion
from firth_core.data.modelling.spec import ModelSpec
from firth_core.data.modelling.suspicion import is_identifier, misspellings
from firth_core.errors import FirthError
from firth_core.phrases import listed, quoted, row_list
from firth_core.types import Flags, Floats, Ints


@dataclass(frozen=True)
class Dropped:
    """Rows left out for a missing value. A row may be missing more than one variable."""

    rows: int
    of: int
    by_variable: tuple[tuple[str, int], ...]
    subjects: int
    """How many subjects those rows stand for, as far as their counts are known."""


@dataclass(frozen=True)
class Count:
    events: int
    n: int


@dataclass(frozen=True, eq=False)
class Design:
    spec: ModelSpec
    """With the columns' exact names, and the predictors spelt out."""
    coding: Coding
    event: str | None
    non_event: str | None
    """Both None for events out of a total."""
    dropped: Dropped
    notes: tuple[str, ...]
    values: Mapping[str, NDArray[Any]]
    """Each predictor's numbers, or the positions of its levels, for the rows of X."""
    X: pd.DataFrame
    y: Floats
    weights: Floats

    def count(self, rows: Flags | slice = slice(None)) -> Count:
        weights = self.weights[rows]
        return Count(round(float(weights @ self.y[rows])), round(weights.sum()))

    def rows_with(self, columns: tuple[str, ...], levels: tuple[str | None, ...]) -> Flags:
        rows = np.ones(len(self.y), dtype=bool)
        for name, level in zip(columns, levels, strict=True):
            if level is not None:
                rows &= self.values[name] == self.coding.predictor(name).levels.index(level)
        return rows


def build_design(data: pd.DataFrame, spec: ModelSpec, limits: Limits) -> Design:
    if not isinstance(data, pd.DataFrame):
        raise FirthError("The data must be a pandas DataFrame. Use read_data to read a file.")
    if not len(data):
        raise FirthError("The data have no rows.")
    limits.check_shape(len(data), 1)
    data = data.set_axis([str(name) for name in data.columns], axis=1)
    spec, notes = _with_predictors(data, with_exact_names(spec, list(data.columns)))
    names = spec.predictors or ()
    limits.check_terms(len(names))

    if not spec.is_grouped:
        require_declared_groups(data, spec)
    responses, event, non_event, events, totals = _response(data, spec)
    columns = [predictor_column(data, name, spec) for name in names]
    for column in columns if spec.is_grouped else ():
        require_no_subtotals(column, events, totals, spec)
    missing = {column.name: column.values.isna().to_numpy() for column in [*responses, *columns]}
    incomplete = np.logical_or.reduce(list(missing.values()))
    by_variable = tuple((name, int(rows.sum())) for name, rows in missing.items() if rows.any())
    dropped = Dropped(int(incomplete.sum()), len(data), by_variable, int(np.nansum(totals[incomplete])))
    notes += [f"{c.name}: {note}" for c in [*responses, *columns] for note in reading_notes(c)]

    # A row with both outcomes becomes two weighted rows.
    shares = np.where(incomplete[:, None], 0, np.column_stack([totals - events, events]))
    rows, y = np.nonzero(shares)
    weights = shares[rows, y]
    _require_both_outcomes(y, spec.outcome, dropped)

    predictors, values = [], {}
    for column in columns:
        predictor, values[column.name] = _predictor(
            column, rows, weights, spec, value_codes(data, column.name)
        )
        predictors.append(predictor)
        notes += [f"{column.name}: {remark}" for remark in _remarks(column, predictor, spec)]
    sizes = {predictor.name: len(predictor.parts) for predictor in predictors}
    limits.check_terms(sum(sizes.values()) + sum(sizes[a] * sizes[b] for a, b in spec.interactions))
    coding = Coding.of(predictors, spec.interactions)
    X = coding.matrix(values, len(rows))
    design = Design(
        spec, coding, event, non_event, dropped, tuple(notes), values, X, y.astype(float), weights
    )
    _require_every_combination(design)
    return design


def _with_predictors(data: pd.DataFrame, spec: ModelSpec) -> tuple[ModelSpec, list[str]]:
    roles = [name for name in (spec.outcome, spec.count, spec.total) if name is not None]
    if len(set(roles)) < len(roles):
        raise FirthError(f"“{spec.outcome}” cannot be both the outcome and the count or total.")
    names, notes = list(spec.predictors or ()), []
    if spec.predictors is None:
        if data.columns.has_duplicates:
            raise FirthError("Some columns have the same name. Rename them, or choose the predictors.")
        others = [name for name in data.columns if name not in roles]
        names = [name for name in others if name in spec.allow or _could_predict(data, name, spec)]
        if not names:
            raise FirthError("No column could serve as a predictor. Choose the predictors.")
        if left := [name for name in others if name not in names]:
            notes.append(f"Left out as identifiers, free text, dates or constants: {quoted(left, most=20)}.")
    pairs = {frozenset(pair): pair for pair in spec.interactions}
    if any(len(pair) < 2 for pair in pairs):
        raise FirthError("An interaction needs two different predictors.")
    names += [name for pair in pairs.values() for name in pair]
    if twice := [name for name in roles if name in names]:
        raise FirthError(f"“{twice[0]}” is the outcome, count or total, so it cannot also be a predictor.")
    if not names:
        raise FirthError("Choose at least one predictor.")
    return replace(spec, predictors=names, interactions=list(pairs.values())), notes


def _could_predict(data: pd.DataFrame, name: str, spec: ModelSpec) -> bool:
    column = corrected_column(data, name, spec)
    if column.strays is not None or column.doubtful is not None:
        return True  # and the user is asked
    if column.kind in ("date", "empty") or column.values.nunique() < 2:
        return False
    if column.kind == "category" and column.values.isna().mean() > 0.75:
        return False  # a column of remarks would leave out every row that has none
    return not is_identifier(column, grouped=spec.is_grouped)


def _response(
    data: pd.DataFrame, spec: ModelSpec
) -> tuple[list[Column], str | None, str | None, Floats, Floats]:
    """The columns used, the event and the non-event, then each row's events and subjects."""
    if spec.total is not None:
        if spec.event is not None:
            raise FirthError("With a column of totals, the outcome counts the events: choose no event value.")
        columns = [count_column(data, name, spec) for name in (spec.outcome, spec.total)]
        events, totals = (column.values.to_numpy(float) for column in columns)
        if (excess := events > totals).any():
            raise FirthError(
                f"There are more events (“{spec.outcome}”) than subjects (“{spec.total}”) in "
                f"{row_list(data.index[excess].tolist())}."
            )
        return columns, None, None, events, totals
    outcome, event, non_event = outcome_column(data, spec)
    counts = [] if spec.count is None else [count_column(data, spec.count, spec)]
    totals = counts[0].values.to_numpy(float) if counts else np.ones(len(data))
    return [outcome, *counts], event, non_event, (outcome.values == event).to_numpy() * totals, totals


def _require_both_outcomes(y: Ints, outcome: str, dropped: Dropped) -> None:
    if len(y) and y.min() < y.max():
        return
    problem = "no subjects" if not len(y) else f"{'only' if y[0] else 'no'} events of “{outcome}”"
    counts = listed([f"“{name}” in {n:,}" for name, n in dropped.by_variable])
    cause = f" once the rows with missing values are left out ({counts})" if dropped.rows else ""
    raise FirthError(f"There are {problem}{cause}. An odds ratio needs both events and non-events.")


def _predictor(
    column: Column, rows: Ints, weights: Floats, spec: ModelSpec, codes: Mapping[str, str]
) -> tuple[Predictor, NDArray[Any]]:
    name = column.name
    positions: NDArray[Any]
    if column.kind == "number":
        values = column.values.to_numpy(float)[rows]
        low, high = float(values.min()), float(values.max())
        is_indicator = name not in spec.numeric and name not in spec.per and np.isin(values, (0, 1)).all()
        if low < high and not is_indicator:
            if name in spec.reference:
                message = f"“{name}” is a number, so it has no reference level. Make it a category first."
                choice = Choice(f"Treat “{name}” as categories", "categorical", (name,))
                raise DataQuestion("coded-category", message, name, (), (), [choice])
            median = np.quantile(values, 0.5, weights=weights, method="inverted_cdf")
            return Predictor(name, per=spec.per.get(name, 1), span=(low, high), typical=float(median)), values
        levels, positions = tuple(dict.fromkeys(map(label, (low, high)))), (values > low).astype(np.int8)
    else:
        if spec.per.get(name, 1) != 1:
            raise FirthError(f"“{name}” is a category, so its odds ratios have no unit.")
        used = column.values.iloc[rows].cat.remove_unused_categories()
        levels, positions = tuple(used.cat.categories), used.cat.codes.to_numpy()
    if len(levels) < 2:
        raise FirthError(
            f"“{name}” is constant: it is “{levels[0]}” in every row that is fitted, so it has no "
            "odds ratio. Leave it out."
        )
    reference = find_level(spec.reference.get(name, levels[0]), levels, codes)
    if reference is None:
        raise FirthError(
            f"“{spec.reference[name]}” cannot be the reference of “{name}”: the rows that are fitted have "
            f"only {quoted(levels)}."
        )
    return Predictor(name, levels, reference, typical=reference, codes=tuple(codes.items())), positions


def _remarks(column: Column, predictor: Predictor, spec: ModelSpec) -> Iterator[str]:
    for rare, common in misspellings(column):
        yield f"“{rare}” is a level of its own. If it means “{common}”, merge the two."
    if unused := [level for level in column.levels if level not in predictor.levels]:
        yield f"No row that was fitted has {quoted(unused)}."
    if predictor.span and column.name not in (*spec.numeric, *spec.per):
        low, high = predictor.span
        if low in (0, 1) and high - low > 1 and column.values.dropna().isin(range(7)).all():
            yield (
                f"Its values {label(low)} to {label(high)} are fitted as a number, with one odds ratio for "
                "every step. If they are codes, make it a category."
            )


def _require_every_combination(design: Design) -> None:
    for pair in design.spec.interactions:
        for levels in product(*(design.coding.predictor(name).levels for name in pair)):
            if not design.rows_with(pair, levels).any():
                raise FirthError(
                    f"The interaction of {quoted(pair)} cannot be estimated: no row has both “{levels[0]}” "
                    f"and “{levels[1]}”. Merge levels, or leave the interaction out."
                )
