"""Checks on what the caller passes, made once at the public edge."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from firth_core.errors import FirthError
from firth_core.phrases import quoted
from firth_core.types import Floats, Ints

LARGEST_TOTAL_WEIGHT = 1e12  # beyond this, rounding error in the log-likelihood reaches the printed digits

Numbers = Any
"""Anything that NumPy can read as numbers: an array, a list, a Series or a DataFrame."""


def predictors(X: Numbers) -> tuple[Floats, list[str]]:
    """A matrix with one column a predictor, and the columns' names."""
    if isinstance(X, pd.Series):
        X = X.to_frame("x1" if X.name is None else X.name)
    if isinstance(X, pd.DataFrame):
        names = [str(name) for name in X.columns.tolist()]
        matrix = X.to_numpy()
        if matrix.dtype.kind not in "biuf":
            columns = [_numbers(X.iloc[:, j], f"The column “{name}”") for j, name in enumerate(names)]
            matrix = np.array(columns).reshape(len(names), len(X)).T
        return matrix, names
    matrix = _numbers(X, "X")
    if matrix.ndim == 1:
        matrix = matrix[:, None]
    if matrix.ndim != 2:
        raise FirthError("X must be a table, with one row an observation and one column a predictor.")
    return matrix, [f"x{j + 1}" for j in range(matrix.shape[1])]


def new_rows(X: Numbers, names: Sequence[str]) -> Floats:
    """The model's predictors, in its order, from rows to predict for."""
    if isinstance(X, pd.DataFrame):
        X = X.rename(columns=str)
        if absent := [name for name in names if name not in X.columns]:
            raise FirthError(f"The new rows lack {quoted(absent)}.")
        X = X[list(names)]
    matrix, _ = predictors(X)
    if np.ndim(X) == 1 and len(names) > 1:
        matrix = matrix.T
    if matrix.shape[1] != len(names):
        raise FirthError(f"The model has {len(names)} predictors, but the new rows have {matrix.shape[1]}.")
    require_finite(matrix, names)
    return matrix


def positions(chosen: Iterable[str | int], terms: Sequence[str]) -> tuple[int, ...]:
    found = []
    for term in chosen:
        if terms.count(term) == 1:
            found.append(terms.index(term))
        elif not isinstance(term, str) and term in range(len(terms)):
            found.append(int(term))
        else:
            raise FirthError(f"“{term}” does not name one term of the model. Its terms are {quoted(terms)}.")
    if not found:
        raise FirthError("Name at least one term.")
    return tuple(found)


def contrast(weights: Mapping[Any, float], terms: Sequence[str]) -> Floats:
    """A weight for every term, from the weights of some."""
    if not isinstance(weights, Mapping | pd.Series):
        raise FirthError('A contrast gives each of its terms a weight, such as {"x1": 1, "x2": -1}.')
    given, vector = dict(weights), np.zeros(len(terms))
    np.add.at(vector, list(positions(given, terms)), _vector(list(given.values()), len(given), "A contrast"))
    if not (np.isfinite(vector).all() and vector.any()):
        raise FirthError("The weights of a contrast must be finite, and not all 0.")
    return vector


def prior_degrees(m: float) -> float:
    if isinstance(m, bool) or not isinstance(m, Real) or not 0.01 <= m <= 1e6:
        raise FirthError(
            f"log_f is the m of a log-F(m, m) prior: from 0.01 to a million, such as 1, not {m!r}."
        )
    return float(m)


def require_finite(matrix: Floats, names: Sequence[str]) -> None:
    finite = np.isfinite(matrix)
    if not finite.all():
        culprits = [names[j] for j in range(len(names)) if not finite[:, j].all()]
        raise FirthError(
            f"Missing or infinite values in {quoted(culprits)}, first in row "
            f"{np.argmin(finite.all(axis=1)) + 1}. Remove those rows or fill in the values."
        )


def outcome(y: Numbers, n: int) -> Floats:
    values = _vector(y, n, "y")
    if np.count_nonzero(values * values != values):
        _refuse(y, "y", values, values * values != values, "The outcome must be 0 or 1")
    return _finite(y, "y", values)


def frequencies(weights: Numbers, n: int) -> Floats:
    values = _finite(weights, "weights", _vector(weights, n, "weights"))
    if (values < 0).any():
        _refuse(weights, "weights", values, values < 0, "Weights are counts and cannot be negative")
    return values


def offsets(offset: Numbers, n: int) -> Floats:
    return _finite(offset, "offset", _vector(offset, n, "offset"))


def require_both_outcomes(total: float, events: float) -> None:
    if total == 0:
        raise FirthError("There are no observations to fit.")
    if total > LARGEST_TOTAL_WEIGHT:
        raise FirthError(f"The weights add up to {total:.3g}; the limit is {LARGEST_TOTAL_WEIGHT:.0e}.")
    if events in (0, total):
        which = "There are no events" if events == 0 else "Every observation is an event"
        raise FirthError(f"{which}. An outcome with only one value gives no odds ratio.")


def labels(given: Numbers, n: int, what: str) -> Ints:
    """A number from 0 for each different label."""
    values = given if isinstance(given, pd.Series) else np.asarray(given, object)
    if values.shape not in ((n,), (n, 1)):
        raise FirthError(f"{what} needs one label for each of the {n:,} rows of X, but has {values.size:,}.")
    codes: Ints = pd.factorize(values if values.ndim == 1 else values[:, 0])[0]
    if (codes < 0).any():
        raise FirthError(f"Every row needs a label in {what}, but row {np.argmin(codes) + 1} has none.")
    return codes


def require_same_rows(*inputs: Numbers) -> None:
    """Rows are matched by position, so the same labels in another order would be a silent mismatch."""
    indexes = [given.index for given in inputs if isinstance(given, pd.Series | pd.DataFrame)]
    for index in indexes[1:]:
        if not index.equals(indexes[0]) and index.isin(indexes[0]).all():
            raise FirthError(
                "The inputs have the same row labels in different orders. Sort them alike, or pass arrays."
            )


def confidence(level: float) -> float:
    if not 0 < level < 1:
        raise FirthError(f"The confidence level must be between 0 and 1, such as 0.95, not {level}.")
    return float(level)


def _numbers(values: Numbers, what: str) -> Floats:
    try:
        if isinstance(values, pd.Series):
            if values.dtype.kind in "mMc":
                raise TypeError
            return values.to_numpy(float, na_value=np.nan)
        array = np.asarray(values)
        if array.dtype.kind in "mMc":
            raise TypeError
        return array.astype(float, copy=False)
    except (TypeError, ValueError):
        raise FirthError(f"{what} must hold only numbers. For text and categories, use fit_data.") from None


def _vector(given: Numbers, n: int, what: str) -> Floats:
    values = _numbers(given, what)
    if values.shape not in ((n,), (n, 1)):
        raise FirthError(f"{what} needs one value for each of the {n:,} rows of X, but has {values.size:,}.")
    return values.ravel()


def _finite(given: Numbers, what: str, values: Floats) -> Floats:
    if not np.isfinite(values.sum()):
        _refuse(given, what, values, ~np.isfinite(values), "Missing or infinite values cannot be fitted")
    return values


def _refuse(given: Numbers, what: str, values: Floats, wrong: np.ndarray, rule: str) -> None:
    row, name = int(np.argmax(wrong)), getattr(given, "name", None)
    where = what if name in (None, what) else f"{what} (“{name}”)"
    raise FirthError(f"{rule}, but {where} has {values[row]:g} in row {row + 1}.")
