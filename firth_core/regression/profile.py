"""Profile limits and penalized likelihood-ratio tests.

The 2k limits and k null fits are one stack. Each member starts on the second-order path of its profile,
then alternates a step of the constrained fit with a step toward the cut-off, after Venzon and
Moolgavkar (1988). On ordinary data that takes two evaluations.
"""

from typing import NamedTuple

import numpy as np

from firth_core.regression.branches import HIGHER, branches, in_doubt
from firth_core.regression.climb import (
    ConvergenceError,
    climb,
    exact_is_cheap,
    pinned_at,
    value_error,
)
from firth_core.regression.estimate import Estimate
from firth_core.regression.likelihood import Likelihood, invert
from firth_core.regression.search import best_of
from firth_core.types import Floats, Ints

_VALUE_TOLERANCE = 2e-7


class Centre(NamedTuple):
    """The shape of the objective at a maximum, with each term measured in its own standard errors."""

    theta: Floats
    covariance: Floats
    pins: Floats
    """pins[j] @ θ is term j."""
    tangents: Floats
    bows: Floats
    skews: Floats

    def along(self, terms: Ints, distances: Floats) -> Floats:
        """Where each term's constrained maximum lies at a distance from the centre, to second order."""
        t = distances[:, None]
        damping = 1 + np.abs(t * self.skews[terms, None]) * 0.25
        return self.theta + t * (self.tangents[terms] + self.bows[terms] * (0.5 * t / damping))


class Inference(NamedTuple):
    limits: Floats
    """θ at each term's lower limit, and at its upper limit: 2 × terms × k."""
    statistics: Floats


def centre_of(estimate: Estimate) -> Centre:
    likelihood, theta = estimate.problem.likelihood, estimate.theta
    exact = exact_is_cheap(likelihood, 1) or estimate.modes.spread[0] > 0.05
    here = likelihood.penalized(theta[None], exact)
    covariance, inverse = invert(np.concatenate([here.information, here.curvature]))
    pins = estimate.problem.to_coef
    tangents = pins @ inverse
    scale = np.abs(np.vecdot(tangents, pins))[:, None] ** -0.5
    pins, tangents = pins * scale, tangents * scale
    third = likelihood.skew(theta, tangents)
    skews = np.vecdot(third, tangents)
    return Centre(theta, covariance, pins, tangents, third @ inverse - skews[:, None] * tangents, skews)


def infer(estimate: Estimate, centre: Centre, terms: Ints, drop: float) -> Inference:
    """The outermost points within `drop` of the maximum, and the best fit without each term."""
    likelihood, count, cut = estimate.problem.likelihood, len(terms), estimate.value - drop
    stacked = np.concatenate([terms, terms, terms])
    sides = np.array([-1.0, 1.0, 0.0]).repeat(count)
    z = (2 * drop) ** 0.5
    distances = sides * z + (centre.skews[stacked] * (z * z / 6)).clip(-0.4 * z, 0.4 * z)
    distances[2 * count :] = -(centre.pins[terms] @ centre.theta)
    pins = centre.pins[stacked]
    start = centre.along(stacked, distances)
    if estimate.searched:
        start = pinned_at(centre.theta, pins[:, None], np.vecdot(start, pins)[:, None], centre.covariance)
    inside = np.broadcast_to(centre.theta, start.shape)
    theta, value, spread = _follow(likelihood, start, inside, pins, sides, cut)

    unsure = in_doubt(estimate, theta, spread)
    if unsure.any():
        _widen(estimate, theta, value, pins, sides, unsure, cut)
    statistics = np.maximum(2 * (estimate.value - value[2 * count :]), 0.0)
    return Inference(theta[: 2 * count].reshape(2, count, -1), statistics)


def _widen(
    estimate: Estimate,
    theta: Floats,
    value: Floats,
    pins: Floats,
    sides: Floats,
    unsure: np.ndarray,
    cut: float,
) -> None:
    """Move limits outward and null fits upward, in place, while any other branch of the profile is higher."""
    likelihood, modes = estimate.problem.likelihood, estimate.modes
    within = modes.theta[modes.value > cut]
    for _ in range(30):
        # A point within the cut-off that lies beyond a limit, whichever search found it, moves that limit.
        beyond = sides[:, None] * (pins @ within.T - np.vecdot(pins, theta)[:, None])
        short = np.flatnonzero(beyond.max(axis=1) > HIGHER)
        restart = within[beyond[short].argmax(axis=1)]
        if not len(short):
            members = np.flatnonzero(unsure)
            if not len(members):
                return
            unsure[:] = False
            found, owner = branches(estimate, theta[members], pins[members, None])
            within = np.concatenate([within, found.theta[found.value > cut - HIGHER]])
            best = best_of(found, owner)
            higher = best.value > value[members] + HIGHER + 1e-14 * abs(cut)
            short, restart = members[higher], best.theta[higher]
        if len(short):
            theta[short], value[short], _ = _follow(
                likelihood, restart, restart, pins[short], sides[short], cut
            )
            unsure[short] = sides[short] != 0
    raise ConvergenceError


def _follow(
    likelihood: Likelihood,
    theta: Floats,
    inside: Floats,
    pins: Floats,
    sides: Floats,
    cut: float,
) -> tuple[Floats, Floats, Floats]:
    """Follow each member's branch to where it falls through `cut`, on its side; side 0 stays pinned.

    `inside` is a point above the cut-off for each. Returns the points, their values and their max s.
    """
    points, values, spreads = np.empty_like(theta), np.empty(len(theta)), np.empty(len(theta))
    order, moving = np.arange(len(theta)), sides != 0
    radius = np.full(len(theta), 3.0)
    for round_number in range(200):
        exact = round_number >= 4 or exact_is_cheap(likelihood, len(theta))
        tolerance = max(0.1 ** (round_number + 1), 1e-9)
        top = climb(likelihood, theta, pins[:, None], tolerance=tolerance, exact=exact).checked()
        height, descent = top.value - cut, -sides * top.slope
        # The nearer root of the profile's parabola, in a form that holds for a bend of either sign.
        root = descent + np.sqrt(np.maximum(descent * descent - 2 * top.bend * height, 0.0))
        outward = np.where(root > 0, 2 * height / root, np.copysign(np.inf, height)) * moving
        outward[~moving] = 0.0
        length = top.decrement + outward * outward * np.maximum(np.abs(top.bend), 0.1)
        error = value_error(length, top.spread, exact)
        done = (
            error
            < _VALUE_TOLERANCE * np.where(moving, np.minimum(descent, 1.0), 1 + np.abs(height))
            + 1e-28 * cut * cut
        )
        outward = np.minimum(outward, radius)
        ahead = top.theta + top.tangent * (sides * outward)[:, None]
        points[order], values[order], spreads[order] = ahead, np.where(moving, cut, top.value), top.spread
        if done.all():
            return points, values, spreads

        if round_number or top.spread.max() > 2:
            inside = np.where((height > 0)[:, None], top.theta, inside)
            clearance = sides * np.vecdot(pins, top.theta - inside)
            lost = (
                moving
                & (height <= 0)
                & ~(-outward < clearance * (0.999 if round_number < 8 else 0.5))
                & ~done
            )
            ahead[lost] = 0.5 * (inside[lost] + top.theta[lost])
            stride = np.where(lost[:, None], 0.0, ahead - top.theta)
            ahead -= stride * (1 - 1 / likelihood.overreach(top.theta, stride / 2))[:, None]
            radius = np.where(
                height > 0,
                np.where(outward < radius, radius, 2 * radius),
                np.minimum(radius, 0.5 * clearance + 1e-9),
            )
        going = ~done
        order, theta, inside, pins = order[going], ahead[going], inside[going], pins[going]
        sides, moving, radius = sides[going], moving[going], radius[going]
    raise ConvergenceError
