"""Separation: whether some combination of predictors predicts some rows perfectly."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy.special import expit

from firth_core.regression.basis import upper_triangle
from firth_core.regression.cone import Cone, evident_cone, recession_cone
from firth_core.regression.estimate import Estimate
from firth_core.regression.firth import Firth
from firth_core.regression.inputs import Numbers
from firth_core.regression.problem import Problem, prepare
from firth_core.types import Flags, Floats

_KEPT_RESIDUAL = 0.05  # a row that keeps less of its residual than this may be predicted perfectly
_WELL_CONDITIONED = 1e-7  # the least ratio of eigenvalues at which a Newton step is trusted
_MODERATE_VARIANCE = 100.0  # of any linear predictor; with more, the covariance may have lost digits
_UNMOVED = 1e-10
_ROUNDING = 1e-14
_MOST_PASSES = 6

Kind = Literal["none", "quasi-complete", "complete"]


@dataclass(frozen=True)
class Separation:
    kind: Kind
    infinite: dict[str, int]
    """The terms with no finite ML estimate: +1 or −1 for its sign, 0 if either sign fits the data as well."""
    predicted: Flags = field(repr=False, compare=False)
    """The rows whose outcome is predicted perfectly."""


def detect_separation(X: Numbers, y: Numbers, weights: Numbers = None) -> Separation:
    """Whether maximum likelihood has a finite estimate, and if not, which terms run off to infinity."""
    with np.errstate(all="ignore"):
        problem = prepare(X, y, weights)
        return described(problem, cone_of(problem))


def described(problem: Problem, cone: Cone) -> Separation:
    return Separation(
        separation_kind(cone),
        {problem.terms[term]: sign for term, sign in cone.diverging().items()},
        problem.on_callers_rows(cone.predicted),
    )


def separation_kind(cone: Cone) -> Kind:
    return "complete" if cone.predicted.all() else "quasi-complete" if cone.dimension else "none"


def cone_of(problem: Problem, estimate: Estimate | None = None) -> Cone:
    """With an `estimate` near the maximum likelihood's, ordinary data need no linear program."""
    likelihood = problem.likelihood
    overlapping = likelihood.events > 0
    if estimate is not None:
        overlapping, free = _proved_to_overlap(problem, estimate)
        if free is not None and (
            cone := evident_cone(-likelihood.rows.columns, ~overlapping, free, problem.to_coef)
        ):
            return cone
    rows, to_coef = balanced(problem.centred, problem.means, -problem.signs)
    return recession_cone(rows, to_coef, overlapping, problem.signs < 0)


def _proved_to_overlap(problem: Problem, estimate: Estimate) -> tuple[Flags, Floats | None]:
    """Rows that overlap, and the axes that they leave free if those are beyond doubt.

    One Newton step of maximum likelihood turns the residuals into weights that cancel the rows exactly.
    Rows overlap if such weights all have their outcomes' signs (Stiemke's lemma). The others are left out,
    and the step is taken again.
    """
    likelihood = problem.likelihood
    columns, totals = likelihood.rows.columns, likelihood.rows.totals
    risk = expit(likelihood.rows.predictor(estimate.theta))
    residuals, both_outcomes = likelihood.events - totals * risk, likelihood.events > 0

    def cancelled_by(step: Floats) -> Flags:
        return both_outcomes | ((1 - risk) * (step @ columns) > _KEPT_RESIDUAL - 1)

    kept = np.ones(likelihood.rows.n, bool)
    # Firth's estimate already has the inverse that the first step needs.
    if isinstance(estimate.objective, Firth) and estimate.modes.largest_variance[0] < _MODERATE_VARIANCE:
        kept = cancelled_by(estimate.covariance @ (columns @ residuals))
        if np.count_nonzero(kept) == len(kept):
            return kept, columns[:, :0]
    weights = totals * risk * (1 - risk)
    for _ in range(_MOST_PASSES):
        values, axes = np.linalg.eigh(likelihood.rows.gram((weights * kept)[None])[0])
        loose = np.count_nonzero(values <= _WELL_CONDITIONED * values[-1])
        free, firm = axes[:, :loose], axes[:, loose:]
        cancelled = cancelled_by(firm @ ((columns @ (residuals * kept)) @ firm / values[loose:]))
        # Nothing is proved of a row that moves in a direction with so little information.
        moves = np.maximum.reduce(np.abs(free.T @ columns), initial=0.0)
        cancelled &= moves < _UNMOVED
        if not np.count_nonzero(kept > cancelled):
            overlapping = kept | both_outcomes
            return overlapping, None if np.count_nonzero(moves[overlapping] >= _ROUNDING) else free
        kept &= cancelled
    return both_outcomes, None


def balanced(centred: Floats, means: Floats, signs: Floats) -> tuple[Floats, Floats]:
    """Signed rows of about unit length, on axes that no outlier dominates, and the map back to terms."""
    k, n = centred.shape
    sample = np.sort(centred[1:, :: 1 + n // 1000], axis=1)
    medians = sample[:, sample.shape[1] // 2]
    rows = np.ones((k, n))
    np.subtract(centred[1:], medians[:, None], out=rows[1:])
    scales = typical_sizes(rows)
    rows /= scales[:, None]
    to_coef = np.diag(1 / scales)
    to_coef[0, 1:] = -(medians + means[1:]) / scales[1:]
    return whitened((rows * signs).T, to_coef)


def typical_sizes(columns: Floats) -> Floats:
    """The median size of each column's values that are not 0."""
    sizes = np.abs(columns[:, :: 1 + columns.shape[1] // 1000])
    sizes.sort(axis=1)
    zeros = np.count_nonzero(sizes == 0, axis=1)
    medians: Floats = sizes[
        np.arange(len(sizes)), (zeros + sizes.shape[1]).clip(max=2 * sizes.shape[1] - 1) // 2
    ]
    for column in np.flatnonzero(medians == 0):  # a rare level that the sample missed
        medians[column] = np.median(np.abs(columns[column, columns[column] != 0]))
    return medians


def whitened(rows: Floats, to_coef: Floats) -> tuple[Floats, Floats]:
    n, k = rows.shape
    rows /= np.sqrt(np.vecdot(rows, rows))[:, None]
    whiten = np.linalg.inv(upper_triangle(rows)) * np.sqrt(n / k)
    return rows @ whiten, to_coef @ whiten
