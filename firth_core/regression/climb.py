"""The one solver: damped Newton ascent for a stack of starting points, each with its own constraints.

A member with constraints A (its *pins*) moves only where Aθ stays as it is. The bordered system

    [H A′] [step   tangent]   [gradient 0]
    [A 0 ] [slope  bend   ] = [   0     1]

gives the Newton step and, for the last pin, the direction in which the constrained maximum moves with
the pinned value, and the first and second derivatives of the profile there.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from firth_core.errors import FirthError
from firth_core.regression.likelihood import CONCAVE_SPREAD, SAFE_REACH, Evaluation, Likelihood, nudged
from firth_core.types import Flags, Floats, Ints

_CHEAP_HESSIANS = 150_000  # multiplications; below this the exact Hessian costs less than one more step
_SUFFICIENT = 0.1  # the share of the gain promised by its slope that a step must deliver
_RETREAT = 0.3
_ROUNDING = 1e-6  # the most noise in a value that `Likelihood` lets through
_PATIENCE = 8  # steps before a slow member gets the exact Hessian at any price


class ConvergenceError(FirthError):
    def __init__(self) -> None:
        super().__init__(
            "The fit did not converge, so there is no result. Look for a predictor with an extreme value, "
            "or for predictors that nearly repeat each other, and correct or remove it."
        )


class Summits(NamedTuple):
    """Where each member of a stack ended."""

    theta: Floats
    value: Floats
    converged: Flags
    decrement: Floats
    """The squared length of the last step, in standard errors."""
    reach: Floats
    spread: Floats
    tangent: Floats
    slope: Floats
    bend: Floats

    def take(self, members: Ints | Flags) -> "Summits":
        return Summits._make(field[members] for field in self)

    def checked(self) -> "Summits":
        if np.count_nonzero(self.converged) < len(self.converged):
            raise ConvergenceError
        return self


def joined(parts: Sequence[Summits]) -> Summits:
    return parts[0] if len(parts) == 1 else Summits._make(map(np.concatenate, zip(*parts, strict=True)))


def exact_is_cheap(likelihood: Likelihood, members: int) -> bool:
    return members * likelihood.n * likelihood.k**3 <= _CHEAP_HESSIANS


def value_error(decrement: Floats, reach: Floats, spread: Floats, exact: bool) -> Floats:
    """What a last, unevaluated step may get wrong: its gain, times the quadratic model's relative error."""
    return decrement * np.minimum(reach if exact else reach + 0.15 * spread, 1.0)


def climb(
    likelihood: Likelihood,
    theta: Floats,
    pins: Floats | None = None,
    *,
    penalized: bool = True,
    leverages: Floats | None = None,
    tolerance: float = 1e-11,
    exact: bool = False,
    steps: int = 200,
    watch: Callable[[Floats, Evaluation], None] | None = None,
) -> Summits:
    """Climb from each row of `theta` until the value is within `tolerance` of a local maximum.

    Unless `penalized`, the objective is `Likelihood.concave` with `leverages`. `watch` sees every
    evaluation.
    """
    places: Ints | None = None
    finished: list[tuple[Ints, Summits]] = []
    base = base_value = base_gain = theta
    for step_number in range(steps):
        exact = exact or step_number >= max(_PATIENCE, likelihood.k) or exact_is_cheap(likelihood, len(theta))
        here = likelihood.penalized(theta, exact) if penalized else likelihood.concave(theta, leverages)
        if watch:
            watch(theta, here)
        step, decrement, concave, profile = _newton(here, pins, exact and here.spread.max() > CONCAVE_SPREAD)
        reach = likelihood.reach(step)
        done = (value_error(decrement, reach, here.spread, exact) if penalized else decrement) < tolerance
        if concave is not None:
            done &= concave
        gain = _SUFFICIENT * decrement
        if np.count_nonzero(reach > SAFE_REACH):
            overreach = likelihood.overreach(theta, step)
            step, gain = step / overreach[:, None], gain / overreach

        ahead, value = theta + step, here.value
        if step_number and np.count_nonzero(value >= base_value + base_gain) < len(value):
            fell = ~(value >= base_value + base_gain - (_ROUNDING + 1e-13 * np.abs(base_value)))
            done &= ~fell
            ahead[fell] = base[fell] + _RETREAT * (theta[fell] - base[fell])
            gain[fell] = _RETREAT * base_gain[fell]
            theta, value = np.where(fell[:, None], base, theta), np.where(fell, base_value, value)
        leaving = int(np.count_nonzero(done))
        if step_number == steps - 1:
            ahead, decrement = np.where(done[:, None], ahead, theta), np.where(done, decrement, 0.0)
            leaving = len(done)

        if leaving:
            summits = Summits(ahead, value + 0.5 * decrement, done, decrement, reach, here.spread, *profile)
            if places is None:
                if leaving == len(done):
                    return summits
                places = np.arange(len(done))
            if leaving == len(done):
                finished.append((places, summits))
                break
            finished.append((places[done], summits.take(done)))
            going = ~done
            places, theta, ahead = places[going], theta[going], ahead[going]
            value, gain = value[going], gain[going]
            pins, leverages = of_members(pins, going), of_members(leverages, going)
        base, base_value, base_gain, theta = theta, value, gain, ahead
    all_places, parts = zip(*finished, strict=True)
    return joined(parts).take(np.argsort(np.concatenate(all_places)))


def persevere(
    likelihood: Likelihood, theta: Floats, pins: Floats, tolerance: float, exact: bool = False
) -> Summits:
    """`climb`, with a second try for members that start where risks of 0 or 1 leave only rounding error.

    They begin again from the maximum of the concave objective with equal leverages.
    """
    found = climb(likelihood, theta, pins, tolerance=tolerance, exact=exact, steps=100)
    if np.count_nonzero(found.converged) < len(theta):
        lost = ~found.converged
        leverages = np.full((np.count_nonzero(lost), likelihood.n), likelihood.k / likelihood.n)
        restart = climb(
            likelihood, theta[lost], pins[lost], penalized=False, leverages=leverages, tolerance=1e-3
        )
        again = climb(likelihood, restart.theta, pins[lost], tolerance=tolerance, exact=exact)
        for field, repaired in zip(found, again, strict=True):
            field[lost] = repaired
    return found


def of_members(values: Floats | None, members: Ints | Flags) -> Floats | None:
    return None if values is None else values[members]


def _newton(
    here: Evaluation, pins: Floats | None, may_be_convex: bool
) -> tuple[Floats, Floats, Flags | None, tuple[Floats, Floats, Floats]]:
    """The step, its squared length, where f is concave (if that is in doubt), and (tangent, slope, bend)."""
    members, k = here.gradient.shape
    if pins is None:
        system, right = here.curvature, here.gradient[:, :, None]
    else:
        size = k + pins.shape[1]
        system, right = np.zeros((members, size, size)), np.zeros((members, size, 2))
        system[:, :k, :k], system[:, k:, :k], system[:, :k, k:] = here.curvature, pins, pins.mT
        right[:, :k, 0], right[:, -1, 1] = here.gradient, 1.0
    solution = _solve(system, right)
    step = solution[:, :k, 0]
    # Not step·gradient, in which a steep slope against a pin would magnify the step's rounding error.
    decrement = np.vecdot(step, np.matvec(here.curvature, step))

    concave = None
    if may_be_convex:
        expected_sign = (-1) ** (system.shape[1] - k)
        concave = (np.linalg.slogdet(system)[0] == expected_sign) & (decrement > -1e-14)
        if np.count_nonzero(concave) < members:
            system, right = system[~concave], right[~concave]
            _make_concave(system, right, here.information[~concave])
            solution[~concave] = _solve(system, right)
            decrement[~concave] = np.vecdot(step[~concave], np.matvec(system[:, :k, :k], step[~concave]))
    return step, np.abs(decrement), concave, (solution[:, :k, -1], solution[:, -1, 0], solution[:, -1, -1])


def _make_concave(system: Floats, right: Floats, information: Floats) -> None:
    """Reflect the wrong-way curvature among the free directions, in place, and lean off any saddle."""
    k = information.shape[1]
    scale = np.sqrt(np.einsum("mjj->mj", information))
    outer = scale[:, :, None] * scale[:, None]
    curvature = system[:, :k, :k] / outer
    if system.shape[1] > k:
        pinned = np.linalg.qr(system[:, :k, k:] / scale[:, :, None])[0]
        held = pinned @ pinned.mT
        free = np.eye(k) - held
        curvature = free @ curvature @ free + held
    values, vectors = np.linalg.eigh(np.nan_to_num(curvature, posinf=0.0, neginf=0.0))
    lift = np.maximum(np.abs(values), 1e-9) - values
    system[:, :k, :k] += (vectors * lift[:, None]) @ vectors.mT * outer
    worst = vectors[:, :, 0]
    uphill = np.copysign(0.05 * np.abs(values[:, 0]) ** 0.5, np.vecdot(worst, right[:, :k, 0] / scale))
    right[:, :k, 0] += uphill[:, None] * worst * scale


def _solve(system: Floats, right: Floats) -> Floats:
    try:
        solution = np.linalg.solve(system, right)
    except np.linalg.LinAlgError:
        solution = np.linalg.solve(nudged(system), right)
    return np.asarray(solution, float)


def conditional(covariance: Floats, pins: Floats) -> Floats:
    """The covariance that is left when Aθ is held."""
    directions = pins @ covariance
    return covariance - directions.mT @ _solve(directions @ pins.mT, directions)


def pinned_at(theta: Floats, pins: Floats, values: Floats, covariance: Floats) -> Floats:
    """Move each member onto Aθ = values, by the shortest way in the metric of its covariance."""
    directions = pins @ covariance
    shortfall = values[:, :, None] - pins @ theta[..., None]
    return theta + (_solve(directions @ pins.mT, shortfall).mT @ directions)[:, 0]
