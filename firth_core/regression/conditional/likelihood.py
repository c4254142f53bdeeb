"""The conditional log-likelihood as an objective, alone and with each penalty."""

import numpy as np

from firth_core.progress import advance
from firth_core.regression.binomial import Binomial, row_terms
from firth_core.regression.conditional.cumulants import Block, Skewness
from firth_core.regression.conditional.one_case import Deviations, OneCaseSets
from firth_core.regression.firth import Firth
from firth_core.regression.matrices import factorized, invert
from firth_core.regression.objective import Evaluation, Objective, RowState
from firth_core.regression.rows import CACHE_SIZED, Rows
from firth_core.types import Flags, Floats

_CHEAP_DIFFERENCES = 2_000  # members times rows times terms, up to which a step saved repays them
_UNSEEN_DIRECTIONS, _CHEAP_SEARCH = 1.5, 40_000  # assumed up to the cost of this many binomial rows
_DIFFERENCE = 1e-5  # standard errors
_LONGEST_DIFFERENCE = 1e-3  # in any log odds
_LEAST_INFORMATION = 1e-13  # in any direction, as a share of the most


class Conditional(Objective):
    def __init__(self, blocks: tuple[Block, ...], pairs: Binomial) -> None:
        super().__init__(pairs.rows)
        self.pairs = pairs
        self._blocks = [OneCaseSets(b) if b.cases.sum() == len(b.cases) else b for b in blocks]
        self.cost = max(1.0, sum(block.cost for block in self._blocks) / self.rows.n)
        self.members_at_once = max(1, 2 * CACHE_SIZED // max(block.size for block in self._blocks))

    def evaluate(self, theta: Floats, exact: bool = False) -> Evaluation:
        parts = [self.summed(part, skewness=False)[:3] for part in self.batches(theta)]
        value, score, information = map(np.concatenate, zip(*parts, strict=True))
        return Evaluation(value, score, information, information, None, np.zeros(len(theta)))

    def batches(self, theta: Floats) -> list[Floats]:
        return [
            theta[first : first + self.members_at_once]
            for first in range(0, len(theta), self.members_at_once)
        ]

    def summed(
        self, theta: Floats, skewness: bool
    ) -> tuple[Floats, Floats, Floats, list[Skewness | Deviations]]:
        found, skews = zip(*(block.cumulants(theta, skewness) for block in self._blocks), strict=True)
        advance(len(theta) * self.rows.n)
        value, score, information = (np.sum(parts, axis=0) for parts in zip(*found, strict=True))
        return value, score, information, list(skews)


class PenalizedConditional(Objective):
    """l + ½ log det I. The pairs of its sets stand in for it wherever the solver needs only a guide."""

    def __init__(self, likelihood: Conditional) -> None:
        super().__init__(likelihood.rows, likelihood)
        self._likelihood, self._guide = likelihood, Firth(likelihood.pairs)
        self.cost = likelihood.cost
        self.unseen_directions = _UNSEEN_DIRECTIONS if self.cost * self.rows.n <= _CHEAP_SEARCH else 0.0

    def evaluate(self, theta: Floats, exact: bool = False) -> Evaluation:
        value, score, penalty_gradient, information, covariance = self._first_order(theta)
        largest = self.rows.quadratic(covariance).max(axis=1)
        gradient = score + penalty_gradient
        if not (exact or theta.size * self.rows.n <= _CHEAP_DIFFERENCES):
            return Evaluation(value, gradient, information, information, 0.5 * largest, largest)
        curvature = information - self._penalty_hessian(theta, penalty_gradient, covariance)
        return Evaluation(value, gradient, curvature, information, None, largest, may_be_convex=True)

    def information(self, theta: Floats) -> Floats:
        return self._likelihood.information(theta)

    def third_derivative(self, theta: Floats, directions: Floats) -> Floats:
        return self._guide.third_derivative(theta, directions)

    def row_state(self, theta: Floats) -> RowState:
        covariance = invert(self.information(theta))
        return RowState(covariance, row_terms(self.rows, theta)[2], self.rows.quadratic(covariance))

    def sides(self, predictors: Floats) -> Floats:
        """The penalty can hold a control above its case, and short of where their pair weighs most."""
        return np.full_like(predictors, -1.0)

    def relaxed(self) -> Objective:
        return self._guide.relaxed()

    def _first_order(self, theta: Floats) -> tuple[Floats, ...]:
        parts = []
        for some in self._likelihood.batches(theta):
            loglik, score, information, skews = self._likelihood.summed(some, skewness=True)
            sound = _is_sound(information)
            information[~sound] = np.eye(self.rows.k)
            covariance, log_det = factorized(information)
            value = np.where(sound, loglik + 0.5 * log_det, -np.inf)
            penalty_gradient = 0.5 * sum(skew.contracted(covariance) for skew in skews)
            parts.append((value, score, penalty_gradient, information, covariance))
        return tuple(map(np.concatenate, zip(*parts, strict=True)))

    def _penalty_hessian(self, theta: Floats, gradient: Floats, covariance: Floats) -> Floats:
        """By differences of the exact gradient along the covariance's axes, which saves a fourth cumulant."""
        variances, axes = np.linalg.eigh(np.nan_to_num(covariance))
        directions = axes.mT.reshape(-1, self.rows.k)
        longest = _LONGEST_DIFFERENCE / self.rows.reach(directions).reshape(variances.shape)
        lengths = np.minimum(_DIFFERENCE * np.sqrt(np.abs(variances)), longest)
        moved = self._first_order(theta.repeat(self.rows.k, axis=0) + directions * lengths.reshape(-1, 1))[2]
        hessian: Floats = axes @ ((moved.reshape(covariance.shape) - gradient[:, None]) / lengths[:, :, None])
        return 0.5 * (hessian + hessian.mT)


def _is_sound(information: Floats) -> Flags:
    """Far out, only rounding error is left of the information in some direction."""
    values = np.linalg.eigvalsh(np.nan_to_num(information))
    return values[:, 0] > _LEAST_INFORMATION * values[:, -1]


class WithPrior(Objective):
    """l with a log-F(m, m) prior on each slope, which is the likelihood of m/2 events in m."""

    def __init__(self, likelihood: Conditional, to_coef: Floats, m: float) -> None:
        pairs, totals = likelihood.rows, np.full(len(to_coef), m)
        super().__init__(
            Rows(np.hstack([pairs.columns, to_coef.T]), np.append(pairs.totals, totals)), likelihood
        )
        self._prior = Binomial(Rows(to_coef.T, totals), totals / 2)

    def evaluate(self, theta: Floats, exact: bool = False) -> Evaluation:
        data, prior = self.unpenalized.evaluate(theta), self._prior.evaluate(theta)
        information = data.information + prior.information
        value, gradient = data.value + prior.value, data.gradient + prior.gradient
        return Evaluation(value, gradient, information, information, None, data.largest_variance)
