"""Newton's step, under linear constraints.

A member with constraints A moves only where Aθ stays as it is. With H minus the Hessian, the system

    [H A′] [direction  tangent]   [gradient 0]
    [A 0 ] [slope      bend   ] = [   0     1]

gives the step. For the last constraint it also gives the tangent along which the constrained maximum moves
with the held value, and the first and second derivatives of the profile there.
"""

from typing import NamedTuple

import numpy as np

from firth_core.regression.matrices import solve
from firth_core.regression.objective import CONCAVE_VARIANCE, Evaluation
from firth_core.types import Flags, Floats

_LEAST_CURVATURE = 1e-9  # relative to the information
_SADDLE_PUSH = 0.05  # standard errors
_MOST_UNDONE, _LONGEST_CORRECTION = 0.6, 3.0  # shares of the step that is corrected


class Step(NamedTuple):
    direction: Floats
    decrement: Floats
    """The squared length of the step in standard errors, which is twice the gain that it promises."""
    convex: Flags | None
    """The members at which the objective curves upward in some free direction, if there are any."""
    tangent: Floats
    slope: Floats
    bend: Floats
    system: Floats


def newton_step(here: Evaluation, constraints: Floats | None) -> Step:
    members, k = here.gradient.shape
    if constraints is None:
        system, right = here.curvature, here.gradient[:, :, None]
    else:
        size = k + constraints.shape[1]
        system, right = np.zeros((members, size, size)), np.zeros((members, size, 2))
        system[:, :k, :k], system[:, k:, :k], system[:, :k, k:] = here.curvature, constraints, constraints.mT
        right[:, :k, 0], right[:, -1, 1] = here.gradient, 1.0
    solution = solve(system, right)
    direction = solution[:, :k, 0]
    # Not direction·gradient, in which a steep slope against a constraint would magnify rounding error.
    decrement = np.vecdot(direction, np.matvec(here.curvature, direction))

    convex = None
    if here.may_be_convex and np.count_nonzero(here.largest_variance > CONCAVE_VARIANCE):
        wrong = (np.linalg.slogdet(system)[0] != (-1) ** (system.shape[1] - k)) | (decrement < -1e-14)
        if np.count_nonzero(wrong):
            convex, mended, right = wrong, system[wrong], right[wrong]
            _make_concave(mended, right, here.information[wrong])
            solution[wrong] = solve(mended, right)
            uphill = solution[wrong, :k, 0]
            decrement[wrong] = np.vecdot(uphill, np.matvec(mended[:, :k, :k], uphill))
    direction, tangent = solution[:, :k, 0], solution[:, :k, -1]
    slope, bend = solution[:, -1, 0], solution[:, -1, -1]
    return Step(direction, np.abs(decrement), convex, tangent, slope, bend, system)


def corrected(step: Step, remainder: Floats) -> Floats:
    """Chebyshev's method: the step, and a second for the gradient that is expected to remain at its end."""
    members, k = remainder.shape
    right = np.zeros((members, step.system.shape[1], 1))
    right[:, :k, 0] = remainder
    correction = solve(step.system, right)[:, :k, 0]
    sound = np.vecdot(step.direction, remainder) > -_MOST_UNDONE * step.decrement
    sound &= np.abs(np.vecdot(correction, remainder)) < _LONGEST_CORRECTION**2 * step.decrement
    if step.convex is not None:
        sound &= ~step.convex
    return np.where(sound[:, None], step.direction + correction, step.direction)


def _make_concave(system: Floats, right: Floats, information: Floats) -> None:
    """Reflect the wrong-way curvature among the free directions, in place, and push off any saddle."""
    k = information.shape[1]
    scale = np.sqrt(np.einsum("mjj->mj", information))
    outer = scale[:, :, None] * scale[:, None]
    curvature = system[:, :k, :k] / outer
    if system.shape[1] > k:
        normals = np.linalg.qr(system[:, :k, k:] / scale[:, :, None])[0]
        held = normals @ normals.mT
        free = np.eye(k) - held
        curvature = free @ curvature @ free + held
    values, vectors = np.linalg.eigh(np.nan_to_num(curvature, posinf=0.0, neginf=0.0))
    lift = np.maximum(np.abs(values), _LEAST_CURVATURE) - values
    system[:, :k, :k] += (vectors * lift[:, None]) @ vectors.mT * outer
    worst = vectors[:, :, 0]
    push = np.copysign(_SADDLE_PUSH * np.abs(values[:, 0]) ** 0.5, np.vecdot(worst, right[:, :k, 0] / scale))
    right[:, :k, 0] += push[:, None] * worst * scale
