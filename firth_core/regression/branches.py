"""Constrained maxima that are global: the highest of the profile's branches."""

import numpy as np

from firth_core.regression.climb import ConvergenceError, Summits, persevere, pinned_at
from firth_core.regression.doubt import constrained_in_doubt
from firth_core.regression.estimate import Estimate
from firth_core.regression.likelihood import invert
from firth_core.regression.search import best_of, maxima, settled
from firth_core.types import Flags, Floats, Ints


class EstimateBeaten(Exception):
    """A constrained fit came out above the estimate, which therefore has to be found again from there."""

    def __init__(self, theta: Floats) -> None:
        self.theta = theta


def constrained_maxima(estimate: Estimate, starts: Floats, pins: Floats, effort: float = 1.0) -> Summits:
    """The global maximum under each start's constraints."""
    found = persevere(estimate.problem.likelihood, starts, pins, 1e-9)
    unsure = ~found.converged | in_doubt(estimate, found.theta, found.spread, pins)
    if unsure.any():
        best = best_of(*branches(estimate, found.theta[unsure], pins[unsure], effort))
        found.theta[unsure], found.value[unsure] = best.theta, best.value
    return found


def in_doubt(estimate: Estimate, theta: Floats, spread: Floats, pins: Floats) -> Flags:
    if estimate.searched:
        return np.full(len(theta), True)
    return constrained_in_doubt(estimate.problem.likelihood, theta, spread, pins)


def branches(estimate: Estimate, theta: Floats, pins: Floats, effort: float = 1.0) -> tuple[Summits, Ints]:
    """The constrained maxima found by a search from each member and from the best free maxima."""
    likelihood, members = estimate.problem.likelihood, np.arange(len(theta))
    modes = estimate.modes.theta[:4]
    held = (pins @ theta[:, :, None])[:, :, 0]
    starts = [theta]
    for mode, covariance in zip(modes, invert(likelihood.information(modes)), strict=True):
        starts.append(pinned_at(mode, pins, held, covariance))
    owner = np.tile(members, len(starts))
    known, owner = settled(likelihood, np.concatenate(starts), pins, owner)
    if len(np.unique(owner)) < len(members):
        raise ConvergenceError
    found, owner = maxima(likelihood, known, owner, pins, effort)
    if found.value.max() > estimate.value + estimate.resolution:
        raise EstimateBeaten(found.theta[found.value.argmax()])
    return found, owner
