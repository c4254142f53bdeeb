"""The profile of one term on a grid, for drawing and for finding gaps in an interval."""

from itertools import pairwise

import numpy as np

from firth_core.regression.branches import constrained_maxima, in_doubt
from firth_core.regression.climb import Summits, climb, pinned_at
from firth_core.regression.estimate import Estimate
from firth_core.regression.likelihood import invert
from firth_core.types import Flags, Floats

_POINTS = 64
_POINTS_ON_LARGE_DATA = 40  # where the profile is all but a parabola
_EFFORT = 0.1  # of a full search at each point, as the points then share what they find
_SUPREMUM_TOLERANCE = 1e-7


def penalized_curve(estimate: Estimate, pin: Floats, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """The constrained maxima and their values, from below the point `lower` to above the point `upper`."""
    likelihood, modes = estimate.problem.likelihood, estimate.modes.theta
    between = modes[(modes @ pin > lower @ pin) & (modes @ pin < upper @ pin)]
    knots = np.vstack([lower, between[np.argsort(between @ pin)], upper])
    low, high = float(lower @ pin), float(upper @ pin)
    width = high - low
    ends = [low - 0.2 * width, high + 0.2 * width]
    if low - width < 0 < high + width:  # show the null value too, when it is near
        ends = [min(ends[0], -0.05 * width), max(ends[1], 0.05 * width)]
    knots = np.vstack(
        [
            _beyond(knots[0], estimate.theta, pin, ends[0]),
            knots,
            _beyond(knots[-1], estimate.theta, pin, ends[1]),
        ]
    )

    points = _POINTS if likelihood.n * likelihood.k**2 < 1e6 else _POINTS_ON_LARGE_DATA
    spacing = (ends[1] - ends[0]) / points
    legs = [
        np.linspace(start, end, max(2, round((end - start) @ pin / spacing)), endpoint=False)
        for start, end in pairwise(knots)
    ]
    starts = np.vstack([*legs, knots[-1]])
    pins = np.tile(pin, (len(starts), 1, 1))
    found = constrained_maxima(estimate, starts, pins, _EFFORT)
    if estimate.searched or in_doubt(estimate, found.theta, found.spread, pins).any():
        _share_branches(estimate, found, pins)
    return found.theta, found.value - estimate.value


def _share_branches(estimate: Estimate, found: Summits, pins: Floats) -> None:
    """Offer each point its neighbours' branches, in place, until none is higher than its own."""
    likelihood, points = estimate.problem.likelihood, len(pins)
    givers = np.arange(points)
    while len(givers):
        takers, givers = np.concatenate([givers - 1, givers + 1]).clip(0, points - 1), np.tile(givers, 2)
        held = np.matvec(pins[takers], found.theta[takers])
        covariance = invert(likelihood.information(found.theta[givers]))
        offers = climb(
            likelihood, pinned_at(found.theta[givers], pins[takers], held, covariance), pins[takers]
        )
        (better,) = np.nonzero(offers.converged & (offers.value > found.value[takers] + estimate.resolution))
        better = better[np.argsort(offers.value[better])]  # of two offers, the higher is assigned last
        found.theta[takers[better]], found.value[takers[better]] = offers.theta[better], offers.value[better]
        givers = np.unique(takers[better])


def gaps(estimate: Estimate, pins: Floats, drop: float) -> Flags:
    """For each pin, whether the profile dips below the cut-off between two of the maxima above it."""
    likelihood, cut = estimate.problem.likelihood, estimate.value - drop
    peaks = estimate.modes.theta[estimate.modes.value > cut]
    gapped = np.zeros(len(pins), bool)
    shares = np.linspace(0, 1, 11)[1:-1, None]
    for left, right in pairwise(np.argsort(peaks @ pins.T, axis=0)):
        (terms,) = np.nonzero(~gapped)
        between = peaks[left[terms], None] * (1 - shares) + peaks[right[terms], None] * shares
        held = pins[terms, None].repeat(len(shares), axis=0)
        found = climb(likelihood, between.reshape(-1, likelihood.k), held, tolerance=1e-4)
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


def unpenalized_curve(estimate: Estimate, pin: Floats, starts: Floats) -> Floats:
    """The ordinary profile log-likelihood at the same values of the term, less its supremum."""
    likelihood, pins = estimate.problem.likelihood, np.tile(pin, (len(starts), 1, 1))
    values, supremum = (
        climb(likelihood, theta, held, penalized=False, tolerance=_SUPREMUM_TOLERANCE).checked().value
        for theta, held in ((starts, pins), (estimate.theta[None], None))
    )
    return np.minimum(values - supremum, 0.0)


def _beyond(limit: Floats, centre: Floats, pin: Floats, value: float) -> Floats:
    outward = limit - centre
    point: Floats = limit + outward * (value - limit @ pin) / (outward @ pin)
    return point
