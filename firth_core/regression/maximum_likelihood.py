"""Ordinary maximum likelihood, with infinite estimates reported as infinite."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from firth_core.regression.basis import upper_triangle
from firth_core.regression.binomial import Binomial
from firth_core.regression.cone import Cone
from firth_core.regression.estimate import Estimate
from firth_core.regression.matrices import invert, projected
from firth_core.regression.newton import maximize
from firth_core.regression.objective import Objective
from firth_core.regression.paths import IterationPath
from firth_core.regression.problem import Problem
from firth_core.regression.rows import SAFE_REACH, Rows
from firth_core.regression.tables import standard_errors, summary_table, wald_results
from firth_core.types import Floats

FINITE_TOLERANCE = 1e-16  # near separation, the likelihood is all but level over tens of log odds


class Limit(NamedTuple):
    """What the iteration tends to. The numbers of a term that diverges mean nothing."""

    coef: Floats
    se: Floats
    loglik: float


@dataclass(frozen=True, eq=False)
class MaximumLikelihood:
    coef: "pd.Series[float]"
    """±inf for a term that diverges, or NaN if the data leave even its sign open."""
    se: "pd.Series[float]"
    loglik: float
    """The supremum, which under separation is approached and never reached."""
    path: IterationPath = field(repr=False)

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """Wald intervals and tests, which an infinite estimate does not have."""
        with np.errstate(all="ignore"):
            results = wald_results(np.asarray(self.coef), np.asarray(self.se), level)
            return summary_table(self.coef.index, results).drop(columns="against_data")


def maximum_likelihood(limit: Limit, cone: Cone, path: IterationPath) -> MaximumLikelihood:
    coef, se, loglik = limit
    for term, sign in cone.diverging().items():
        coef[term], se[term] = sign * np.inf if sign else np.nan, np.inf
    index = path.coef.columns
    return MaximumLikelihood(pd.Series(coef, index), pd.Series(se, index), loglik, path)


def ascended(likelihood: Objective, to_coef: Floats, start: Floats, tolerance: float) -> Limit:
    top = maximize(likelihood, start[None], tolerance=tolerance).checked()
    covariance = invert(likelihood.information(top.theta)[0])
    return Limit(to_coef @ top.theta[0], standard_errors(to_coef, covariance), float(top.value[0]))


def shortfalls(estimate: Estimate, starts: Floats, constraints: Floats, tolerance: float) -> Floats:
    """How far the ordinary log-likelihood stays below its supremum, under each start's constraints."""
    likelihood = estimate.objective.unpenalized
    top = maximize(likelihood, estimate.theta[None], tolerance=tolerance).checked()
    shift = top.theta - estimate.theta
    # Under separation each fit would creep toward infinity, so it may start as far out as the free one ended.
    if likelihood.rows.reach(shift)[0] > SAFE_REACH:
        held = np.matvec(constraints, starts)
        farther = projected(starts + shift, constraints, held, invert(likelihood.information(top.theta)))
        farther = projected(farther, constraints, held, estimate.covariance)  # to mend its rounding error
        before, after = likelihood.value(np.concatenate([starts, farther])).reshape(2, -1)
        starts = np.where((after > before)[:, None], farther, starts)
    found = maximize(likelihood, starts, constraints, tolerance=tolerance).checked()
    return np.maximum(top.value - found.value, 0.0)


def fit_to_overlap(problem: Problem, estimate: Estimate, cone: Cone) -> Limit:
    """In the limit the perfectly predicted rows drop out, and the others alone decide the finite terms."""
    likelihood, to_coef, theta = problem.likelihood, problem.to_coef, estimate.theta
    if cone.predicted.all():
        return Limit(np.zeros(likelihood.rows.k), np.zeros(likelihood.rows.k), 0.0)
    if cone.predicted.any():
        rows, kept = likelihood.rows, ~cone.predicted
        axes = np.linalg.svd(upper_triangle(rows.columns[:, kept].T))[2][
            : likelihood.rows.k - cone.dimension
        ].T
        offset = None if rows.offset is None else rows.offset[kept]
        columns = axes.T @ rows.columns[:, kept]
        likelihood = Binomial(Rows(columns, rows.totals[kept], offset), likelihood.events[kept])
        to_coef, theta = to_coef @ axes, theta @ axes
    return ascended(likelihood, to_coef, theta, FINITE_TOLERANCE)
