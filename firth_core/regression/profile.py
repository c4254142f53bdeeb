"""Profile limits and penalized likelihood-ratio tests, for any linear combinations of the coefficients.

The two limits and the null fit of every combination are one stack. Each member follows the estimate's own
branch of its profile, and then any higher branch that a search finds.
"""

from typing import NamedTuple

import numpy as np

from firth_core.regression.branches import branches
from firth_core.regression.estimate import Estimate
from firth_core.regression.follow import follow
from firth_core.regression.guesses import SIDES, guesses
from firth_core.regression.newton import maximize
from firth_core.regression.probe import unproved
from firth_core.regression.search import Rivals
from firth_core.regression.stack import ConvergenceError, Maxima
from firth_core.types import Floats

_MOST_WIDENINGS = 30
_MOST_RELEASED, _RELEASED_STEPS = 12, 8
_CLEARLY_BEYOND = 1e-5  # standard errors


class Inference(NamedTuple):
    limits: Floats
    """θ at each combination's lower limit, and at its upper limit: 2 × combinations × k."""
    statistics: Floats


def infer(estimate: Estimate, combinations: Floats, drop: float) -> Inference:
    """The outermost points within `drop` of the maximum, and the best fit with each combination of θ at 0."""
    count, cut = len(combinations), estimate.value - drop
    normals, starts = guesses(estimate, combinations, drop)
    normals, sides = np.concatenate([normals, normals, normals]), SIDES.repeat(count)
    inside = estimate.theta[None].repeat(3 * count, axis=0)
    found = follow(estimate.nearby, starts.reshape(3 * count, -1), inside, normals, sides, cut)
    if len(estimate.modes.value) > 1 or len(unproved(found)):
        _widen(estimate, found, normals, sides, cut)
    statistics = np.maximum(2 * (estimate.value - found.value[2 * count :]), 0.0)
    return Inference(found.theta[: 2 * count].reshape(2, count, -1), statistics)


def _released(estimate: Estimate, others: Rivals, cut: float) -> Floats:
    """The points above the cut-off that the lower branches climb to once their constraints are let go."""
    lower = others.runners_up()
    if not len(lower.value):
        return lower.theta
    starts = lower.theta[np.argsort(-lower.value)[:_MOST_RELEASED]]
    top = maximize(estimate.objective, starts, tolerance=1e-2, steps=_RELEASED_STEPS)
    values = estimate.objective.value(top.theta)  # so rough a climb can promise more than it reaches
    estimate.require_highest(values)
    return top.theta[values > cut]


def _widen(estimate: Estimate, found: Maxima, normals: Floats, sides: Floats, cut: float) -> None:
    """Move limits outward and null fits upward, in place, while any other branch of the profile is higher."""
    members, within = np.arange(len(sides)), estimate.modes.theta[estimate.modes.value > cut]
    for _ in range(_MOST_WIDENINGS):
        others = branches(estimate, found.take(members), normals[members, None])
        if not others.has_others and len(estimate.modes.value) == 1:
            return
        restarts, moved = found.theta.copy(), np.zeros(len(sides), bool)
        if others.has_others:
            best, points = others.best(), others.maxima
            higher = best.value > found.value[members] + estimate.resolution
            restarts[members[higher]], moved[members[higher]] = best.theta[higher], True
            within = np.concatenate([within, points.theta[points.value > cut - estimate.resolution]])
            within = np.concatenate([within, _released(estimate, others, cut)])
        # A point within the cut-off that lies beyond a limit, whichever search found it, moves that limit.
        beyond = sides[:, None] * (normals @ within.T - np.vecdot(normals, found.theta)[:, None])
        passed = beyond.max(axis=1) > _CLEARLY_BEYOND + estimate.resolution
        restarts[passed] = within[beyond[passed].argmax(axis=1)]
        (members,) = (moved | passed).nonzero()
        if len(members):
            starts = restarts[members]
            found.put(
                members, follow(estimate.objective, starts, starts, normals[members], sides[members], cut)
            )
        members = members[sides[members] != 0]  # a limit that has moved is searched from again
        if not len(members):
            return
    raise ConvergenceError
