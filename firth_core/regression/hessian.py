"""The curvature of Firth's objective, exact or approximate. `firth` has the formulas.

Each kind is added up over blocks of rows, and knows roughly the relative error of its total.
"""

from typing import NamedTuple

import numpy as np

from firth_core.regression.objective import CONCAVE_VARIANCE
from firth_core.regression.products import untabulated_gram
from firth_core.regression.rows import LARGEST_KEPT, Rows, row_maxima
from firth_core.types import Floats

_HIGH_LEVERAGE = 0.15
# On typical data: for each unit of the largest variance, or of the largest change in one since the anchor.
_ERROR_PER_VARIANCE, _ERROR_PER_DRIFT = 0.15, 0.1


class RowShares(NamedTuple):
    """wv, s, h and ½ − p, for each member and each row of a block."""

    weights: Floats
    variances: Floats
    leverages: Floats
    below_half: Floats


class Anchor(NamedTuple):
    """A maximum. The penalty's curvature changes so slowly that its own will do for fits nearby."""

    penalty_curvature: Floats
    variances: Floats


class AnchoredCurvature:
    def __init__(self, information: Floats, anchor: Anchor) -> None:
        self._information, self._anchor, self._drift = information, anchor, np.zeros(len(information))

    def add(self, rows: Rows, terms: RowShares) -> None:
        self._drift = row_maxima(self._drift, np.abs(terms.variances - self._anchor.variances[:, rows.span]))

    def total(self) -> Floats:
        return self._information + self._anchor.penalty_curvature

    def error(self, largest_variance: Floats) -> Floats:
        return _ERROR_PER_DRIFT * self._drift


class AugmentedInformation:
    """With the penalty's h pseudo-observations, which double a row that alone carries a direction."""

    def __init__(self, information: Floats) -> None:
        self._sum = information

    def add(self, rows: Rows, terms: RowShares) -> None:
        weights, variances, leverages, _ = terms
        if rows.sparse:
            self._sum = self._sum + rows.products.gram(weights * leverages / rows.totals)
        elif variances.max() > CONCAVE_VARIANCE:
            (few,) = np.nonzero(leverages.max(axis=0) > _HIGH_LEVERAGE)
            added = weights[:, few] * leverages[:, few] / rows.totals[..., few]
            self._sum = self._sum + untabulated_gram(rows.columns[:, few], added)

    def total(self) -> Floats:
        return self._sum

    def error(self, largest_variance: Floats) -> Floats:
        return _ERROR_PER_VARIANCE * largest_variance


class ExactCurvature:
    """Minus the Hessian. Its trace sums over triples of terms, or over pairs of rows if those are fewer."""

    def __init__(self, covariance: Floats, rows: Rows) -> None:
        self._covariance, self._rows = covariance, rows
        self._by_pairs_of_rows = 4 * rows.n < rows.k**2 and rows.n**2 <= LARGEST_KEPT
        self._tilts: list[Floats] = []
        self._sum: Floats | None = None
        self._third: Floats | None = None

    def add(self, rows: Rows, terms: RowShares) -> None:
        weights, _, leverages, below_half = terms
        diagonal = weights - leverages * (3 * below_half * below_half - 0.25)
        self._sum = plus(self._sum, rows.products.gram(diagonal))
        if self._by_pairs_of_rows:
            self._tilts.append(weights * below_half)
        else:
            self._third = plus(self._third, rows.products.cubic(weights * below_half))

    def error(self, largest_variance: Floats) -> None:
        return None

    def total(self) -> Floats:
        assert self._sum is not None
        if self._third is None:
            tilts = np.concatenate(self._tilts, axis=1)
            traces: Floats = np.array(list(map(self._trace_by_pairs, self._covariance, tilts)))
            return self._sum + 2 * traces
        members, k, _ = self._covariance.shape
        scaled = (self._third.reshape(members, -1, k) @ self._covariance).reshape(members, k, k, k)
        return self._sum + 2 * (scaled.reshape(members, k, -1) @ scaled.mT.reshape(members, k, -1).mT)

    def _trace_by_pairs(self, covariance: Floats, tilts: Floats) -> Floats:
        products = self._rows.products
        shared = products.linear(products.linear(covariance).T)  # the covariances of the linear predictors
        shared *= shared
        shared *= tilts
        return products.sums(products.sums(shared).T * tilts)


def hessian_price(rows: Rows) -> int:
    """About how many evaluations without the exact Hessian cost as much as one with it."""
    n, k = rows.n, rows.k
    return 2 + min(n * k**3 // 6 + 2 * k**4, 2 * n * n * k) // (n * k * k + k**3)


def plus(total: Floats | None, part: Floats) -> Floats:
    return part if total is None else np.add(total, part, out=total)
