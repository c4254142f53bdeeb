"""The binomial log-likelihood. With pseudo-data among its rows, it is also a log-F posterior, or FLAC's.

Each row's sign is chosen so that its rarer outcome counts as the event. Well-predicted rows then have
small p, which floating point holds exactly, whichever way the caller coded the outcome.
"""

from functools import partial, reduce

import numpy as np

from firth_core.regression.matrices import invert
from firth_core.regression.objective import Evaluation, Objective, RowState
from firth_core.regression.rows import Rows
from firth_core.types import Floats, Ints

# Beyond these linear predictors a risk is 0 or 1, and products of risks would underflow.
_LOWEST, _HIGHEST = np.array(-250.0), np.array(250.0)
_STEEPEST_FALL = np.array(-0.97)  # of a risk, in one step


class Binomial(Objective):
    """`events` of `rows.totals` in each row. Where some are pseudo-data, `unpenalized` is without them."""

    def __init__(self, rows: Rows, events: Floats, unpenalized: Objective | None = None) -> None:
        super().__init__(rows, unpenalized)
        self.events = events
        self.event_sums = events @ rows.columns.T
        self._event_offset = None if rows.offset is None else float(rows.offset @ events)

    def evaluate(self, theta: Floats, exact: bool = False) -> Evaluation:
        value, gradient = self.linear_part(theta), self.event_sums
        information = np.zeros((len(theta), self.rows.k, self.rows.k))
        for rows in self.rows.blocks(len(theta)):
            normalizer, risk, weights = row_terms(rows, theta)
            value -= normalizer
            gradient = gradient - (risk * rows.totals) @ rows.columns.T
            information += rows.products.gram(weights)
        remainder = partial(score_remainder, rows, 0.5 - risk, weights) if rows is self.rows else None
        concave = np.zeros(len(theta))
        return Evaluation(value, gradient, information, information, None, concave, remainder=remainder)

    def information(self, theta: Floats) -> Floats:
        blocks = self.rows.blocks(len(theta))
        return reduce(np.add, (rows.products.gram(row_terms(rows, theta)[2]) for rows in blocks))

    def of_members(self, members: Ints | slice) -> "Binomial":
        if self.events.ndim == 1:
            return self
        return Binomial(Rows(self.rows.columns, self.rows.totals[members]), self.events[members])

    def augmented(self, columns: Floats, events: Floats, totals: Floats) -> "Binomial":
        """With rows of pseudo-data, which have no offset."""
        data = self.rows
        offset = None if data.offset is None else np.append(data.offset, np.zeros(len(totals)))
        rows = Rows(np.hstack([data.columns, columns]), np.append(data.totals, totals), offset)
        return Binomial(rows, np.append(self.events, events), self)

    def linear_part(self, theta: Floats) -> Floats:
        """Σ events · η."""
        total: Floats = np.vecdot(theta, self.event_sums)
        return total if self._event_offset is None else total + self._event_offset

    def third_derivative(self, theta: Floats, directions: Floats) -> Floats:
        total = np.zeros(directions.shape)
        for rows in self.rows.blocks(len(directions)):
            _, risk, weights = row_terms(rows, theta)
            total += (np.square(directions @ rows.columns) * (weights * (risk + risk - 1))) @ rows.columns.T
        return total

    def row_state(self, theta: Floats) -> RowState:
        weights = row_terms(self.rows, theta)[2]
        covariance = invert(self.rows.gram(weights))
        return RowState(covariance, weights, self.rows.quadratic(covariance))


def score_remainder(rows: Rows, below_half: Floats, weights: Floats, step: Floats) -> Floats:
    """Newton's step asks a small risk to grow by a share δ, which takes log(1 + δ) in log odds, and not δ.

    The difference is left for another step. A larger risk bends less, by the factor 1 − 2p.
    """
    bend = below_half + below_half + 1e-9  # never 0
    shares = (rows.products.linear(step) * bend).clip(_STEEPEST_FALL, _HIGHEST)
    return rows.products.sums((np.log1p(shares) - shares) * (weights / bend))


def row_terms(rows: Rows, theta: Floats) -> tuple[Floats, Floats, Floats]:
    """Σ w log(1 + exp η), and each row's risk p and weight wp(1 − p)."""
    eta = rows.predictor(theta)
    odds = eta.clip(_LOWEST, _HIGHEST)
    np.exp(odds, out=odds)
    denominator = odds + 1
    risk = odds / denominator
    weights = np.divide(risk, denominator, out=denominator)
    weights *= rows.totals
    softplus = np.maximum(np.log1p(odds, out=odds), eta, out=odds)  # η itself where the odds were clipped
    return np.vecdot(softplus, rows.totals), risk, weights
