"""Where another maximum may hide: a proof that there is none, or else a look along a few lines.

Let sᵢ be the variance of row i's linear predictor at a maximum. As log det is concave in the weights wv,
f ≤ l + ½ Σ sᵢwᵢvᵢ + constant everywhere, with equality there. Each row's share of that bound is concave
if sᵢ ≤ 2. So a maximum with no larger sᵢ is global, under any constraints.

Otherwise, each maximum belongs to a different choice of rows near the decision boundary, which carry the
penalty. A row's *lever* is the cheapest direction that moves its linear predictor. The probe follows the
levers both ways, to where other rows take over, and reports the lines along which f is not clearly concave.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from firth_core.regression.levels import FEW_ROWS
from firth_core.regression.matrices import conditional_covariance
from firth_core.regression.objective import CONCAVE_VARIANCE, Objective
from firth_core.regression.rows import LARGEST_KEPT
from firth_core.regression.stack import Maxima, batch_size
from firth_core.types import Flags, Floats, Ints

_LARGE_VARIANCE = 1.5  # a row that the penalty alone holds at the boundary has about 2
_MOVABLE_VARIANCE = 1.0  # with less, the constraints or the levers already chosen hold a row
# Rows that are only just doubtful hide nothing, unless a direction rests on them. In simulated data, no
# rival has come with a Σ w(s − 2) under 3.
_SLIGHT_EXCESS, _SLIGHT_LEVERAGE = 2.0, 0.5
_MOSTLY_PENALTY = 0.6  # of all directions
_LEAVING = 0.3  # a row that leaves the boundary at this share of the lever's own row's speed goes with it
_NEAREST = 1.5  # log odds; a row that already weighs takes over when it has come this much nearer
_MOSTLY = 0.8  # of the information along a lever
_FARTHEST_ARRIVAL = 7.0  # standard errors
_RELEASE = 2.5  # standard errors
_STOPS = np.array([0.25, 0.5, 1.0])[:, None, None]
# At twice the distance, a parabola has fallen 4 times as far, and any concave function at least twice.
_SUSPECT_FALL, _SUSPECT_FALL_IN_TABLES = 2.5, 2.7
_SLIGHT_LOSS = 0.75  # where other rows take over so cheaply, a rival may be near whatever the line's shape
_LEVEL_LOSS = 0.02  # and a line that has lost so little at its first stop may hide a dip before it
_LOW_RIDGE = 2.0
_HOPELESS_LOSS = 12.0  # of log-likelihood, which no climb will make good


class Doubt(NamedTuple):
    """The maxima of a stack that are not known to be global, the most doubtful first."""

    members: Ints
    directions: Floats
    """The doubtful rows' leverage: about how many directions are known only through them."""
    covariance: Floats
    """What the constraints leave of it."""
    weights: Floats
    predictors: Floats
    variances: Floats
    free_variances: Floats
    """What the constraints leave of them."""
    candidates: Flags
    """The rows whose levers are worth following."""


def unproved(found: Maxima) -> Ints:
    """The members that the bound does not prove global."""
    return (found.largest_variance > CONCAVE_VARIANCE).nonzero()[0]


def doubts(objective: Objective, found: Maxima, constraints: Floats | None) -> Iterator[Doubt]:
    """The doubtful members of a stack, in batches that fit in memory."""
    members = unproved(found)
    size = max(1, min(LARGEST_KEPT // 4 // objective.rows.n, batch_size(objective.rows.k)))
    for first in range(0, len(members), size):
        if (doubt := _doubt(objective, found, constraints, members[first : first + size])) is not None:
            yield doubt


def _doubt(objective: Objective, found: Maxima, constraints: Floats | None, members: Ints) -> Doubt | None:
    theta, rows = found.theta[members], objective.rows
    covariance, weights, variances = objective.row_state(theta)
    predictors, free = rows.predictor(theta), variances
    unexplained = variances - objective.harmless_variances(weights, predictors)
    doubtful = (variances > CONCAVE_VARIANCE) & (unexplained > _LARGE_VARIANCE)
    if not np.count_nonzero(doubtful):
        return None
    if constraints is not None:
        covariance = conditional_covariance(covariance, constraints[members])
        free = rows.quadratic(covariance)
        doubtful &= free > _MOVABLE_VARIANCE
    candidates = (variances > _LARGE_VARIANCE) & (unexplained > _LARGE_VARIANCE / 2)
    leverages = np.minimum(weights * variances, 1.0)
    directions = np.vecdot(leverages, doubtful).clip(0, rows.k)
    if constraints is None:  # the rows that the penalty holds fall on either side of 2 by chance
        held = np.vecdot(leverages, unexplained > _LARGE_VARIANCE)
        directions = np.where(held > _MOSTLY_PENALTY * rows.k, held, directions)
    excess = np.vecdot((variances - CONCAVE_VARIANCE) * doubtful, np.maximum(rows.totals, 1.0))
    directions *= (excess > _SLIGHT_EXCESS) | (directions > _SLIGHT_LEVERAGE)
    order = np.argsort(-directions)[: np.count_nonzero(directions)]
    fields = members, directions, covariance, weights, predictors, variances, free, candidates
    return Doubt._make([field[order] for field in fields]) if len(order) else None


class Lines(NamedTuple):
    origin: Ints
    """The place in a `Doubt` that each starts from."""
    moves: Floats


def lines(objective: Objective, doubt: Doubt, most_levers: int) -> Lines:
    """Along each lever, both ways, to where other rows take over the information."""
    rows = objective.rows
    choose = _every_row if rows.n <= FEW_ROWS else _independent_rows
    origin, pivots = choose(rows.columns, doubt, most_levers)
    z = rows.columns.T[pivots]
    levers = np.matvec(doubt.covariance[origin], z)
    levers /= np.vecdot(levers, z)[:, None]  # each raises its own row's linear predictor by 1
    levers, origin = np.concatenate([levers, -levers]), np.concatenate([origin, origin])
    approach = (levers @ rows.columns) * -objective.sides(doubt.predictors)[origin]
    # A light row takes over when it expects half an event.
    gaps = np.maximum(np.abs(doubt.predictors) - rows.boundary, _NEAREST)
    lengths, lever = _takeovers(approach, (1 / gaps)[origin], doubt.weights[origin])
    return Lines(origin[lever], levers[lever] * lengths[:, None])


def _takeovers(approach: Floats, inverse_gaps: Floats, weights: Floats) -> tuple[Floats, Ints]:
    """How far to follow which levers, from the speed at which each brings each row toward the boundary."""
    arrival = 1 / np.maximum((approach * inverse_gaps).max(axis=1), 1e-300)
    # Or the rows that stay take over together, within a few of their own standard errors.
    information = np.square(approach) * weights
    staying, total = np.vecdot(information, approach > -_LEAVING), information.sum(axis=1)
    standard_error = staying**-0.5
    release = _RELEASE * standard_error
    is_exchange = (arrival > 1.1 * _NEAREST) | (staying < _MOSTLY * total)  # not just the same rows nearer
    arrives = is_exchange & (arrival < _FARTHEST_ARRIVAL * standard_error)
    releases = (2 * staying < total) & (release < np.minimum(arrival, 1e10))
    (chosen,) = np.concatenate([arrives, releases]).nonzero()
    return np.concatenate([arrival, release])[chosen], chosen % len(approach)


def suspect_points(objective: Objective, theta: Floats, value: Floats, lines: Lines) -> tuple[Floats, Ints]:
    """Points to climb from on the lines that fall away too slowly, and the origins of those lines."""
    points = theta[lines.origin] + _STOPS * lines.moves
    values = objective.value(points.reshape(-1, theta.shape[1])).reshape(len(_STOPS), -1)
    losses = value[lines.origin] - values
    near, far = losses[:-1], losses[1:]
    fall = _SUSPECT_FALL_IN_TABLES if objective.rows.n <= FEW_ROWS else _SUSPECT_FALL
    suspect = ((far < fall * near) | (near < 0)) & (far < _HOPELESS_LOSS)
    suspect[1] |= far[1] < _SLIGHT_LOSS
    chosen = np.concatenate([near[:1] < _LEVEL_LOSS, (far < near) & (far < _HOPELESS_LOSS)])  # beyond a dip
    chosen[2] |= suspect[1]
    chosen[1] |= (suspect[0] | chosen[0]) & ~suspect[1]
    # A line that flattens out but still falls may cross its low ridge only beyond its end.
    flattens = (near[-1] < far[-1]) & (far[-1] < np.minimum(_SUSPECT_FALL * near[-1], _LOW_RIDGE))
    starts = np.concatenate([points[chosen], (points[-1] + lines.moves)[flattens]])
    return starts, lines.origin[np.append(chosen.nonzero()[1], flattens.nonzero())]


def _every_row(columns: Floats, doubt: Doubt, most: int) -> tuple[Ints, Ints]:
    origin, rows = (doubt.candidates & (doubt.free_variances > _MOVABLE_VARIANCE)).nonzero()
    return origin[:most], rows[:most]


def _independent_rows(columns: Floats, doubt: Doubt, most: int) -> tuple[Ints, Ints]:
    """For each member, one row for each direction of large variance: pivoted Cholesky, by leverage."""
    covariance, free = doubt.covariance, doubt.free_variances
    priority = (doubt.weights * free + 1e-200) * doubt.candidates
    members, origins = np.arange(len(free)), []
    pivots: list[Ints] = []
    while most > 0 and len(pivots) < len(columns):
        priority *= free > _MOVABLE_VARIANCE
        (going,) = np.nonzero(priority.any(axis=1))
        if not len(going):
            break
        if len(going) < len(members):
            members, priority, free, covariance = (
                members[going],
                priority[going],
                free[going],
                covariance[going],
            )
        pivot = priority.argmax(axis=1)
        origins.append(members[:most])
        pivots.append(pivot[:most])
        most -= len(members)
        row = columns.T[pivot]
        lever = np.matvec(covariance, row)
        lever /= np.sqrt(np.vecdot(lever, row))[:, None]
        covariance = covariance - lever[:, :, None] * lever[:, None]
        free = free - np.square(lever @ columns)
    return np.concatenate(origins), np.concatenate(pivots)
