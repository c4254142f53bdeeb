"""Firth's (1993) objective f = l + ½ log det I, and its derivatives.

With risks p, counts w, v = p(1 − p), information I = Z′ diag(wv) Z, variances sᵢ = zᵢ′I⁻¹zᵢ and
leverages h = wvs, the gradient is Z′(events − wp + h(½ − p)), and minus the Hessian is

    Z′ diag(wv − h(½ − 3v)) Z + 2 tr(I⁻¹Tⱼ I⁻¹Tₗ),    Tⱼ = Z′ diag(wv(½ − p)zⱼ) Z.

That differs from I by a share of at most about ½ max s, so f is concave where every sᵢ < 2.
"""

from copy import copy
from functools import partial

import numpy as np

from firth_core.regression.binomial import Binomial, row_terms, score_remainder
from firth_core.regression.hessian import (
    Anchor,
    AnchoredCurvature,
    AugmentedInformation,
    ExactCurvature,
    RowShares,
    hessian_price,
    plus,
)
from firth_core.regression.levels import Levels
from firth_core.regression.matrices import (
    diagonal_lead,
    factorized,
    invert,
    is_positive_definite,
    log_determinant,
    nudged,
)
from firth_core.regression.objective import Evaluation, Objective, RowState
from firth_core.regression.rows import CACHE_SIZED, LARGEST_KEPT, Rows, row_maxima
from firth_core.regression.stack import batch_size
from firth_core.types import Floats, Ints

_CHEAP_HESSIANS = 1_000_000  # multiplications; below this the exact Hessian costs less than one more step
_FEW_TERMS, _FEW_EVENTS_PER_TERM = 24, 6  # and so it does here, where the information is far from it
_FIRM_SHARE = 0.4  # of the information; a maximum that keeps less in some direction is no anchor
_FEWEST_AT_ONCE = 64  # members, to share the reading of the rows
_FARTHEST = 1300.0  # log odds
_ILL_CONDITIONED = 1e9  # variance inflation


class Firth(Objective):
    def __init__(self, likelihood: Binomial, levels: Levels | None = None, events: float = np.inf) -> None:
        """The design's `levels`, and the count of `events` or of non-events if less, only save time."""
        super().__init__(likelihood.rows, likelihood)
        self._likelihood, self._levels = likelihood, levels
        self._anchor: Anchor | None = None
        needs_hessian = events / _FEW_EVENTS_PER_TERM < self.rows.k <= _FEW_TERMS
        self.patience = 0 if needs_hessian else hessian_price(self.rows)

    def evaluate(self, theta: Floats, exact: bool = False) -> Evaluation:
        members, k, n = len(theta), self.rows.k, self.rows.n
        exact = exact or (self._anchor is None and self._is_hessian_cheap(members))
        if exact and members > 1 and members * k**3 > LARGEST_KEPT:
            halves = slice(members // 2), slice(members // 2, None)
            return _stacked([self.of_members(half).evaluate(theta[half], exact) for half in halves])
        value, information, kept = self._loglik_and_information(theta, keep=members * n <= LARGEST_KEPT)
        covariance, log_det = factorized(information)
        value += 0.5 * log_det

        gradient, largest, remainder = self._likelihood.event_sums, None, None
        kind = ExactCurvature(covariance, self.rows) if exact else self._approximation(information)
        for i, rows in enumerate(self.rows.blocks(members)):
            risk, weights = kept[i] if kept else row_terms(rows, theta)[1:]
            variances = rows.products.quadratic(covariance)
            largest = row_maxima(largest, variances)
            leverages, below_half = weights * variances, 0.5 - risk
            gradient = gradient + rows.products.sums(leverages * below_half - risk * rows.totals)
            kind.add(rows, RowShares(weights, variances, leverages, below_half))
            if rows is self.rows:  # the only block
                remainder = partial(score_remainder, rows, below_half, weights)
        assert largest is not None
        curvature = kind.total()

        for some in self._ill_conditioned(information, covariance):
            found = self.of_members(some)._by_qr(theta[some])
            value[some], gradient[some], curvature[some], largest[some] = found
        may_be_convex = exact or self._anchor is not None
        return Evaluation(
            value, gradient, curvature, information, kind.error(largest), largest, may_be_convex, remainder
        )

    def near(self, here: Evaluation) -> "Firth":
        # A large factor's block of the information is diagonal, which saves more than an anchor would.
        is_needless = self._is_hessian_cheap(3 * self.rows.k) or diagonal_lead(here.information)
        if is_needless or here.curvature_error is not None:
            return self
        if not is_positive_definite(here.curvature - _FIRM_SHARE * here.information):
            return self
        nearby, variances = copy(self), self.rows.quadratic(invert(here.information))
        nearby._anchor = Anchor(here.curvature - here.information, variances)
        nearby.patience = hessian_price(self.rows)
        return nearby

    def of_members(self, members: Ints | slice) -> "Firth":
        return self if self.rows.totals.ndim == 1 else Firth(self._likelihood.of_members(members))

    def value(self, theta: Floats) -> Floats:
        size = min(max(CACHE_SIZED // self.rows.n, _FEWEST_AT_ONCE), batch_size(self.rows.k))
        parts = (theta[first : first + size] for first in range(0, len(theta), size))
        found = (self._loglik_and_information(part, keep=False) for part in parts)
        return np.concatenate([loglik + 0.5 * log_determinant(matrix) for loglik, matrix, _ in found])

    def harmless_variances(self, weights: Floats, predictors: Floats) -> Floats | float:
        if self.rows.n == self.rows.k:  # in a saturated model, log det is a sum over rows, and concave
            return np.inf
        return self._levels.variances(weights, predictors) if self._levels else 0.0

    def information(self, theta: Floats) -> Floats:
        return self._likelihood.information(theta)

    def third_derivative(self, theta: Floats, directions: Floats) -> Floats:
        return self._likelihood.third_derivative(theta, directions)

    def row_state(self, theta: Floats) -> RowState:
        return self._likelihood.row_state(theta)

    def relaxed(self) -> Objective:
        """The penalty adds ½h events and non-events to each row. Here every row has the mean leverage."""
        rows, added = self.rows, self.rows.k / self.rows.n
        return Binomial(
            Rows(rows.columns, rows.totals + added, rows.offset), self._likelihood.events + added / 2
        )

    def _approximation(self, information: Floats) -> AnchoredCurvature | AugmentedInformation:
        return (
            AnchoredCurvature(information, self._anchor)
            if self._anchor
            else AugmentedInformation(information)
        )

    def _is_hessian_cheap(self, members: int) -> bool:
        return members * self.rows.n * self.rows.k**3 <= _CHEAP_HESSIANS

    def _loglik_and_information(
        self, theta: Floats, keep: bool
    ) -> tuple[Floats, Floats, list[tuple[Floats, Floats]]]:
        """Also each block's risks and weights, if they are to be kept."""
        value, information, kept = self._likelihood.linear_part(theta), None, []
        for rows in self.rows.blocks(len(theta)):
            normalizer, risk, weights = row_terms(rows, theta)
            value -= normalizer
            information = plus(information, rows.products.gram(weights))
            if keep:
                kept.append((risk, weights))
        assert information is not None
        return value, information, kept

    def _ill_conditioned(self, information: Floats, covariance: Floats) -> list[Ints]:
        """The members whose inverse has lost too many digits, in batches that fit in memory."""
        if np.vdot(information, information) * np.vdot(covariance, covariance) < _ILL_CONDITIONED**2:
            return []
        inflation = np.abs(information.diagonal(0, 1, 2) * covariance.diagonal(0, 1, 2))
        (shaky,) = np.nonzero(~(inflation.max(axis=1) < _ILL_CONDITIONED))
        size = max(1, LARGEST_KEPT // self.rows.columns.size)
        return [shaky[first : first + size] for first in range(0, len(shaky), size)]

    def _by_qr(self, theta: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Value, gradient, a safe curvature and max s, where forming I would lose too many digits."""
        rows, likelihood = self.rows, self._likelihood
        normalizer, risk, weights = row_terms(rows, theta)
        # Square roots of the weights stay in range far beyond the weights themselves.
        roots = np.sqrt(rows.totals) / (2 * np.cosh(rows.predictor(theta).clip(-_FARTHEST, _FARTHEST) / 2))
        order = np.argsort(-roots, axis=1)  # with the heaviest first, QR keeps the lightest rows' digits
        roots = np.take_along_axis(roots, order, axis=1)
        orthonormal, triangle = np.linalg.qr(roots[:, :, None] * rows.columns.T[order])
        leverages = np.empty_like(weights)
        np.put_along_axis(leverages, order, np.vecdot(orthonormal, orthonormal), axis=1)
        penalty = np.log(np.abs(triangle.diagonal(0, 1, 2))).sum(axis=1)
        value = likelihood.linear_part(theta) - normalizer + penalty
        gradient = likelihood.event_sums + (leverages * (0.5 - risk) - risk * rows.totals) @ rows.columns.T
        curvature = nudged(rows.gram(weights * (1 + leverages / rows.totals)))
        return value, gradient, curvature, (leverages / weights).max(axis=1)


def _stacked(parts: list[Evaluation]) -> Evaluation:
    """Of exact evaluations."""
    arrays = ((*part[:4], part.largest_variance) for part in parts)
    value, gradient, curvature, information, largest = map(np.concatenate, zip(*arrays, strict=True))
    return Evaluation(value, gradient, curvature, information, None, largest, may_be_convex=True)
