"""Separation, decided by linear programming (Konis 2007).

With each row signed by its outcome, the data are separated if some direction θ has Zθ ≥ 0 and Zθ ≠ 0.
Rows that such a direction can make positive are predicted perfectly; the rest *overlap*. Rows that
overlap among themselves overlap in any larger data set, so each program needs only a few hundred rows,
however many there are.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from firth_core.errors import FirthError
from firth_core.regression.basis import upper_triangle
from firth_core.regression.inputs import Numbers
from firth_core.regression.likelihood import invert
from firth_core.regression.problem import Problem, prepare
from firth_core.regression.progress import Working, report
from firth_core.types import Flags, Floats, Ints

_TIE = 1e-9  # on balanced axes, rows closer than this to a boundary lie on it


@dataclass(frozen=True)
class Separation:
    kind: Literal["none", "quasi-complete", "complete"]
    infinite: dict[str, int]
    """The terms with no finite ML estimate: +1 or −1 for its sign, 0 if either sign fits the data as well."""
    predicted: Flags = field(repr=False, compare=False)
    """The rows whose outcome is predicted perfectly."""


class Cone(NamedTuple):
    """The directions in which the likelihood rises for ever."""

    predicted: Flags
    dimension: int
    signs: dict[int, int]


def detect_separation(X: Numbers, y: Numbers, weights: Numbers = None) -> Separation:
    """Whether maximum likelihood has a finite estimate, and if not, which terms run off to infinity."""
    with Working():
        problem = prepare(X, y, weights)
        return described(problem, recession_cone(problem))


def described(problem: Problem, cone: Cone) -> Separation:
    return Separation(
        "complete" if cone.predicted.all() else "quasi-complete" if cone.predicted.any() else "none",
        {problem.terms[term]: sign for term, sign in cone.signs.items()},
        problem.on_callers_rows(cone.predicted),
    )


def recession_cone(problem: Problem) -> Cone:
    likelihood = problem.likelihood
    rows, to_coef = _balanced(problem)
    candidates, span = np.arange(likelihood.n), np.eye(likelihood.k)
    overlapping = likelihood.events > 0
    batch = max(150, 3 * likelihood.k)
    working = np.zeros(likelihood.n, bool)
    direction = None
    while True:
        if overlapping.any():
            within = _null_space(rows[overlapping])
            rows, span = rows @ within, span @ within
            direction = None if direction is None else direction @ within
            lengths = np.linalg.norm(rows, axis=1)
            movable = ~overlapping & (lengths > _TIE)
            rows, candidates, working = rows[movable], candidates[movable], working[movable]
        if not len(rows):
            return Cone(np.zeros(likelihood.n, bool), 0, {})
        margins = np.zeros(len(rows)) if direction is None else rows @ direction
        unsettled = np.flatnonzero(margins < _TIE / 2)
        if direction is not None and not len(unsettled):
            predicted = np.zeros(likelihood.n, bool)
            predicted[candidates] = True
            return Cone(predicted, span.shape[1], _signs(to_coef, span, rows, direction))
        if working[unsettled].all():
            raise _undecided()
        for side in (-1, 1):
            fresh = unsettled[~working[unsettled] & (problem.signs[candidates[unsettled]] == side)]
            working[_worst(fresh, margins, batch)] = True
        direction = _most_separating(rows[working])
        direction = direction / max(1.0, float(np.linalg.norm(direction)))
        overlapping = working & (rows @ direction < _TIE)
        report(likelihood.n)


def _balanced(problem: Problem) -> tuple[Floats, Floats]:
    """Signed rows of about unit length, on axes that no outlier dominates, and the map back to terms."""
    k, n = problem.centred.shape
    rows, to_coef = np.empty((n, k)), np.eye(k)
    rows[:, 0] = 1.0
    for j, column in enumerate(problem.centred[1:], start=1):
        median = np.median(column[:: 1 + n // 1000])
        deviations = column - median
        scale = np.median(np.abs(deviations[deviations != 0][:: 1 + n // 1000]))
        rows[:, j] = deviations / scale
        to_coef[0, j], to_coef[j, j] = -(median + problem.means[j]) / scale, 1 / scale
    rows /= (-problem.signs * np.sqrt(np.vecdot(rows, rows)))[:, None]
    whiten = np.linalg.inv(upper_triangle(rows)) * np.sqrt(n / k)
    return rows @ whiten, to_coef @ whiten


def _null_space(rows: Floats) -> Floats:
    """Orthonormal columns that span the directions in which none of these rows moves."""
    _, singular_values, directions = np.linalg.svd(upper_triangle(rows))
    basis: Floats = directions[np.count_nonzero(singular_values > _TIE * max(1.0, singular_values[0])) :].T
    return basis


def _worst(rows: Ints, margins: Floats, count: int) -> Ints:
    """Evenly spaced, from the most violated row on, so that sorted data still give a varied sample."""
    ranked = rows[np.argsort(margins[rows], kind="stable")]
    return np.concatenate([ranked[: count // 2], ranked[:: max(1, 2 * len(ranked) // count)]])


def _most_separating(rows: Floats) -> Floats:
    """Maximise Σt subject to Zθ ≥ t and 0 ≤ t ≤ 1: that θ makes positive every row that can be."""
    n, k = rows.shape
    if n == k and np.linalg.cond(rows) < 1e6:  # as in every 2×2 table, which so never waits for the import
        return invert(rows) @ np.ones(n)

    from scipy import sparse
    from scipy.optimize import linprog

    constraints = sparse.hstack([sparse.csc_array(-rows), sparse.eye_array(n)])
    for method, tolerance in (
        ("highs-ds", 1e-10),
        ("highs-ipm", 1e-10),
        ("highs-ds", 1e-9),
        ("highs-ds", 1e-7),
    ):
        result = linprog(  # type: ignore[call-overload]  # the stubs lack sparse matrices
            np.r_[np.zeros(k), -np.ones(n)],
            A_ub=constraints,
            b_ub=np.zeros(n),
            bounds=[(None, None)] * k + [(0, 1)] * n,
            method=method,
            options={"primal_feasibility_tolerance": tolerance, "dual_feasibility_tolerance": tolerance},
        )
        if result.status == 0 and result.x is not None:
            return np.asarray(result.x[:k])
    raise _undecided()


def _signs(to_coef: Floats, span: Floats, rows: Floats, direction: Floats) -> dict[int, int]:
    """A term keeps its sign across the cone if it is a non-negative mixture of the rows (Farkas)."""
    terms = to_coef @ span
    lengths = np.linalg.norm(terms, axis=1)
    signs = {}
    for term in np.flatnonzero(lengths > _TIE * np.linalg.norm(to_coef, axis=1)):
        sign = 1 if terms[term] @ direction > 0 else -1
        signs[int(term)] = sign if _is_mixture(rows, sign * terms[term] / lengths[term]) else 0
        report(len(rows))
    return signs


def _is_mixture(rows: Floats, target: Floats) -> bool:
    if rows.shape[0] == rows.shape[1]:
        return bool(np.linalg.solve(rows.T, target).min() > -10 * _TIE)

    from scipy.optimize import nnls

    try:
        return bool(nnls(rows.T, target, maxiter=100 * len(target))[1] < 10 * _TIE)
    except RuntimeError:
        raise _undecided() from None


def _undecided() -> FirthError:
    return FirthError(
        "The check for separation could not be completed. Look for a predictor with an extreme value, or "
        "for predictors that nearly repeat each other, and correct or remove it."
    )
