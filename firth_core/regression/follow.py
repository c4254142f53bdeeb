"""Following one branch of a profile to where it falls through the cut-off, for a stack of profiles at once.

Each Newton step of a member's constrained fit is joined by a *stride* along its profile toward the
cut-off, after Venzon and Moolgavkar (1988). Distances are in standard errors.
"""

from typing import NamedTuple

import numpy as np

from firth_core.regression.newton import Iteration, Trial, ascend, iterate, restarted
from firth_core.regression.objective import Objective
from firth_core.regression.rows import SAFE_REACH, Rows
from firth_core.regression.stack import Maxima, Stack, batches, joined
from firth_core.types import Flags, Floats, Ints

_TOLERANCE = 1e-6  # of a limit, and of a test statistic relative to its size
_MOST_STEPS = 200
_ROUGH_FIT, _FINEST_FIT = 0.3, 1e-9  # the error in a constrained fit that allows a first stride, and a last
_FIRST_RADIUS = 3.0
_LEAST_BEND = 0.1  # even a straight profile is extrapolated with some error
_OVERSHOOT = 10.0  # a stride that lands this far below the cut-off is rejected, like a failed step
_EASY_STEPS, _SHORT_STRIDE = 3, 0.3  # within these, a member cannot have lost its branch
_BISECT_AFTER = 12  # steps


class Courses(NamedTuple):
    """What each member is after, and how far it may stride."""

    normals: Floats
    """The combination of θ that it holds."""
    sides: Floats
    """−1 or +1 for a limit, and 0 for a null fit, which stays where it is held."""
    inside: Floats
    """The latest θ above the cut-off."""
    radius: Floats

    def take(self, members: Ints | slice) -> "Courses":
        return Courses._make([field[members] for field in self])


def follow(
    objective: Objective, starts: Floats, inside: Floats, normals: Floats, sides: Floats, cut: float
) -> Maxima:
    """The limits and null fits on the branches of `starts`. `inside` has a point above `cut` for each."""
    courses = Courses(normals, sides, inside, np.full(len(starts), _FIRST_RADIUS))
    found = joined([_follow(objective, starts[i], courses.take(i), cut) for i in batches(*starts.shape)])
    if np.count_nonzero(found.converged) < len(starts) and (lost := ~found.converged & (sides == 0)).any():
        found.put(lost, restarted(objective, starts[lost], normals[lost, None]))
    return found.checked()


def _follow(objective: Objective, starts: Floats, courses: Courses, cut: float) -> Maxima:
    stack, tolerance = Stack(), _TOLERANCE + 1e-15 * abs(cut)
    trial = _after_stride(Trial.at(starts), starts, courses.sides != 0, courses, cut)
    for taken in range(_MOST_STEPS):
        latest = iterate(objective, trial, courses.normals[:, None], taken >= objective.patience)
        trial, courses, error = _stride(objective.rows, latest, courses, cut, taken)
        converged = error < tolerance
        if np.count_nonzero(converged) or taken == _MOST_STEPS - 1:
            value = np.where(courses.sides, cut, latest.value)
            going = stack.retire(Maxima(trial.theta, value, converged, latest.here.largest_variance))
            if not len(going):
                break
            trial, courses = trial.take(going), courses.take(going)
            if not np.count_nonzero(courses.sides):  # only null fits are left, which need no strides
                stack.retire(ascend(objective, trial, courses.normals[:, None], tolerance))
                break
    return stack.results


def _stride(
    rows: Rows, latest: Iteration, courses: Courses, cut: float, taken: int
) -> tuple[Trial, Courses, Floats]:
    """Add a stride to the step of each limit whose fit is good enough. Also the error that then remains."""
    is_limit, top = courses.sides != 0, latest.next.theta
    striding = is_limit & (latest.value_error < max(_ROUGH_FIT ** (1 + taken / 2), _FINEST_FIT))
    height, fall, bend = latest.value - cut, -courses.sides * latest.step.slope, latest.step.bend
    outward = np.where(striding, _distance_to_cut(height, fall, bend), 0.0)
    stride = latest.step.tangent * (courses.sides * np.minimum(outward, courses.radius))[:, None]
    stride = np.where(striding[:, None], stride, 0.0)
    reach = rows.reach(stride)
    if np.count_nonzero(reach > 2 * SAFE_REACH):
        stride /= np.maximum(rows.overreach(top, stride) / 2, 1.0)[:, None]
    theta = top + stride

    # The error of a value that is not evaluated: the gain of the move, times its model's relative error.
    length = latest.step.decrement + outward * outward * (np.abs(bend) + _LEAST_BEND)
    error = np.maximum(length * np.minimum(0.5 * (latest.model_error + reach), 1.0), latest.value_error)
    # In standard errors for a limit, and so infinite for one that does not stride or whose profile rises.
    error /= np.where(is_limit, np.maximum(fall * striding, 0.0), 1 + np.abs(height))

    if taken >= _EASY_STEPS or np.count_nonzero(outward < -_SHORT_STRIDE):
        courses, lost = _bracketed(latest.next, courses, outward, cut, bisect=taken >= _BISECT_AFTER)
        lost &= ~(error < _TOLERANCE)
        theta[lost] = courses.inside[lost]
    return _after_stride(latest.next, theta, striding, courses, cut), courses, error


def _distance_to_cut(height: Floats, fall: Floats, bend: Floats) -> Floats:
    """The nearer root of the profile's parabola, in a form that holds for a bend of either sign."""
    root = np.sqrt(np.maximum(fall * fall - 2 * bend * height, 0.0)) + fall
    distance: Floats = 2 * height / np.maximum(root, 1e-50)
    return distance


def _bracketed(
    trial: Trial, courses: Courses, outward: Floats, cut: float, bisect: bool
) -> tuple[Courses, Flags]:
    """A member that would stride back past its last point inside has landed on a lower branch.

    It is *lost*, and begins again from that point with half the stride.
    """
    normals, sides, inside, radius = courses
    inside = np.where((trial.origin_value > cut)[:, None], trial.origin, inside)
    clearance = sides * np.vecdot(normals, trial.origin - inside)
    lost = (outward < 0) & ~(-outward < clearance * (0.5 if bisect else 0.999))
    radius = np.where(lost, 0.5 * clearance + 1e-9, np.where(outward < radius, radius, 2 * radius))
    return Courses(normals, sides, inside, radius), lost


def _after_stride(trial: Trial, theta: Floats, striding: Flags, courses: Courses, cut: float) -> Trial:
    """A stride need not gain. It starts the line search afresh, with the point inside to fall back toward."""
    origin = np.where(striding[:, None], courses.inside, trial.origin)
    return Trial(theta, origin, np.where(striding, cut - _OVERSHOOT, trial.origin_value), trial.least_gain)
