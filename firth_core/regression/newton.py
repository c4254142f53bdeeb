"""The one solver: damped Newton ascent of any objective, from a stack of starts with their own constraints.

The line search costs no evaluation of its own. A step is taken on trust, and judged by the evaluation
that the next step needs anyway; a member that fell short goes back part of the way.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from firth_core.progress import advance
from firth_core.regression.objective import Evaluation, Objective
from firth_core.regression.rows import SAFE_REACH
from firth_core.regression.stack import Maxima, Stack, batches, joined, of_members
from firth_core.regression.step import Step, corrected, newton_step
from firth_core.types import Flags, Floats, Ints

_SUFFICIENT_GAIN = 0.1  # Armijo's rule: the share of the gain promised by its slope that a step must deliver
_BACKTRACK = 0.3
_NOISE, _RELATIVE_NOISE = 1e-6, 1e-13  # the most rounding error in an objective's value
_SHORT_REACH = 0.4  # log odds; a shorter step needs no correction

Watch = Callable[[Floats, Evaluation], None]


class Trial(NamedTuple):
    """Points to evaluate, the steps' origins, and what each must gain on its origin to be accepted."""

    theta: Floats
    origin: Floats
    origin_value: Floats
    least_gain: Floats

    @classmethod
    def at(cls, start: Floats) -> "Trial":
        return cls(start, start, np.full(len(start), -np.inf), np.zeros(len(start)))

    def take(self, members: Ints) -> "Trial":
        return Trial._make([field[members] for field in self])


class Iteration(NamedTuple):
    here: Evaluation
    step: Step
    value: Floats
    """What the next trial promises."""
    model_error: Floats
    """The relative error of the quadratic model over the step."""
    value_error: Floats
    """What `value` may be short of the maximum: infinite at a rejected point, and where f is convex."""
    next: Trial


def iterate(objective: Objective, trial: Trial, constraints: Floats | None, exact: bool) -> Iteration:
    """Evaluate a trial, and propose the next: Newton's step if it is accepted, or else a shorter step."""
    theta, here = trial.theta, objective.evaluate(trial.theta, exact)
    advance(len(theta) * objective.rows.n)
    step = newton_step(here, constraints)
    direction, least_gain = step.direction, _SUFFICIENT_GAIN * step.decrement
    reach = objective.rows.reach(direction)
    farthest = np.fmax.reduce(reach, initial=0.0)
    if here.remainder and farthest > _SHORT_REACH:
        direction = corrected(step, here.remainder(direction) * (reach > _SHORT_REACH)[:, None])
    if farthest > SAFE_REACH:
        overreach = np.maximum(objective.rows.overreach(theta, direction), 1.0)
        direction, least_gain = direction / overreach[:, None], least_gain / overreach
    following = Trial(theta + direction, theta, here.value, least_gain)

    # A row's weight changes by no larger a share than its linear predictor moves.
    model_error = reach if here.curvature_error is None else reach + here.curvature_error
    gain = 0.5 * step.decrement
    value, value_error = here.value + gain, gain * np.minimum(model_error, 2.0)
    if step.convex is not None:
        value_error[step.convex] = np.inf
    required = trial.origin_value + trial.least_gain
    if np.count_nonzero(here.value >= required) < len(theta):
        rejected = ~(here.value >= required - (_NOISE + _RELATIVE_NOISE * np.abs(required)))
        following = _backtracked(trial, following, rejected)
        value[rejected], value_error[rejected] = trial.origin_value[rejected], np.inf
    return Iteration(here, step, value, model_error, value_error, following)


def _backtracked(trial: Trial, following: Trial, rejected: Flags) -> Trial:
    shorter = trial.origin + _BACKTRACK * (trial.theta - trial.origin)
    return Trial(
        np.where(rejected[:, None], shorter, following.theta),
        np.where(rejected[:, None], trial.origin, following.origin),
        np.where(rejected, trial.origin_value, following.origin_value),
        np.where(rejected, _BACKTRACK * trial.least_gain, following.least_gain),
    )


def maximize(
    objective: Objective,
    starts: Floats,
    constraints: Floats | None = None,
    *,
    tolerance: float = 1e-11,
    exact: bool = False,
    steps: int = 200,
    watch: Watch | None = None,
) -> Maxima:
    """Ascend from each start until the value is within `tolerance` of a local maximum.

    `constraints` has a matrix A for each start, whose Aθ is held. `watch` sees every evaluation.
    """
    found = []
    for part in batches(*starts.shape):
        trial, held = Trial.at(starts[part]), of_members(constraints, part)
        found.append(ascend(objective.of_members(part), trial, held, tolerance, exact, steps, watch))
    return joined(found)


def ascend(
    objective: Objective,
    trial: Trial,
    constraints: Floats | None,
    tolerance: float,
    exact: bool = False,
    steps: int = 200,
    watch: Watch | None = None,
) -> Maxima:
    """`maximize` for one batch, from a trial that may be under way."""
    stack = Stack()
    for taken in range(steps):
        latest = iterate(objective, trial, constraints, exact or taken >= objective.patience)
        if watch:
            watch(trial.theta, latest.here)
        trial, converged, variance = latest.next, latest.value_error < tolerance, latest.here.largest_variance
        if taken == steps - 1:  # an unfinished member ends at the last point that was accepted
            theta = np.where(converged[:, None], trial.theta, trial.origin)
            stack.retire(
                Maxima(theta, np.where(converged, latest.value, trial.origin_value), converged, variance)
            )
        elif np.count_nonzero(converged):
            going = stack.retire(Maxima(trial.theta, latest.value, converged, variance))
            if not len(going):
                break
            trial, constraints = trial.take(going), of_members(constraints, going)
            objective = objective.of_members(going)
    return stack.results


def restarted(objective: Objective, starts: Floats, constraints: Floats) -> Maxima:
    """For starts where risks of 0 or 1 leave only rounding error: begin with a concave stand-in."""
    nearer = maximize(objective.relaxed(), starts, constraints, tolerance=1e-3)
    return maximize(objective, nearer.theta, constraints, exact=True)
