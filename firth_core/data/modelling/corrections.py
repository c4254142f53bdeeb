"""Apply the user's corrections to a column: missing codes, recodes and its type."""

import difflib
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from firth_core.data.cells.columns import CODES, Column, Kind, interpret
from firth_core.data.cells.words import key, label, same_value
from firth_core.data.modelling.spec import ModelSpec
from firth_core.errors import FirthError
from firth_core.phrases import quoted


def find_column(names: Sequence[str], wanted: str) -> str:
    """Letter case, spaces and underscores need not match, so long as only one column is meant."""
    found = [name for name in names if name == wanted]
    found = found or [name for name in names if _name_key(name) == _name_key(wanted)]
    if len(found) > 1:
        raise FirthError(f"More than one column is named “{wanted}”. Give them different names.")
    if not found:
        near = [name for name in names if _name_key(name).startswith(_name_key(wanted))]
        near = near or difflib.get_close_matches(wanted, names)
        hint = f"The closest: {quoted(near)}." if near else f"The columns are {quoted(names, most=20)}."
        raise FirthError(f"There is no column “{wanted}”. {hint}")
    return found[0]


def _name_key(name: str) -> str:
    return re.sub("[ _]", "", key(name))


def with_exact_names(spec: ModelSpec, names: Sequence[str]) -> ModelSpec:
    def exact(wanted: str) -> str:
        return find_column(names, wanted)

    def exact_pairs(entries: Sequence[str | tuple[str, str]]) -> list[str | tuple[str, str]]:
        return [entry if isinstance(entry, str) else (exact(entry[0]), entry[1]) for entry in entries]

    return replace(
        spec,
        outcome=exact(spec.outcome),
        predictors=None if spec.predictors is None else [exact(name) for name in spec.predictors],
        reference={exact(name): level for name, level in spec.reference.items()},
        per={exact(name): unit for name, unit in spec.per.items()},
        categorical=[exact(name) for name in spec.categorical],
        numeric=[exact(name) for name in spec.numeric],
        interactions=[(exact(first), exact(second)) for first, second in spec.interactions],
        count=None if spec.count is None else exact(str(spec.count)),
        total=None if spec.total is None else exact(str(spec.total)),
        missing=exact_pairs(spec.missing),
        real=exact_pairs(spec.real),
        recode=[(exact(name), old, new) for name, old, new in spec.recode],
        allow=[exact(name) for name in spec.allow],
    )


def values_for(name: str, entries: Sequence[str | tuple[str, str]]) -> list[str]:
    return [
        entry if isinstance(entry, str) else entry[1]
        for entry in entries
        if isinstance(entry, str) or entry[0] == name
    ]


def value_codes(data: pd.DataFrame, name: str) -> Mapping[str, str]:
    """The code behind each label, in a file that has labels."""
    codes: Mapping[str, str] = data.attrs.get(CODES, {}).get(name, {})
    return codes


def find_level(wanted: str, levels: Sequence[str], codes: Mapping[str, str]) -> str | None:
    """A level by its exact spelling, by another spelling, or by its code."""
    candidates = (
        [level for level in levels if level == wanted]
        or [level for level in levels if same_value(level, wanted)]
        or [level for level in levels if level in codes and same_value(codes[level], wanted, synonyms=False)]
    )
    return candidates[0] if len(candidates) == 1 else None


def corrected_column(data: pd.DataFrame, name: str, spec: ModelSpec, kind: Kind | None = None) -> Column:
    if name in spec.categorical and name in spec.numeric:
        raise FirthError(f"“{name}” cannot be both a number and a category. Choose one.")
    kind = kind or ("category" if name in spec.categorical else "number" if name in spec.numeric else None)
    codes = value_codes(data, name)
    real = values_for(name, spec.real)
    changes: dict[str, str | None] = {
        value: None for value in values_for(name, spec.missing) if (name, value) not in spec.real
    }
    changes |= {old: new for column, old, new in spec.recode if column == name}
    values, found = _changed(data[name], changes, codes) if changes else (data[name], {})
    if kind == "number" and codes:
        values = values.astype(object).replace(dict(codes))
    return interpret(name, values, kind=kind, decimal=spec.decimal, keep=real).with_missing_codes(found)


def _changed(
    values: "pd.Series[Any]", changes: Mapping[str, str | None], codes: Mapping[str, str]
) -> tuple["pd.Series[Any]", dict[str, int]]:
    """The column with each old value replaced (None: missing), and how often each missing code was met."""
    is_category = isinstance(values.dtype, pd.CategoricalDtype)
    positions, distinct = (
        (values.cat.codes.to_numpy(), values.cat.categories) if is_category else pd.factorize(values)
    )
    new: list[Any] = distinct.tolist()
    found = {}
    for old, replacement in changes.items():
        for position in _positions_of(old, distinct, codes):
            if replacement is None and (n := int((positions == position).sum())):
                found[label(distinct[position])] = n
            new[position] = replacement
    new.append(changes.get(""))  # a missing value has the position -1
    if new == [*distinct.tolist(), None]:
        return values, {}
    if values.dtype.kind in "iuf" and not any(changes.values()):
        return pd.Series(np.array(new, dtype=float)[positions], values.index), found
    result = pd.Series(np.array(new, dtype=object)[positions], values.index)
    if is_category:
        levels = [level for level in dict.fromkeys(new) if level is not None]
        result = result.astype(pd.CategoricalDtype(levels, values.cat.ordered))
    return result, found


def _positions_of(wanted: str, distinct: "pd.Index[Any]", codes: Mapping[str, str]) -> list[int]:
    if distinct.dtype.kind in "iuf":
        number = pd.to_numeric(pd.Series([wanted.replace(",", ".")]), errors="coerce")[0]
        return np.flatnonzero(distinct.to_numpy(float) == number).tolist()
    return [
        position
        for position, text in enumerate(map(label, distinct))
        if any(
            same_value(spelling, wanted, synonyms=False) for spelling in (text, codes.get(text)) if spelling
        )
    ]
