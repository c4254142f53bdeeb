"""The guard: a finding never comes from the penalty.

With a rare exposure and a rare outcome, the half event that the penalty adds outweighs the data: 0/10
against 20/100,000 gets an odds ratio of 232 and p = 0.036, although maximum likelihood goes to 0. The
interval of such a term is opened toward the infinity that the data point to, and its test is the ordinary
likelihood-ratio test. Two groups that both have no events, or only events, get no number at all.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from firth_core.regression.cone import Cone
from firth_core.regression.estimate import Estimate
from firth_core.regression.matrices import projected
from firth_core.regression.maximum_likelihood import shortfalls
from firth_core.regression.problem import Problem
from firth_core.regression.tables import Results, standard_errors
from firth_core.types import Flags, Floats

_AT_ZERO = 1e-6  # standard errors
_SUPREMUM_TOLERANCE = 1e-9


class Guard(NamedTuple):
    """The verdict on each of several combinations of coefficients."""

    opened: Floats
    """−1 or +1 where the interval is opened toward that infinity, and otherwise 0."""
    uninformed: Flags

    @property
    def against_data(self) -> Flags:
        against: Flags = (self.opened != 0) | self.uninformed
        return against


def guard_of(
    estimate: Estimate, cone: Cone, contrasts: Floats, is_uninformed: Callable[[Floats], bool]
) -> Guard:
    """`contrasts` holds one combination of the caller's coefficients a row; a row of zeros is exempt."""
    guard = Guard(np.zeros(len(contrasts)), np.zeros(len(contrasts), bool))
    if not cone.dimension:
        return guard
    to_coef = contrasts @ estimate.to_coef
    z_scores = to_coef @ estimate.theta / standard_errors(to_coef, estimate.covariance)
    signs = cone.signs(contrasts)
    np.copyto(guard.opened, signs, where=signs * z_scores < _AT_ZERO)
    for i in np.flatnonzero(signs == 0):
        guard.uninformed[i] = is_uninformed(contrasts[i])
    return guard


def guarded(estimate: Estimate, guard: Guard, contrasts: Floats, textbook: Results) -> Results:
    coef, se, lower, upper, statistic, _ = textbook
    if not guard.against_data.any():
        return textbook
    opened, statistic = guard.opened != 0, statistic.copy()
    if opened.any():
        statistic[opened] = ordinary_statistics(estimate, contrasts[opened, None])
    lower, upper = np.where(guard.opened < 0, -np.inf, lower), np.where(guard.opened > 0, np.inf, upper)
    numbers = np.where(guard.uninformed, np.nan, [coef, se, lower, upper, statistic])
    return Results._make([*numbers, guard.against_data])


def ordinary_statistics(estimate: Estimate, hypotheses: Floats) -> Floats:
    """The unpenalized likelihood-ratio statistic of each hypothesis: rows of contrasts that are all 0."""
    constraints = np.linalg.qr((hypotheses @ estimate.to_coef).mT)[0].mT
    starts = projected(estimate.theta, constraints, np.zeros(constraints.shape[:2]), estimate.covariance)
    return 2 * shortfalls(estimate, starts, constraints, _SUPREMUM_TOLERANCE)


def compares_groups_with_one_outcome(problem: Problem, cone: Cone, contrast: Floats) -> bool:
    """Whether it can run to either infinity by indicators alone, moving only rows that share an outcome."""
    columns, (slope,) = problem.centred, cone.slopes(contrast[None])
    if not slope.any():
        return False
    lowest, highest = columns.min(axis=1, keepdims=True), columns.max(axis=1, keepdims=True)
    is_indicator = ((columns == lowest) | (columns == highest)).all(axis=1)
    if not contrast[is_indicator].any():
        return False
    measurements = cone.slopes(np.eye(len(columns))[~is_indicator])
    has_event = problem.signs[cone.predicted] < 0
    return any(
        cone.is_open(slope, np.vstack([measurements, cone.rows[others]]))
        for others in (has_event, ~has_event)
    )
