"""Climbs from the extra starts of a search. Most lead back to where they came from, and are dropped early."""

from typing import NamedTuple

import numpy as np

from firth_core.regression.matrices import projected
from firth_core.regression.newton import Trial, iterate
from firth_core.regression.objective import Objective
from firth_core.regression.stack import Maxima, batches, joined, of_members
from firth_core.types import Floats, Ints

_ROUGH, _TOLERANCE, _MOST_STEPS = 1e-3, 1e-7, 60
_SLOW, _SLOW_IF_RUGGED = 6, 12  # steps
_UNFINISHED = 2.0  # what a slow climb may still gain
_RETURNED = 0.4  # a Newton step that ends this near its base, in every linear predictor, has found nothing


class Climbs(NamedTuple):
    starts: Floats
    searches: Ints
    """The place of each one's base, and of its constraints."""
    rugged: bool
    """Whether some starts are random."""

    def with_starts(self, starts: Floats, searches: Ints) -> "Climbs":
        return Climbs(
            np.concatenate([self.starts, starts]), np.concatenate([self.searches, searches]), self.rugged
        )


def new_maxima(
    objective: Objective, climbs: Climbs, bases: Maxima, constraints: Floats | None, margin: float
) -> tuple[Maxima, Ints]:
    """The other maxima that the climbs reach, down to `margin` below their bases, and the search of each."""
    found, searches = [bases.take(climbs.searches[:0])], [climbs.searches[:0]]
    slow_after = _SLOW_IF_RUGGED if climbs.rugged else _SLOW
    for part in batches(*climbs.starts.shape):
        starts, search = climbs.starts[part], climbs.searches[part]
        if constraints is not None:  # long moves magnify the rounding error in a covariance
            held = np.matvec(constraints[search], bases.theta[search])
            starts = projected(starts, constraints[search], held, np.eye(starts.shape[1]))
        trial = Trial.at(starts)
        for taken in range(_MOST_STEPS):
            latest = iterate(objective, trial, of_members(constraints, search), taken >= objective.patience)
            trial = latest.next
            distance = objective.rows.reach(trial.theta - bases.theta[search])
            going = (distance > _RETURNED) | (latest.value_error == np.inf)
            if not np.count_nonzero(going):
                break
            at_best = trial.origin_value + (_UNFINISHED if taken + 1 >= slow_after else np.inf)
            going &= (
                np.where(latest.value_error < _ROUGH, latest.value, at_best) > bases.value[search] - margin
            )
            arrived = going & (latest.value_error < _TOLERANCE)
            if np.count_nonzero(arrived):
                ends = Maxima(trial.theta, latest.value, arrived, latest.here.largest_variance)
                found.append(ends.take(arrived))
                searches.append(search[arrived])
            (left,) = (going & ~arrived).nonzero()
            if not len(left):
                break
            trial, search = trial.take(left), search[left]
    return joined(found), np.concatenate(searches)
