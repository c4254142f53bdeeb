"""The one solver: damped Newton ascent for a stack of starting points, each with its own constraints.

A member with constraints A (its *pins*) moves only where Aθ stays as it is. The bordered system

    [H A′] [step   tangent]   [gradient 0]
    [A 0 ] [slope  bend   ] = [   0     1]

gives the Newton step and, for the last pin, the direction in which the constrained maximum moves with
the pinned value, and the first and second derivatives of the profile there.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from firth_core.errors import FirthError
from firth_core.regression.likelihood import Evaluation, Likelihood, nudged
from firth_core.regression.rows import LARGEST_KEPT
from firth_core.types import Flags, Floats

TIGHT = 1e-12
CONCAVE_SPREAD = 2.0
_CHEAP_HESSIANS = 150_000  # multiplications; below this the exact Hessian costs less than one more step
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
    spread: Floats
    tangent: Floats
    slope: Floats
    bend: Floats

    def take(self, members: np.ndarray | slice) -> "Summits":
        return Summits(*(field[members] for field in self))  # type: ignore[arg-type]

    def checked(self) -> "Summits":
        if not self.converged.all():
            raise ConvergenceError
        return self


def joined(parts: list[Summits]) -> Summits:
    return parts[0] if len(parts) == 1 else Summits(*map(np.concatenate, zip(*parts, strict=True)))


def exact_is_cheap(likelihood: Likelihood, members: int) -> bool:
    return members * likelihood.n * likelihood.k**3 <= _CHEAP_HESSIANS


def value_error(decrement: Floats, spread: Floats, exact: bool) -> Floats:
    """A bound on what a last, unevaluated step gets wrong: its gain, times the model's relative error."""
    relative = np.sqrt(np.abs(decrement * spread))
    return decrement * np.minimum(relative if exact else relative + 0.5 * spread, 1.0)


def climb(
    likelihood: Likelihood,
    start: Floats,
    pins: Floats | None = None,
    *,
    penalized: bool = True,
    leverages: Floats | None = None,
    tolerance: float = TIGHT,
    exact: bool = False,
    steps: int = 200,
    watch: Callable[[Floats, Evaluation], None] | None = None,
) -> Summits:
    """Climb from each row of `start` until the value is within `tolerance` of a local maximum.

    Unless `penalized`, the objective is `Likelihood.concave` with `leverages`. `watch` sees every
    evaluation.
    """
    members, k = start.shape
    capacity = max(1, LARGEST_KEPT // (k * max(k * k if exact else 4 * k, min(likelihood.n, 512))))
    theta, order = start, np.arange(members)
    finished: list[tuple[np.ndarray, Summits]] = []
    base, base_value = start, None
    for step_number in range(steps):
        if members > capacity:
            return joined(
                [
                    climb(
                        likelihood,
                        start[part],
                        None if pins is None else pins[part],
                        penalized=penalized,
                        leverages=None if leverages is None else leverages[part],
                        tolerance=tolerance,
                        exact=exact,
                        steps=steps,
                        watch=watch,
                    )
                    for part in (slice(i, i + capacity) for i in range(0, members, capacity))
                ]
            )
        exact = exact or step_number >= _PATIENCE or exact_is_cheap(likelihood, len(theta))
        here = likelihood.penalized(theta, exact) if penalized else likelihood.concave(theta, leverages)
        if watch:
            watch(theta, here)
        step, decrement, concave, profile = _newton(here, pins)
        error = value_error(decrement, here.spread, exact) if penalized else decrement
        done = concave & (error < tolerance)

        if not penalized or (decrement * here.spread).max() > 16 or here.spread.max() > 1e3:
            step /= likelihood.overreach(theta, step)[:, None]
        ahead, value = theta + step, here.value
        if base_value is not None:
            fell = ~(value >= base_value - (1e-9 + 1e-13 * np.abs(base_value)))
            if fell.any():
                done &= ~fell
                ahead[fell] = base[fell] + 0.3 * (theta[fell] - base[fell])
                theta, value = np.where(fell[:, None], base, theta), np.where(fell, base_value, value)

        count = np.count_nonzero(done)
        if step_number == steps - 1:
            ahead, decrement = np.where(done[:, None], ahead, theta), np.where(done, decrement, 0.0)
            count = len(done)
        if count:
            summits = Summits(ahead, value + 0.5 * decrement, done, decrement, here.spread, *profile)
            if count == len(done):
                finished.append((order, summits))
                break
            finished.append((order[done], summits.take(done)))
            going = ~done
            order, theta, ahead, value = order[going], theta[going], ahead[going], value[going]
            pins = None if pins is None else pins[going]
            leverages = None if leverages is None else leverages[going]
        base, base_value, theta = theta, value, ahead

    if len(finished) == 1:
        return finished[0][1]
    orders, parts = zip(*finished, strict=True)
    return joined(list(parts)).take(np.argsort(np.concatenate(orders)))


def _newton(
    here: Evaluation, pins: Floats | None
) -> tuple[Floats, Floats, Flags | bool, tuple[Floats, Floats, Floats]]:
    """The step, its squared length, whether the objective is concave here, and (tangent, slope, bend)."""
    members, k = here.gradient.shape
    if pins is None:
        system, right = here.curvature, here.gradient[:, :, None]
    else:
        size = k + pins.shape[1]
        system, right = np.zeros((members, size, size)), np.zeros((members, size, 2))
        system[:, :k, :k], system[:, k:, :k], system[:, :k, k:] = here.curvature, pins, pins.mT
        right[:, :k, 0], right[:, -1, 1] = here.gradient, 1.0
    solution = _solve(system, right)
    decrement = np.vecdot(solution[:, :k, 0], here.gradient)

    concave: Flags | bool = True
    if here.curvature is not here.information and here.spread.max() > CONCAVE_SPREAD:
        expected_sign = (-1) ** (system.shape[1] - k)
        concave = (np.linalg.slogdet(system)[0] == expected_sign) & (decrement > -1e-14)
        if not concave.all():
            bad = ~concave
            system, right = system[bad], right[bad]
            _make_concave(system, right, here.information[bad])
            solution[bad] = _solve(system, right)
            decrement = np.vecdot(solution[:, :k, 0], here.gradient)
    profile = solution[:, :k, -1], solution[:, -1, 0], solution[:, -1, -1]
    return solution[:, :k, 0].copy(), np.abs(decrement), concave, profile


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
        return np.linalg.solve(system, right)
    except np.linalg.LinAlgError:
        return np.linalg.solve(nudged(system), right)


def pinned_at(theta: Floats, pins: Floats, values: Floats, covariance: Floats) -> Floats:
    """Move each member onto Aθ = values, by the shortest way in the metric of its covariance."""
    directions = pins @ covariance
    shortfall = values[:, :, None] - pins @ theta[..., None]
    return theta + (_solve(directions @ pins.mT, shortfall).mT @ directions)[:, 0]
