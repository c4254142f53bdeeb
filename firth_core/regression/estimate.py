"""The global maximum of the penalized likelihood."""

from typing import NamedTuple

import numpy as np

from firth_core.regression.climb import Summits, climb, exact_is_cheap, joined
from firth_core.regression.doubt import LEAST_DOUBTFUL_SPREAD, estimate_in_doubt
from firth_core.regression.likelihood import Evaluation
from firth_core.regression.problem import Problem
from firth_core.regression.search import maxima
from firth_core.types import Floats

_BADLY_SCALED = 1e5  # max s times n: roughly the condition number of the information


class Estimate(NamedTuple):
    problem: Problem
    modes: Summits
    """Every local maximum found, the highest first."""
    searched: bool
    """Whether there was reason to look for more than one."""
    curvature: Floats | None = None
    """Minus the exact Hessian at the last step, if the fit had it."""

    @property
    def theta(self) -> Floats:
        theta: Floats = self.modes.theta[0]
        return theta

    @property
    def value(self) -> float:
        return float(self.modes.value[0])

    @property
    def resolution(self) -> float:
        """A value this much above another is a different maximum, and not rounding or tolerance."""
        return 1e-6 + 1e-14 * abs(self.value)


def estimate(problem: Problem) -> Estimate:
    steps: list[Evaluation] = []
    start = _first_guess(problem)[None]
    found = climb(problem.likelihood, start, steps=60, watch=lambda _, here: steps.append(here))
    curvature = steps[-1].curvature[0] if exact_is_cheap(problem.likelihood, 1) else None
    if not found.converged[0] or found.spread[0] * problem.n > _BADLY_SCALED:
        (problem, found), curvature = _realigned(problem, found), None
    if found.spread[0] > LEAST_DOUBTFUL_SPREAD and estimate_in_doubt(problem.likelihood, found.theta):
        return _with_search(*_realigned(problem, found))
    return Estimate(problem, found, False, curvature)


def improved(beaten: Estimate, higher: Floats) -> Estimate:
    known = climb(beaten.problem.likelihood, higher[None]).checked()
    return _with_search(beaten.problem, joined([known, beaten.modes]))


def _with_search(problem: Problem, known: Summits) -> Estimate:
    likelihood = problem.likelihood
    found, _ = maxima(likelihood, known, np.zeros(len(known.value), np.intp), None, effort=3.0)
    curvature = likelihood.penalized(found.theta, exact=len(found.value) > 1).curvature
    scale = np.abs(np.einsum("mjj->mj", curvature)) ** -0.5
    is_maximum = np.linalg.eigvalsh(curvature * scale[:, :, None] * scale[:, None])[:, 0] > 0
    is_maximum[0] = True
    return _ties_broken(Estimate(problem, found.take(is_maximum), searched=True))


def _ties_broken(found: Estimate) -> Estimate:
    """Of equally high maxima, put first the one with the weakest effects, so that row order cannot decide."""
    rows, modes = found.problem.likelihood.rows, found.modes
    tied = modes.theta[modes.value > found.value - found.resolution / 100]
    effects = tied @ rows.columns * found.problem.signs
    effects -= (effects @ rows.totals / found.problem.n)[:, None]
    order = np.arange(len(modes.value))
    order[: len(tied)] = np.argsort(np.square(effects) @ rows.totals)
    return found._replace(modes=modes.take(order))


def _first_guess(problem: Problem) -> Floats:
    """Linear discriminant analysis, which needs no matrix where the basis is orthonormal for the counts."""
    likelihood, rows, rate = problem.likelihood, problem.likelihood.rows, problem.events / problem.n
    theta = problem.intercept_only()
    if rows.offset is not None or problem.weighted:
        return theta
    scores = rows.columns @ (likelihood.events - rows.totals * (0.5 + (rate - 0.5) * problem.signs))
    variance = rate * (1 - rate)
    explained = min(float(scores @ scores) / (problem.n * variance), 0.7)
    shrinkage = 1 + likelihood.k / (problem.n * variance) / 2
    step = scores + problem.constant * (explained * (rate - 0.5))
    step /= variance * (1 - explained) * shrinkage
    return theta + step * min(1.0, 6 / (np.abs(step @ rows.columns).max() + 1e-300))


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
