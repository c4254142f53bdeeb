"""The global maximum of the penalized likelihood."""

from typing import NamedTuple

import numpy as np

from firth_core.regression.climb import Summits, climb, joined
from firth_core.regression.doubt import DOUBTFUL_SPREAD, doubtful
from firth_core.regression.problem import Problem
from firth_core.regression.search import maxima
from firth_core.types import Floats


class Estimate(NamedTuple):
    problem: Problem
    modes: Summits
    """Every local maximum found, the highest first."""
    searched: bool
    """Whether there was reason to look for more than one."""

    @property
    def theta(self) -> Floats:
        theta: Floats = self.modes.theta[0]
        return theta

    @property
    def value(self) -> float:
        return float(self.modes.value[0])


def estimate(problem: Problem) -> Estimate:
    found = climb(problem.likelihood, _first_guess(problem)[None], steps=60)
    if found.converged[0] and found.spread[0] <= DOUBTFUL_SPREAD and problem.n < 1e6 + 1:
        return Estimate(problem, found, searched=False)
    if problem.n > 1e4 or found.spread[0] > 1e3 or not found.converged[0]:
        problem, found = _realigned(problem, found)
    if not doubtful(problem.likelihood, found.theta, found.spread, at_estimate=True)[0]:
        return Estimate(problem, found, searched=False)
    return _with_search(*_realigned(problem, found))


def improved(beaten: Estimate, higher: Floats) -> Estimate:
    known = climb(beaten.problem.likelihood, higher[None]).checked()
    return _with_search(beaten.problem, joined([known, beaten.modes]))


def _with_search(problem: Problem, known: Summits) -> Estimate:
    likelihood = problem.likelihood
    found, _ = maxima(likelihood, known, np.zeros(len(known.value), np.intp), None, depth=8.0)
    curvature = likelihood.penalized(found.theta, exact=len(found.value) > 1).curvature
    scale = np.abs(np.einsum("mjj->mj", curvature)) ** -0.5
    is_maximum = np.linalg.eigvalsh(curvature * scale[:, :, None] * scale[:, None])[:, 0] > 0
    is_maximum[0] = True
    return Estimate(problem, found.take(is_maximum), searched=True)


def _first_guess(problem: Problem) -> Floats:
    """One Fisher step from the intercept-only fit, which on this basis needs no matrix."""
    likelihood, rate = problem.likelihood, problem.events / problem.n
    rows = likelihood.rows
    theta = problem.intercept_only()
    if rows.offset is not None or problem.n != (
        likelihood.n if problem.merged_into is None else len(problem.merged_into)
    ):
        return theta
    step = rows.columns @ (likelihood.events - rows.totals * (0.5 + (rate - 0.5) * problem.signs))
    step /= rate * (1 - rate)
    return theta + step * min(1.0, 4 / (np.abs(step @ rows.columns).max() + 1e-300))


def _realigned(problem: Problem, found: Summits) -> tuple[Problem, Summits]:
    """Turn the axes so that directions known only through an outlier or an empty cell are axes themselves.

    The information in such a direction can be 10¹² times smaller than the rest. Along an axis that is
    mere scaling, which costs no digits.
    """
    _, weights, variances = problem.likelihood.row_state(found.theta)
    shared = weights * np.clip(1 - weights * variances, 1e-3, 1.0)
    axes = np.linalg.eigh(problem.likelihood.gram(shared)[0])[1]
    problem = problem.rotated(axes)
    return problem, climb(problem.likelihood, found.theta @ axes).checked()
