"""The penalized log-likelihood and its derivatives, for a stack of coefficient vectors at once.

With risks p, counts w, v = p(1 − p), information I = Z′ diag(wv) Z, variances sᵢ = zᵢ′I⁻¹zᵢ and
leverages h = wvs, Firth (1993) maximises f = l + ½ log det I. Its gradient is
Z′(events − wp + h(½ − p)), and minus its Hessian is

    Z′ diag(wv − h(½ − 3v)) Z + 2 tr(I⁻¹Tⱼ I⁻¹Tₗ),    Tⱼ = Z′ diag(wv(½ − p)zⱼ) Z.

That differs from I by a share of at most about ½ max s, so f is concave where every sᵢ < 2.

Each row's sign is chosen so that its rarer outcome counts as the event. Well-predicted rows then have
small p, which floating point holds exactly, whichever way the caller coded the outcome.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from firth_core.regression.rows import LARGEST_KEPT, Rows
from firth_core.types import Floats

_SATURATED = 250.0  # beyond this linear predictor a risk is 0 or 1, and products of risks would underflow
_ILL_CONDITIONED = 1e9
CONCAVE_SPREAD = 2.0
SAFE_REACH = 4.0


class Evaluation(NamedTuple):
    value: Floats
    gradient: Floats
    curvature: Floats
    """Minus the Hessian, or the information in its place."""
    information: Floats
    spread: Floats
    """The largest variance of any row's linear predictor, max s."""


class RowState(NamedTuple):
    covariance: Floats
    weights: Floats
    variances: Floats


class Likelihood:
    def __init__(self, columns: Floats, events: Floats, totals: Floats, offset: Floats | None) -> None:
        self.rows = Rows(columns, totals, offset)
        self.events = events
        self.k, self.n = len(columns), len(totals)
        self._event_sums = columns @ events
        self._event_offset = 0.0 if offset is None else float(offset @ events)

    def penalized(self, theta: Floats, exact: bool) -> Evaluation:
        """Firth's objective. Unless `exact`, the information stands in for minus the Hessian."""
        members = len(theta)
        at_once = max(1, LARGEST_KEPT // (self.k * max(self.k**2, 512))) if exact else members
        if members > at_once:
            parts = (self.penalized(theta[i : i + at_once], exact) for i in range(0, members, at_once))
            return Evaluation._make(map(np.concatenate, zip(*parts, strict=True)))

        value = theta @ self._event_sums + self._event_offset
        information = np.zeros((members, self.k, self.k))
        kept = []
        for rows in self.rows.blocks(members):
            eta = rows.predictor(theta)
            odds, risk, weights = _risks(eta, rows.totals)
            value -= _softplus(eta, odds) @ rows.totals
            information += rows.gram(weights)
            if members * self.n <= LARGEST_KEPT:
                kept.append((risk, weights))
        value += 0.5 * np.linalg.slogdet(information)[1]
        covariance = invert(information)

        gradient, curvature, spread = self._event_sums, information, np.zeros(members)
        hessian = _ExactCurvature(covariance, self.n) if exact else None
        for i, rows in enumerate(self.rows.blocks(members)):
            risk, weights = kept[i] if kept else _risks(rows.predictor(theta), rows.totals)[1:]
            variances = rows.quadratic(covariance)
            spread = np.maximum(spread, np.maximum.reduce(variances, axis=1))
            leverages, lean = weights * variances, 0.5 - risk
            gradient = gradient + (leverages * lean - risk * rows.totals) @ rows.columns.T
            if hessian:
                hessian.add(rows, weights, leverages, lean)
            elif spread.max() > CONCAVE_SPREAD:
                # The penalty doubles the curvature of a row that alone carries a direction.
                (few,) = np.nonzero(leverages.max(axis=0) > 0.15)
                doubling = weights[:, few] * leverages[:, few] / rows.totals[few]
                curvature = curvature + (doubling[:, None] * rows.columns[:, few]) @ rows.columns[:, few].T
        if hessian:
            curvature = hessian.total()
        here = Evaluation(value, gradient, curvature, information, spread)

        inflation = np.abs(information.diagonal(0, 1, 2) * covariance.diagonal(0, 1, 2))
        if not inflation.max() < _ILL_CONDITIONED:
            (shaky,) = np.nonzero(~(inflation.max(axis=1) < _ILL_CONDITIONED))
            batches = min(len(shaky), 1 + len(shaky) * self.n * self.k // LARGEST_KEPT)
            for some in np.array_split(shaky, batches):
                value[some], gradient[some], curvature[some], spread[some] = self._by_qr(theta[some])
        return here

    def _by_qr(self, theta: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Value, gradient, a safe curvature and max s, where forming I would lose too many digits."""
        rows = self.rows
        eta = rows.predictor(theta)
        odds, risk, weights = _risks(eta, rows.totals)
        order = np.argsort(-weights, axis=1)  # with the heaviest first, QR keeps the lightest rows' digits
        roots = np.sqrt(np.take_along_axis(weights, order, axis=1))
        orthonormal, triangle = np.linalg.qr(roots[:, :, None] * rows.columns.T[order])
        leverages = np.empty_like(weights)
        np.put_along_axis(leverages, order, np.vecdot(orthonormal, orthonormal), axis=1)
        value = theta @ self._event_sums + self._event_offset - _softplus(eta, odds) @ rows.totals
        value += np.log(np.abs(triangle.diagonal(0, 1, 2))).sum(axis=1)
        gradient = self._event_sums + (leverages * (0.5 - risk) - risk * rows.totals) @ rows.columns.T
        curvature = nudged(self.gram(weights * (1 + leverages / rows.totals)))
        return value, gradient, curvature, (leverages / weights).max(axis=1)

    def concave(self, theta: Floats, leverages: Floats | None) -> Evaluation:
        """l + ½ Σ hᵢ log vᵢ for fixed leverages h, one row of them a member; l itself for None."""
        members = len(theta)
        value = theta @ self._event_sums + self._event_offset
        gradient, information = self._event_sums, np.zeros((members, self.k, self.k))
        for rows in self.rows.blocks(members):
            eta, totals = rows.predictor(theta), rows.totals
            if leverages is not None:
                pseudo_events = 0.5 * leverages[:, rows.span]
                totals = totals + 2 * pseudo_events
                value += np.vecdot(eta, pseudo_events)
                gradient = gradient + pseudo_events @ rows.columns.T
            odds, risk, weights = _risks(eta, totals)
            value -= np.vecdot(_softplus(eta, odds), totals)
            gradient = gradient - (risk * totals) @ rows.columns.T
            information += rows.gram(weights)
        return Evaluation(value, gradient, information, information, np.zeros(members))

    def row_state(self, theta: Floats) -> RowState:
        """I⁻¹, and wv and s for every row, for each member."""
        weights = _risks(self.rows.predictor(theta), self.rows.totals)[2]
        covariance = invert(self.gram(weights))
        return RowState(covariance, weights, self.quadratic(covariance))

    def quadratic(self, matrices: Floats) -> Floats:
        return np.concatenate([rows.quadratic(matrices) for rows in self.rows.blocks(len(matrices))], axis=1)

    def gram(self, weights: Floats) -> Floats:
        total = np.zeros((len(weights), self.k, self.k))
        for rows in self.rows.blocks(len(weights)):
            total += rows.gram(weights[:, rows.span])
        return total

    def information(self, theta: Floats) -> Floats:
        total = np.zeros((len(theta), self.k, self.k))
        for rows in self.rows.blocks(len(theta)):
            total += rows.gram(_risks(rows.predictor(theta), rows.totals)[2])
        return total

    def skew(self, theta: Floats, directions: Floats) -> Floats:
        """The third derivative of l at one point, taken twice along each direction."""
        total = np.zeros(directions.shape)
        for rows in self.rows.blocks(len(directions)):
            _, risk, weights = _risks(rows.predictor(theta), rows.totals)
            total += (np.square(directions @ rows.columns) * (weights * (risk + risk - 1))) @ rows.columns.T
        return total

    def reach(self, step: Floats) -> Floats:
        """The most that each step changes any linear predictor."""
        moves = (np.abs(step @ rows.columns).max(axis=1) for rows in self.rows.blocks(len(step)))
        farthest: Floats = reduce(np.maximum, moves)
        return farthest

    def overreach(self, theta: Floats, step: Floats) -> Floats:
        """How many times too far each step moves a linear predictor for a quadratic model to hold."""
        worst = np.ones(len(theta))
        for rows in self.rows.blocks(len(theta)):
            allowed = SAFE_REACH + np.abs(rows.predictor(theta))
            worst = np.maximum(worst, (np.abs(step @ rows.columns) / allowed).max(axis=1))
        return worst


class _ExactCurvature:
    """Accumulates minus the Hessian over blocks of rows."""

    def __init__(self, covariance: Floats, n: int) -> None:
        self._covariance, self._n = covariance, n
        self._sum: Floats | float = 0.0
        self._third: Floats | None = None

    def add(self, rows: Rows, weights: Floats, leverages: Floats, lean: Floats) -> None:
        k, n = rows.columns.shape
        self._sum += rows.gram(weights - leverages * (3 * lean * lean - 0.25))
        tilted = (weights * lean)[:, None] * rows.columns
        if n == self._n and 4 * n < k * k:  # the trace is a sum over pairs of rows, cheaper when they are few
            between_rows = rows.columns.T @ self._covariance @ rows.columns
            self._sum += 2 * tilted @ np.square(between_rows) @ tilted.mT
        else:
            third = rows.gram(tilted.reshape(-1, n))
            self._third = third if self._third is None else self._third + third

    def total(self) -> Floats:
        if self._third is None:
            return np.asarray(self._sum)
        members, k, _ = self._covariance.shape
        scaled = (self._third.reshape(members, -1, k) @ self._covariance).reshape(members, k, k, k)
        return self._sum + 2 * scaled.reshape(members, k, -1) @ scaled.mT.reshape(members, k, -1).mT


def invert(matrices: Floats) -> Floats:
    try:
        inverses = np.linalg.inv(matrices)
    except np.linalg.LinAlgError:
        inverses = np.linalg.inv(nudged(matrices))
    return np.asarray(inverses, float)


def nudged(matrices: Floats) -> Floats:
    """Raise the diagonal by rounding error, so that one hopeless member cannot stop its whole stack."""
    identity = np.eye(matrices.shape[-1])
    return matrices + identity * (1e-14 * np.abs(matrices) + 1e-200)


def _risks(eta: Floats, totals: Floats) -> tuple[Floats, Floats, Floats]:
    """The odds, p, and wv."""
    odds = eta.clip(-_SATURATED, _SATURATED)
    np.exp(odds, out=odds)
    denominator = odds + 1
    risk = odds / denominator
    weights = np.divide(risk, denominator, out=denominator)
    weights *= totals
    return odds, risk, weights


def _softplus(eta: Floats, odds: Floats) -> Floats:
    """log(1 + exp η), also where the odds were clipped. Overwrites `odds`."""
    return np.maximum(np.log1p(odds, out=odds), eta, out=odds)
