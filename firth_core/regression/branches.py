"""Constrained maxima that are global: the highest of the profile's branches."""

import numpy as np

from firth_core.regression.estimate import Estimate
from firth_core.regression.matrices import invert, projected
from firth_core.regression.newton import maximize, restarted
from firth_core.regression.search import Rivals, rivals
from firth_core.regression.stack import Maxima
from firth_core.types import Floats

_HINTING_MODES = 5


def constrained_maxima(
    estimate: Estimate, starts: Floats, constraints: Floats, effort: float = 1.0
) -> Maxima:
    """The global maximum under each start's constraints."""
    found = maximize(estimate.objective, starts, constraints, tolerance=1e-9, steps=100)
    if (lost := ~found.converged).any():
        found.put(lost, restarted(estimate.objective, starts[lost], constraints[lost]).checked())
    return branches(estimate, found, constraints, effort).best()


def branches(estimate: Estimate, found: Maxima, constraints: Floats, effort: float = 1.0) -> Rivals:
    """The constrained maxima that a search finds from each member, and from the other free maxima."""
    hints, modes = None, estimate.modes.theta[1:_HINTING_MODES]
    if len(modes):
        covariances = invert(estimate.objective.information(modes))[:, None]
        hints = projected(modes[:, None], constraints, np.matvec(constraints, found.theta), covariances)
    others = rivals(estimate.objective, found, constraints, effort, hints, estimate.evidence)
    if others.has_others:
        estimate.require_highest(others.maxima.value)
    return others
