"""The global maximum of an objective."""

from collections import deque
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from firth_core.regression.levels import FEW_ROWS
from firth_core.regression.matrices import diagonal_lead, invert
from firth_core.regression.newton import maximize
from firth_core.regression.objective import Evaluation, Objective
from firth_core.regression.probe import unproved
from firth_core.regression.rows import LARGEST_KEPT, Rows
from firth_core.regression.search import MOST_EVIDENCE, rivals
from firth_core.regression.stack import ConvergenceError, Maxima
from firth_core.regression.tables import standard_errors
from firth_core.types import Floats

_EFFORT = 6.0  # the estimate gets this many times the random starts of a constrained fit
_TOLERANCE = 5e-12  # of the value
_MOST_MODES = 30
_MANY_TERMS = 64  # beyond this, the exact Hessian costs more than better starts save
_SLIGHT_VARIANCE = 0.05  # below this, the information is as good as the Hessian for making starts


@dataclass(frozen=True, eq=False)
class Estimate:
    objective: Objective
    to_coef: Floats
    """The caller's coefficients are to_coef @ θ."""
    modes: Maxima
    """Every local maximum found, the highest first."""
    last_step: Evaluation | None = None
    """The evaluation before the last, short step to the estimate."""
    rugged: bool = False
    """Whether its search needed random starts."""

    @cached_property
    def theta(self) -> Floats:
        theta: Floats = self.modes.theta[0]
        return theta

    @cached_property
    def value(self) -> float:
        return float(self.modes.value[0])

    @property
    def resolution(self) -> float:
        """A value this much above another is a different maximum, and not rounding or tolerance."""
        return _resolution(self.value)

    def require_highest(self, values: Floats) -> None:
        """An estimate that has been returned cannot be exchanged for a higher point."""
        if (values > self.value + self.resolution).any():
            raise ConvergenceError

    @cached_property
    def covariance(self) -> Floats:
        covariance: Floats = invert(self.objective.information(self.theta[None])[0])
        return covariance

    @cached_property
    def inverse_curvature(self) -> Floats:
        inverse: Floats = invert(self.curvature)
        return inverse

    def standardized(self, combinations: Floats) -> Floats:
        """Combinations of θ, each scaled to a standard error of 1."""
        return combinations / standard_errors(combinations, self.covariance)[..., None]

    @property
    def curvature(self) -> Floats:
        curvature: Floats = self._top.curvature[0]
        return curvature

    @property
    def evidence(self) -> float:
        """Of other branches of the profiles. A rugged table can have some that no probe reaches."""
        if self.rugged and self.objective.rows.n <= FEW_ROWS:
            return MOST_EVIDENCE
        return min(len(self.modes.value) - 1 + self.objective.unseen_directions, MOST_EVIDENCE)

    @cached_property
    def nearby(self) -> Objective:
        """The objective, for fits that start near the estimate."""
        return self.objective.near(self._top)

    @cached_property
    def _top(self) -> Evaluation:
        """With the Hessian as nearly exact as is worth while for the limits."""
        here, rows = self.last_step, self.objective.rows
        affordable = (rows.k <= _MANY_TERMS or rows.n**2 <= LARGEST_KEPT) and not (
            here and diagonal_lead(here.information)
        )
        exact = affordable and self.modes.largest_variance[0] > _SLIGHT_VARIANCE
        if here is None or (exact and here.curvature_error is not None):
            here = self.objective.evaluate(self.theta[None], bool(exact))
        return here


def estimate(
    objective: Objective, to_coef: Floats, start: Floats, constant: Floats | None = None
) -> Estimate:
    """`constant` is the θ that adds 1 to every log odds, if there is an intercept."""
    return global_maximum(local_maximum(objective, to_coef, start), constant)


def local_maximum(objective: Objective, to_coef: Floats, start: Floats, steps: int = 200) -> Estimate:
    """Where Newton's method ends, whether or not it has converged."""
    seen: deque[Evaluation] = deque(maxlen=1)
    found = maximize(
        objective, start[None], tolerance=_TOLERANCE, steps=steps, watch=lambda _, here: seen.append(here)
    )
    return Estimate(objective, to_coef, found, seen[0])


def global_maximum(local: Estimate, constant: Floats | None) -> Estimate:
    objective, to_coef = local.objective, local.to_coef
    if not len(unproved(local.modes.checked())):
        return local
    found = rivals(objective, local.modes, None, _EFFORT, evidence=objective.unseen_directions)
    if not found.has_others:
        return replace(local, rugged=True) if found.rugged else local
    modes = maximize(objective, found.maxima.theta[:_MOST_MODES], exact=True)
    modes = modes.take(np.argsort(-modes.value))
    modes.take(np.arange(1)).checked()
    modes = _ties_broken(objective.rows, to_coef, modes.take(modes.converged), constant)
    return Estimate(objective, to_coef, modes, rugged=found.rugged)


def _ties_broken(rows: Rows, to_coef: Floats, modes: Maxima, constant: Floats | None) -> Maxima:
    """Of equally high maxima, put first the one with the weakest effects, so that row order cannot decide."""
    best, order = modes.value[0], np.arange(len(modes.value))
    tied = modes.theta[modes.value > best - _resolution(best) / 100]
    effects = tied @ rows.columns
    if constant is not None:
        ones = constant @ rows.columns
        effects -= np.outer(effects @ (ones * rows.totals) / rows.totals.sum(), ones)
    strengths = np.square(effects) @ rows.totals
    sizes = np.abs(tied @ to_coef.T) @ (1 / np.linalg.norm(to_coef, axis=1))  # for mirror images
    order[: len(tied)] = np.lexsort((sizes, strengths > strengths.min() * (1 + 1e-6)))
    return modes.take(order)


def _resolution(value: float) -> float:
    return 1e-6 + 1e-14 * abs(value)
