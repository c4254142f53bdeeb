"""Turn each column of a model into clean values, or raise the question that stands in the way."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from firth_core.data.cells.columns import Column, as_text
from firth_core.data.cells.numbers import parse_numbers
from firth_core.data.cells.words import YES, is_baseline, key, label, natural_pair, same_value
from firth_core.data.modelling.corrections import corrected_column, find_level, value_codes, values_for
from firth_core.data.modelling.questions import (
    MOST_ROWS_KEPT,
    Choice,
    DataQuestion,
    as_missing,
    question_about,
    values_and_rows,
    values_in,
)
from firth_core.data.modelling.spec import ModelSpec
from firth_core.data.modelling.suspicion import is_identifier, missing_codes
from firth_core.errors import FirthError
from firth_core.phrases import quoted, row_list

_MOST_OUTCOME_VALUES = 8
_MOST_OFFERED_LEVELS = 12
_USUAL_EVENT = re.compile(r"(dead|died|deaths?|deceased|expired|cases?|events?|present|positive)\b")


def predictor_column(data: pd.DataFrame, name: str, spec: ModelSpec) -> Column:
    column = _not_empty(corrected_column(data, name, spec))
    if column.kind == "date":
        raise FirthError(
            f"“{name}” holds dates or times. Use a number worked out from them, such as an age or a year."
        )
    _require_numbers(column, offer_categories=True)
    if name not in spec.allow and is_identifier(column, grouped=spec.is_grouped):
        raise _identifier_question(column, spec)
    if column.kind == "text":
        raise FirthError(
            f"“{name}” has {column.values.nunique():,} different values, too many for categories."
        )
    _require_no_tick_box(column)
    real = values_for(name, spec.real)
    codes = [code for code in missing_codes(column) if not any(same_value(code, value) for value in real)]
    if codes:
        raise _missing_code_question(column, codes)
    return column


def count_column(data: pd.DataFrame, name: str, spec: ModelSpec) -> Column:
    column = _not_empty(corrected_column(data, name, spec, "number"))
    if column.kind != "number":
        raise FirthError(f"“{name}” should hold counts, but it holds dates or times.")
    _require_numbers(column, offer_categories=False)
    values = column.values.to_numpy()
    wrong = (values < 0) | (values % 1 > 0) | (values > 1e12)
    if wrong.any():
        raise FirthError(
            f"“{name}” should hold counts (whole numbers, 0 to a trillion), "
            f"but has {values_and_rows(column, wrong)}."
        )
    return column


def outcome_column(data: pd.DataFrame, spec: ModelSpec) -> tuple[Column, str, str]:
    """The column with its two levels, then the event and the non-event."""
    name = spec.outcome
    column = _not_empty(corrected_column(data, name, spec))
    if column.kind == "number" and column.strays is None and column.doubtful is None:
        column = corrected_column(data, name, spec, "category")
    elif column.kind == "number":
        unanswered = column.values.isin([code for code, _ in column.missing_codes])
        blanked = spec.adding("missing", [(name, code) for code in set(column.values[unanswered])])
        column = corrected_column(data, name, blanked, "category")
    levels, codes = column.levels, value_codes(data, name)
    if not levels or len(levels) > _MOST_OUTCOME_VALUES:
        examples = [label(value) for value in column.values.dropna().unique()[:3]]
        raise FirthError(
            f"The outcome needs two values, but “{name}” has {column.values.nunique():,}, such as "
            f"{quoted(examples)}. Choose another column or, if it counts events, the column of totals."
        )
    event = None if spec.event is None else find_level(spec.event, levels, codes)
    if len(levels) == 1:
        _require_no_tick_box(column)
        raise FirthError(
            f"The outcome “{name}” is always “{levels[0]}”. An odds ratio needs both events and non-events."
        )
    if spec.event is not None and event is None:
        raise FirthError(f"The outcome “{name}” is never “{spec.event}”. Its values are {quoted(levels)}.")
    pair = _natural_outcomes(levels, codes)
    if len(levels) > 2:
        raise _stray_outcome_question(column, pair, event)
    if event is None and pair is None:
        raise DataQuestion(
            "event",
            f"The outcome “{name}” has the values {quoted(levels)}. Which one is the event?",
            name,
            levels,
            (),
            [Choice(f"“{level}” is the event", "event", level) for level in levels],
        )
    event = event or (pair or levels)[1]
    return column, event, levels[1 - levels.index(event)]


def _natural_outcomes(levels: Sequence[str], codes: Mapping[str, str]) -> tuple[str, str] | None:
    """Yes and no by their words or else by the codes 1 and 0, unless their labels point the other way."""
    by_code = {codes.get(level): level for level in levels}
    if (pair := natural_pair(levels)) or not by_code.keys() >= {"0", "1"}:
        return pair
    no, yes = by_code["0"], by_code["1"]
    is_reversed = is_baseline(yes) or bool(_USUAL_EVENT.match(key(no)))
    return None if is_reversed else (no, yes)


def _not_empty(column: Column) -> Column:
    if column.kind == "empty" or column.values.isna().all():
        raise FirthError(f"“{column.name}” has no values: it is missing in every row.")
    return column


def _number_within(text: str) -> str | None:
    """89 in ">89" or "about 89", and -1.3 in an accountant's "(1.3)" or "1.3-"."""
    text = re.sub(r"^\(([\d.,]+)\)$|^([\d.,]+)-$", r"-\1\2", key(text))
    found = re.findall(r"(?:(?<!\w)-)?[.,]?\d(?:[\d.,]*\d)?", text)
    return found[0] if len(found) == 1 else None


def _require_numbers(column: Column, *, offer_categories: bool) -> None:
    name = column.name
    if column.strays is not None:
        strays = values_in(column, column.strays)
        choices = [as_missing(name, strays)] if len(strays) <= MOST_ROWS_KEPT else []
        numbers = [_number_within(stray) for stray in strays]
        if choices and all(numbers):
            recodes = tuple((name, stray, number) for stray, number in zip(strays, numbers, strict=True))
            first = f"“{strays[0]}” as {recodes[0][2]}{', and so on' if len(strays) > 1 else ''}"
            choices.append(Choice(f"Read {first}", "recode", recodes))
        if offer_categories and column.values.nunique() <= _MOST_OFFERED_LEVELS:
            choices.append(Choice(f"Treat “{name}” as categories", "categorical", (name,)))
        message = (
            f"“{name}” should hold numbers, but has {values_and_rows(column, column.strays)}. "
            "Correct the file, or say how to read it."
        )
        raise question_about("text-among-numbers", message, column, column.strays, choices)
    if column.doubtful is not None:
        example = column.values[column.doubtful][:1]
        both = parse_numbers(as_text(example))
        readings = {mark: label(both.read(mark)[0]) for mark in ".,"}
        text = example.iloc[0]
        message = (
            f"“{name}” has “{text}” in row {example.index[0]}, which could be {readings['.']} or "
            f"{readings[',']}. Is the decimal mark a point or a comma?"
        )
        choices = [Choice(f"“{text}” is {number}", "decimal", mark) for mark, number in readings.items()]
        raise question_about("decimal-mark", message, column, column.doubtful, choices)


def _require_no_tick_box(column: Column) -> None:
    empty = column.values.isna().to_numpy()
    if not empty.any() or column.values.nunique() != 1:
        return
    (tick,) = values_in(column, ~empty)
    if key(tick) in YES | {"x", "✓", "✔"}:
        name, rows, no = column.name, column.values.index[empty].tolist(), "0" if tick == "1" else "no"
        message = (
            f"“{name}” is always “{tick}”, or else empty ({row_list(rows)}), so it gives no odds ratio. "
            f"Does an empty cell mean “{no}”?"
        )
        choice = Choice(f"Read empty cells as “{no}”", "recode", ((name, "", no),))
        raise DataQuestion("tick-box", message, name, (tick,), rows[:MOST_ROWS_KEPT], [choice])


def _missing_code_question(column: Column, codes: Sequence[str]) -> DataQuestion:
    name = column.name
    if column.kind == "number":
        cells = column.values.isin([float(code) for code in codes]).to_numpy()
        rest = column.values[~cells]
        is_inside = column.values[cells].between(rest.min(), rest.max()).any()
        others = "unusually often among" if is_inside else "far from"
        others += f" its other values ({rest.min():g} to {rest.max():g})"
    else:
        cells = column.values.isin(codes).to_numpy()
        others = f"unlike its other values ({quoted([v for v in column.levels if v not in codes])})"
    keep = Choice(f"Keep {quoted(codes)} as real", "real", tuple((name, code) for code in codes))
    message = f"“{name}” has {values_and_rows(column, cells)}, {others}. Is that a code for missing, or real?"
    return question_about("missing-code", message, column, cells, [as_missing(name, codes), keep])


def _identifier_question(column: Column, spec: ModelSpec) -> DataQuestion:
    name, present = column.name, column.values.notna().to_numpy()
    first = present & (np.cumsum(present) == 1)
    others = tuple(other for other in spec.predictors or () if other != name)
    choices = []
    if not any(name in pair for pair in spec.interactions):
        choices.append(Choice(f"Leave “{name}” out", "predictors", others))
    if column.kind != "text":
        choices.append(Choice(f"Keep “{name}” as a predictor", "allow", (name,)))
    message = (
        f"“{name}” looks like an identifier or free text, not a predictor: it has "
        f"{column.values.nunique():,} different values in {present.sum():,} rows, "
        f"such as {values_and_rows(column, first)}."
    )
    return question_about("identifier", message, column, first, choices)


def _stray_outcome_question(column: Column, pair: tuple[str, str] | None, event: str | None) -> DataQuestion:
    name, counts = column.name, column.values.value_counts()
    ranked = sorted(
        column.levels, key=lambda level: (level != event, level not in (pair or ()), -counts[level])
    )
    main = [level for level in column.levels if level in ranked[:2]]
    strays = [level for level in column.levels if level not in main]
    cells = column.values.isin(strays).to_numpy()
    choices = [as_missing(name, strays)] + [
        Choice(
            f"Count {quoted(strays, most=3)} as “{level}”", "recode", tuple((name, s, level) for s in strays)
        )
        for level in main
    ]
    message = (
        f"The outcome “{name}” needs exactly two values, but besides {quoted(main)} it has "
        f"{values_and_rows(column, cells)}. Correct the file, or say how to read it."
    )
    return question_about("stray-outcome", message, column, cells, choices)
