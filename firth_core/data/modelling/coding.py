"""The frozen record of how columns become the terms of a model, which can be applied to new rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from firth_core.data.cells.columns import interpret
from firth_core.data.cells.words import label
from firth_core.data.modelling.corrections import find_column, find_level
from firth_core.errors import FirthError
from firth_core.phrases import quoted
from firth_core.types import Floats


@dataclass(frozen=True)
class Predictor:
    name: str
    levels: tuple[str, ...] = ()
    """Empty for a number."""
    reference: str | None = None
    per: float = 1
    span: tuple[float, float] | None = None
    """A number's lowest and highest value among the rows that were fitted."""
    typical: float | str = 0
    """The median, or the reference level."""
    codes: tuple[tuple[str, str], ...] = ()
    """(label, code), if the file has labels."""

    @property
    def parts(self) -> list[str | None]:
        """The level behind each of its terms; None for a number's single term."""
        return [level for level in self.levels if level != self.reference] if self.levels else [None]

    def term_name(self, level: str | None) -> str:
        if level is None:
            return self.name if self.per == 1 else f"{self.name} (per {label(self.per)})"
        return self.name if (self.levels, level) == (("0", "1"), "1") else f"{self.name}: {level}"

    def coded(self, values: "pd.Series[Any]") -> Floats:
        """A number as itself, a category as the position of its level."""
        if values.isna().any():
            raise FirthError(f"A value for “{self.name}” is missing.")
        if not self.levels:
            column = interpret(self.name, values, kind="number")
            if column.values.dtype != float or column.strays is not None or column.values.isna().any():
                raise FirthError(f"“{self.name}” must be a plain number, such as {label(self.typical)}.")
            return column.values.to_numpy(float)
        positions, distinct = pd.factorize(values)
        found = []
        for value in map(label, distinct):
            if (level := find_level(value, self.levels, dict(self.codes))) is None:
                raise FirthError(
                    f"“{self.name}” has no level “{value}” in this model: only {quoted(self.levels)}."
                )
            found.append(self.levels.index(level))
        return np.array(found, dtype=float)[positions]


@dataclass(frozen=True)
class Term:
    name: str
    columns: tuple[str, ...]
    """One column, or the two of an interaction."""
    levels: tuple[str | None, ...]

    @property
    def is_level(self) -> bool:
        """Whether it compares one level of one category with the reference."""
        return len(self.columns) == 1 and self.levels != (None,)


@dataclass(frozen=True)
class Coding:
    predictors: tuple[Predictor, ...]
    terms: tuple[Term, ...]
    """Without the intercept."""

    @classmethod
    def of(cls, predictors: Sequence[Predictor], interactions: Sequence[tuple[str, str]]) -> "Coding":
        by_name = {predictor.name: predictor for predictor in predictors}
        groups = [(predictor,) for predictor in predictors]
        terms, seen = [], Counter[str]()
        for group in [*groups, *((by_name[first], by_name[second]) for first, second in interactions)]:
            for levels in product(*(predictor.parts for predictor in group)):
                name = base = " × ".join(p.term_name(level) for p, level in zip(group, levels, strict=True))
                while seen[name]:  # a column may bear the very name of another's term
                    seen[base] += 1
                    name = f"{base} ({seen[base]})"
                seen[name] += 1
                terms.append(Term(name, tuple(predictor.name for predictor in group), levels))
        return cls(tuple(predictors), tuple(terms))

    def predictor(self, name: str) -> Predictor:
        return next(predictor for predictor in self.predictors if predictor.name == name)

    def groups(self) -> dict[tuple[str, ...], list[Term]]:
        """The terms of each predictor, then of each interaction."""
        groups: dict[tuple[str, ...], list[Term]] = {}
        for term in self.terms:
            groups.setdefault(term.columns, []).append(term)
        return groups

    def matrix(self, values: Mapping[str, Any], n_rows: int) -> pd.DataFrame:
        """`values` holds each predictor's column, as `Predictor.coded` gives it."""
        by_name = {predictor.name: predictor for predictor in self.predictors}
        matrix = np.ones((len(self.terms), n_rows))
        for column, term in zip(matrix, self.terms, strict=True):
            for name, level in zip(term.columns, term.levels, strict=True):
                predictor = by_name[name]
                is_number = level is None
                column *= (
                    values[name] / predictor.per
                    if is_number
                    else values[name] == predictor.levels.index(level)
                )
        return pd.DataFrame(matrix.T, columns=[term.name for term in self.terms], copy=False)

    def apply(self, rows: pd.DataFrame | Mapping[str, Any]) -> pd.DataFrame:
        """The terms for new rows, given by their columns; a mapping of single values is one row."""
        if not isinstance(rows, pd.DataFrame):
            is_one_row = all(np.ndim(value) == 0 for value in dict(rows).values())
            rows = pd.DataFrame([dict(rows)] if is_one_row else dict(rows))
        names, needed = [str(name) for name in rows.columns], [p.name for p in self.predictors]
        try:
            columns = [rows.iloc[:, names.index(find_column(names, name))] for name in needed]
        except FirthError as error:
            raise FirthError(
                f"A prediction needs a value for each of {quoted(needed, most=20)}. {error}"
            ) from None
        coded = {p.name: p.coded(column) for p, column in zip(self.predictors, columns, strict=True)}
        return self.matrix(coded, len(rows))
