"""The recession cone: the directions θ with Zθ ≥ 0, in which a likelihood rises for ever (Konis 2007).

Rows that such a direction can make positive are predicted perfectly; the rest *overlap*. Rows that overlap
among themselves overlap in any larger data set, so each linear program needs only a few hundred rows,
however many there are.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from firth_core.errors import FirthError
from firth_core.progress import advance
from firth_core.regression.basis import upper_triangle
from firth_core.types import Flags, Floats, Ints

_TIE = 1e-9  # on balanced axes, rows closer than this to a boundary lie on it
_PROGRAM_TOLERANCE = 1e-6  # ten times that of HiGHS
_CLEAR_MARGIN = 1e-3  # of the 1 that least squares aims at


class Cone(NamedTuple):
    predicted: Flags
    rows: Floats
    """The predicted rows, in the space that the cone spans."""
    inside: Floats
    """A direction there that makes them all positive."""
    span: Floats
    """The axes of that space, on the balanced axes."""
    to_coef: Floats
    """From the balanced axes to the caller's coefficients."""

    @classmethod
    def empty(cls, n: int, k: int) -> "Cone":
        return cls(np.zeros(n, bool), np.empty((0, 0)), np.empty(0), np.empty((k, 0)), np.eye(k))

    @property
    def dimension(self) -> int:
        return len(self.inside)

    def slopes(self, contrasts: Floats) -> Floats:
        """How each combination of coefficients changes along the cone's axes: a unit vector, or 0."""
        balanced = contrasts @ self.to_coef
        slopes = balanced @ self.span
        squares = np.vecdot(slopes, slopes)
        moves = squares > _TIE**2 * np.vecdot(balanced, balanced)
        units: Floats = slopes / np.sqrt(np.where(moves, squares, np.inf))[:, None]
        return units

    def signs(self, contrasts: Floats) -> Floats:
        """The infinity that each combination runs to: 0 if it can run to either, and NaN if it is finite."""
        slopes = self.slopes(contrasts)
        signs = np.where(slopes.any(axis=1), np.copysign(1.0, slopes @ self.inside), np.nan)
        for i in np.flatnonzero(slopes.any(axis=1)):
            advance(len(self.rows))
            if signs[i] and (falling := _falling_direction(self.rows, signs[i] * slopes[i])) is not None:
                signs[signs * (slopes @ falling) < -_CLEAR_MARGIN] = 0.0  # it is a proof for others too
                signs[i] = 0.0
        return signs

    def diverging(self) -> dict[int, int]:
        """The sign of each term that diverges."""
        signs = self.signs(np.eye(len(self.to_coef)))
        return {int(term): int(signs[term]) for term in np.flatnonzero(~np.isnan(signs))}

    def is_open(self, slope: Floats, held: Floats) -> bool:
        """Whether a combination can run to either infinity with no move along any row of `held`."""
        free = _null_space(held)
        rows, slope = self.rows @ free, slope @ free
        if np.linalg.norm(slope) < _TIE:
            return False
        rows = rows[np.vecdot(rows, rows) > _TIE**2]  # what is left of a held row is rounding error
        return all(_falling_direction(rows, side * slope) is not None for side in (1, -1))


def recession_cone(rows: Floats, to_coef: Floats, overlapping: Flags, outcomes: Flags) -> Cone:
    """The cone of balanced rows, of which some are known to overlap. Programs draw on both `outcomes`."""
    n, k = rows.shape
    candidates, span = np.arange(n), np.eye(k)
    batch = max(150, 3 * k)
    working = np.zeros(n, bool)
    direction = None
    while True:
        if overlapping.any():
            within = _null_space(rows[overlapping])
            rows, span = rows @ within, span @ within
            direction = None if direction is None else direction @ within
            movable = ~overlapping & (np.vecdot(rows, rows) > _TIE**2)
            rows, candidates, working = rows[movable], candidates[movable], working[movable]
        if not len(rows):
            return Cone.empty(n, k)
        if direction is None:
            direction = _evident_direction(rows)
        margins = np.zeros(len(rows)) if direction is None else rows @ direction
        unsettled = np.flatnonzero(margins < _TIE / 2)
        if direction is not None and not len(unsettled):
            predicted = np.zeros(n, bool)
            predicted[candidates] = True
            return Cone(predicted, rows, direction, span, to_coef)
        if working[unsettled].all():
            raise _undecided()
        for outcome in (True, False):
            fresh = unsettled[~working[unsettled] & (outcomes[candidates[unsettled]] == outcome)]
            working[_worst(fresh, margins, batch)] = True
        direction = _most_separating(rows[working])
        direction = direction / max(1.0, float(np.linalg.norm(direction)))
        overlapping = working & (rows @ direction < _TIE)
        advance(n)


def evident_cone(columns: Floats, others: Flags, span: Floats, to_coef: Floats) -> Cone | None:
    """The cone, if overlapping rows leave only `span` free and the `others` are plainly separated there."""
    if not span.shape[1]:
        return Cone.empty(len(others), len(columns))
    rows = columns.T[others] @ span
    lengths = np.sqrt(np.vecdot(rows, rows))
    if not len(rows) or lengths.min() < _CLEAR_MARGIN * lengths.max():
        return None
    rows /= lengths[:, None]
    direction = _evident_direction(rows)
    return None if direction is None else Cone(others, rows, direction, span, to_coef)


def _null_space(rows: Floats) -> Floats:
    """Orthonormal columns that span the directions in which none of these rows moves."""
    if not len(rows):
        return np.eye(rows.shape[1])
    _, singular_values, directions = np.linalg.svd(upper_triangle(rows))
    basis: Floats = directions[np.count_nonzero(singular_values > _TIE * max(1.0, singular_values[0])) :].T
    return basis


def _evident_direction(rows: Floats) -> Floats | None:
    """The mean row, or least squares, separates a few levels with one outcome each without a program."""
    units = rows / np.sqrt(np.vecdot(rows, rows))[:, None]
    direction = np.add.reduce(units) / len(units)
    if not (units @ direction).min() > _CLEAR_MARGIN:
        direction = np.linalg.lstsq(units, np.ones(len(rows)), rcond=1e-6)[0]
        if (units @ direction).min() < _CLEAR_MARGIN:
            return None
    return np.asarray(direction / (direction @ direction) ** 0.5, float)


def _worst(rows: Ints, margins: Floats, count: int) -> Ints:
    """Evenly spaced, from the most violated row on, so that sorted data still give a varied sample."""
    ranked = rows[np.argsort(margins[rows], kind="stable")]
    return np.concatenate([ranked[: count // 2], ranked[:: max(1, 2 * len(ranked) // count)]])


def _most_separating(rows: Floats) -> Floats:
    """Maximise Σt subject to Zθ ≥ t and 0 ≤ t ≤ 1: that θ makes positive every row that can be."""
    from scipy import sparse
    from scipy.optimize import linprog

    n, k = rows.shape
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


def _falling_direction(rows: Floats, target: Floats) -> Floats | None:
    """A direction in the rows' cone along which `target` falls, of about unit length.

    There is none if `target` is a non-negative mixture of the rows (Farkas).
    """
    along = rows @ target
    beside = rows - along[:, None] * (target / (target @ target))
    if np.count_nonzero((along > _TIE) & (np.vecdot(beside, beside) <= np.square(_TIE * along))):
        return None  # it is one of them, as a level with one outcome is
    if len(target) == 1:
        return -target
    if rows.shape[0] == rows.shape[1] and np.linalg.cond(rows) < 1e6:
        # As in every 2×2 table, which so never waits for the import.
        edges = np.asarray(np.linalg.inv(rows).T, float)
        steepest: Floats = edges[(edges @ target).argmin()]
        return None if steepest @ target > -10 * _TIE else steepest / np.linalg.norm(steepest)

    from scipy.optimize import linprog, nnls

    # With rows that nearly repeat, nnls can stop early or misreport its residual. So it must bring a proof:
    # either the mixture, or the direction.
    with suppress(RuntimeError):
        residual: Floats = nnls(rows.T, target, maxiter=100 * len(target))[0] @ rows - target
        length = float(np.linalg.norm(residual))
        if length < 10 * _TIE:
            return None
        if (rows @ residual).min() > -_TIE * length and target @ residual < 0:
            return residual / length
    lowest = linprog(target, A_ub=-rows, b_ub=np.zeros(len(rows)), bounds=(-1, 1))
    if lowest.fun is None:
        raise _undecided()
    return None if lowest.fun > -_PROGRAM_TOLERANCE else np.asarray(lowest.x)


def _undecided() -> FirthError:
    return FirthError(
        "The check for separation could not be completed. Look for a predictor with an extreme value, or "
        "for predictors that nearly repeat each other, and correct or remove it."
    )
