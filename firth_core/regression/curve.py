"""The profile of one term on a grid, for drawing and for finding gaps in an interval."""

from itertools import pairwise

import numpy as np

from firth_core.regression.branches import constrained_maxima
from firth_core.regression.estimate import Estimate
from firth_core.regression.matrices import invert, projected
from firth_core.regression.maximum_likelihood import shortfalls
from firth_core.regression.newton import maximize
from firth_core.regression.probe import doubts
from firth_core.regression.stack import Maxima
from firth_core.types import Flags, Floats

_POINTS = 64
_POINTS_ON_LARGE_DATA = 40  # where the profile is all but a parabola
_EFFORT = 0.1  # of a full search at each point, as the points then share what they find
_SUPREMUM_TOLERANCE = 1e-7


def penalized_curve(
    estimate: Estimate, normal: Floats, lower: Floats, upper: Floats
) -> tuple[Floats, Floats]:
    """The constrained maxima and their values, from below the point `lower` to above the point `upper`."""
    objective, modes = estimate.objective, estimate.modes.theta
    between = modes[(modes @ normal > lower @ normal) & (modes @ normal < upper @ normal)]
    knots = np.vstack([lower, between[np.argsort(between @ normal)], upper])
    low, high = float(lower @ normal), float(upper @ normal)
    width = high - low
    ends = [low - 0.2 * width, high + 0.2 * width]
    if low - width < 0 < high + width:  # show the null value too, when it is near
        ends = [min(ends[0], -0.05 * width), max(ends[1], 0.05 * width)]
    knots = np.vstack(
        [
            _beyond(knots[0], estimate.theta, normal, ends[0]),
            knots,
            _beyond(knots[-1], estimate.theta, normal, ends[1]),
        ]
    )

    points = _POINTS if objective.rows.n * objective.rows.k**2 < 1e6 else _POINTS_ON_LARGE_DATA
    spacing = (ends[1] - ends[0]) / points
    legs = [
        np.linspace(start, end, max(2, round((end - start) @ normal / spacing)), endpoint=False)
        for start, end in pairwise(knots)
    ]
    starts = np.vstack([*legs, knots[-1]])
    constraints = np.tile(normal, (len(starts), 1, 1))
    found = constrained_maxima(estimate, starts, constraints, _EFFORT)
    if any(doubts(estimate.objective, found, constraints)):
        _share_branches(estimate, found, constraints)
    return found.theta, found.value - estimate.value


def _share_branches(estimate: Estimate, found: Maxima, constraints: Floats) -> None:
    """Offer each point its neighbours' branches, in place, until none is higher than its own."""
    objective, points = estimate.objective, len(constraints)
    givers = np.arange(points)
    while len(givers):
        takers, givers = np.concatenate([givers - 1, givers + 1]).clip(0, points - 1), np.tile(givers, 2)
        held = np.matvec(constraints[takers], found.theta[takers])
        covariance = invert(objective.information(found.theta[givers]))
        offers = maximize(
            objective,
            projected(found.theta[givers], constraints[takers], held, covariance),
            constraints[takers],
        )
        (better,) = np.nonzero(offers.converged & (offers.value > found.value[takers] + estimate.resolution))
        better = better[np.argsort(offers.value[better])]  # of two offers, the higher is assigned last
        found.theta[takers[better]], found.value[takers[better]] = offers.theta[better], offers.value[better]
        givers = np.unique(takers[better])


def gaps(estimate: Estimate, constraints: Floats, drop: float) -> Flags:
    """For each normal, whether the profile dips below the cut-off between two of the maxima above it."""
    objective, cut = estimate.objective, estimate.value - drop
    peaks = estimate.modes.theta[estimate.modes.value > cut]
    gapped = np.zeros(len(constraints), bool)
    shares = np.linspace(0, 1, 11)[1:-1, None]
    for left, right in pairwise(np.argsort(peaks @ constraints.T, axis=0)):
        (terms,) = np.nonzero(~gapped)
        between = peaks[left[terms], None] * (1 - shares) + peaks[right[terms], None] * shares
        held = constraints[terms, None].repeat(len(shares), axis=0)
        found = maximize(objective, between.reshape(-1, objective.rows.k), held, tolerance=1e-4)
        lowest = found.value.reshape(len(terms), len(shares)).argmin(axis=1) + len(shares) * np.arange(
            len(terms)
        )
        dips = found.value[lowest] < cut
        if dips.any():  # on this branch; another may still bridge it
            best = constrained_maxima(estimate, found.theta[lowest[dips]], held[lowest[dips]], _EFFORT)
            gapped[terms[dips]] = best.value < cut
        if gapped.all():
            break
    return gapped


def unpenalized_curve(estimate: Estimate, normal: Floats, starts: Floats) -> Floats:
    """The ordinary profile log-likelihood at the same values of the term, less its supremum."""
    return -shortfalls(estimate, starts, np.tile(normal, (len(starts), 1, 1)), _SUPREMUM_TOLERANCE)


def _beyond(limit: Floats, centre: Floats, normal: Floats, value: float) -> Floats:
    outward = limit - centre
    point: Floats = limit + outward * (value - limit @ normal) / (outward @ normal)
    return point
