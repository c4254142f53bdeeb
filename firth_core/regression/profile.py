"""Profile limits and penalized likelihood-ratio tests.

The 2k limits and k null fits are one stack. Each member starts on the second-order path of its profile,
then alternates a step of the constrained fit with a step toward the cut-off, after Venzon and
Moolgavkar (1988). On ordinary data that takes two evaluations.
"""

from typing import NamedTuple

import numpy as np

from firth_core.regression.branches import branches, in_doubt
from firth_core.regression.climb import ConvergenceError, exact_is_cheap, persevere, pinned_at, value_error
from firth_core.regression.estimate import Estimate
from firth_core.regression.likelihood import Likelihood, invert
from firth_core.regression.search import best_of
from firth_core.types import Flags, Floats, Ints

_VALUE_TOLERANCE = 2e-7
_SIDES = np.array([-1.0, 1.0, 0.0])  # lower limit, upper limit, null fit


class Centre(NamedTuple):
    """The shape of the objective at a maximum, with each term measured in its own standard errors."""

    theta: Floats
    covariance: Floats
    pins: Floats
    """pins[j] @ θ is term j."""
    tangents: Floats
    bows: Floats
    """The first and the second derivative of the path that each term's constrained maximum takes."""
    skews: Floats
    """The third derivative of each profile."""

    def along(self, terms: Ints, distances: Floats) -> Floats:
        """Where each term's constrained maximum lies, to second order: distances × terms × k."""
        bowing = distances / (2 + np.abs(distances * self.skews[terms]) * 0.5)
        directions = self.tangents[terms] + self.bows[terms] * bowing[:, :, None]
        return self.theta + distances[:, :, None] * directions


class Inference(NamedTuple):
    limits: Floats
    """θ at each term's lower limit, and at its upper limit: 2 × terms × k."""
    statistics: Floats


def centre_of(estimate: Estimate) -> Centre:
    likelihood, theta = estimate.problem.likelihood, estimate.theta
    information = likelihood.information(theta[None])[0]
    curvature = estimate.curvature
    if curvature is None:
        differs = estimate.modes.spread[0] > 0.05
        curvature = likelihood.penalized(theta[None], exact=True).curvature[0] if differs else information
    covariance, inverse = invert(np.array([information, curvature]))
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
    z, own_pins = (2 * drop) ** 0.5, centre.pins[terms]
    lean = np.tanh(centre.skews[terms] * (z / 3)) * (z / 2)  # the signed root of the profile, to second order
    distances = np.array([lean - z, lean + z, -(own_pins @ centre.theta)])
    start = centre.along(terms, distances).reshape(3 * count, -1)
    pins, sides = np.concatenate([own_pins, own_pins, own_pins]), _SIDES.repeat(count)
    if estimate.searched:
        start = pinned_at(centre.theta, pins[:, None], np.vecdot(start, pins)[:, None], centre.covariance)
    inside = centre.theta[None].repeat(len(start), axis=0)
    theta, value, spread = _follow(likelihood, start, inside, pins, sides, cut)

    unsure = in_doubt(estimate, theta, spread, pins[:, None])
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
    unsure: Flags,
    cut: float,
) -> None:
    """Move limits outward and null fits upward, in place, while any other branch of the profile is higher."""
    likelihood, modes = estimate.problem.likelihood, estimate.modes
    within = modes.theta[modes.value > cut]
    for _ in range(30):
        # A point within the cut-off that lies beyond a limit, whichever search found it, moves that limit.
        beyond = sides[:, None] * (pins @ within.T - np.vecdot(pins, theta)[:, None])
        short = np.flatnonzero(beyond.max(axis=1) > estimate.resolution)
        restart = within[beyond[short].argmax(axis=1)]
        if not len(short):
            members = np.flatnonzero(unsure)
            if not len(members):
                return
            unsure[:] = False
            found, owner = branches(estimate, theta[members], pins[members, None])
            within = np.concatenate([within, found.theta[found.value > cut - estimate.resolution]])
            best = best_of(found, owner)
            higher = best.value > value[members] + estimate.resolution
            short, restart = members[higher], best.theta[higher]
        if len(short):
            theta[short], value[short], _ = _follow(
                likelihood, restart, restart, pins[short], sides[short], cut
            )
            unsure[short] = sides[short] != 0
    raise ConvergenceError


def _follow(
    likelihood: Likelihood, theta: Floats, inside: Floats, pins: Floats, sides: Floats, cut: float
) -> tuple[Floats, Floats, Floats]:
    """Follow each member's branch to where it falls through `cut`, on its side; side 0 stays pinned.

    `inside` is a point above the cut-off for each. Returns the points, their values and their max s.
    """
    points, values, spreads = np.empty_like(theta), np.empty(len(theta)), np.empty(len(theta))
    places, radius = np.arange(len(theta)), np.full(len(theta), 3.0)
    tolerance = _VALUE_TOLERANCE + 1e-15 * abs(cut)
    for round_number in range(200):
        exact = round_number >= 4 or exact_is_cheap(likelihood, len(theta))
        roughly = max(0.3 * 0.1**round_number, 1e-9)
        top = persevere(likelihood, theta, pins[:, None], roughly, exact).checked()
        moving = sides * sides
        height, rise = top.value - cut, sides * top.slope
        # The nearer root of the profile's parabola, in a form that holds for a bend of either sign.
        root = np.sqrt(np.maximum(rise * rise - 2 * top.bend * height, 0.0)) - rise
        outward = 2 * moving * height / np.maximum(root, 1e-50)
        length = top.decrement + outward * outward * (np.abs(top.bend) + 0.1)
        outward = np.minimum(outward, radius)
        stride = top.tangent * (sides * outward)[:, None]
        error = value_error(length, top.reach + likelihood.reach(stride), top.spread, exact)
        going = ~(error < tolerance * np.where(moving, -rise, 1 + np.abs(height)))
        theta = top.theta + stride
        points[places], values[places], spreads[places] = theta, top.value - moving * height, top.spread
        if not np.count_nonzero(going):
            return points, values, spreads

        # A long step can land on a lower branch. Then go back to the last point inside, with a shorter one.
        if np.abs(outward).max() > 0.3 or round_number > 2:
            inside = np.where((height > top.decrement)[:, None], top.theta, inside)
            clearance = sides * np.vecdot(pins, top.theta - inside)
            theta = top.theta + stride / likelihood.overreach(top.theta, stride / 2)[:, None]
            lost = (outward < 0) & ~(-outward < clearance * (0.999 if round_number < 8 else 0.5))
            theta[lost] = inside[lost]
            radius = np.where(lost, 0.5 * clearance + 1e-9, np.where(outward < radius, radius, 2 * radius))
        places, theta, inside, pins = places[going], theta[going], inside[going], pins[going]
        sides, radius = sides[going], radius[going]
    raise ConvergenceError
