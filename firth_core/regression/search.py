"""The search for other maxima, with or without constraints, at a cost in proportion to the evidence.

A maximum that is in doubt is probed, and the solver climbs from wherever the probe is suspicious. Where
the penalty carries several directions at once, there can be many maxima, and seeded random starts are added.
The better maxima that turn up are searched from in turn. Every start of every search is one stack.
"""

from typing import NamedTuple

import numpy as np

from firth_core.regression.climbs import Climbs, new_maxima
from firth_core.regression.objective import Objective
from firth_core.regression.probe import doubts, lines, suspect_points
from firth_core.regression.scatter import random_moves
from firth_core.regression.stack import Maxima, joined, of_members
from firth_core.types import Flags, Floats, Ints

MOST_EVIDENCE = 2.0  # each further maximum that is known counts as a doubtful direction, up to this many
_ROUNDS = 6
_EXPANDED = 5  # how many of the best maxima of a rugged search, or the estimate's, are searched from
_EXPANDED_SHORTFALL = 5.0  # and how far below the best they may lie
_RUGGED, _RUGGED_SHARE = 1.5, 0.35  # with more doubtful directions, and of all k, there are random starts
_SOONER = 2 / 3  # for the estimate itself, which is one search and on which all else rests
_STARTS_PER_DIRECTION = 30
_LATER_EFFORT = 0.4  # of the first round's, in each later one
_BUDGET = 6e8  # multiplications in one step of all the starts of a round; bounds the cost on large data
_FEWEST_STARTS = 24
_OVERHEAD = 100  # what a start costs for each row, and each k³, besides its matrix products
_BRANCH_SHORTFALL = 1.0  # a lower branch this near may rise to a free maximum that is not yet known
_MODE_SHORTFALL = 8.0  # a free maximum this far below the best can still shape a limit or a test
_SAME_VALUE, _SAME_PLACE = 1e-5, 0.05


class Rivals(NamedTuple):
    """The distinct local maxima of several searches: by search, then the highest first."""

    maxima: Maxima
    search: Ints
    rugged: bool
    """Whether the searches began with random starts."""

    @property
    def has_others(self) -> bool:
        """Whether any search ended with more than the maximum that it began from."""
        return bool(len(self.search) > self.search[-1] + 1)

    def best(self) -> Maxima:
        return self.maxima.take(np.unique(self.search, return_index=True)[1])

    def runners_up(self) -> Maxima:
        return self.maxima.take(np.flatnonzero(self.search[1:] == self.search[:-1]) + 1)

    def leading(self, most: int) -> Flags:
        """Up to `most` of each search's highest maxima, if they are not far below its best."""
        best = np.searchsorted(self.search, self.search)
        rank, shortfall = np.arange(len(best)) - best, self.maxima.value[best] - self.maxima.value
        leading: Flags = (rank < most) & (shortfall < _EXPANDED_SHORTFALL)
        return leading


def rivals(
    objective: Objective,
    found: Maxima,
    constraints: Floats | None,
    effort: float = 1.0,
    hints: Floats | None = None,
    evidence: float = 0.0,
) -> Rivals:
    """Search from each member of `found`, under its own constraints.

    `hints` are further starts: any number × members × k. `effort` scales the number of random starts, and
    `evidence` of other maxima counts toward them as so many doubtful directions.
    """
    count, searches = len(found.value), np.arange(len(found.value))
    climbs = _climbs(objective, found, searches, constraints, effort, evidence)
    if hints is not None:
        climbs = climbs.with_starts(hints.reshape(-1, objective.rows.k), np.tile(searches, len(hints)))
    known, expanded = Rivals(found, searches, climbs.rugged), np.ones(count, bool)
    for round_number in range(1, _ROUNDS + 1):
        if not len(climbs.starts):
            break
        of_branches = _EXPANDED_SHORTFALL if climbs.rugged else _BRANCH_SHORTFALL
        margin = _MODE_SHORTFALL if constraints is None else of_branches
        before = len(expanded)
        known, expanded = _merged(known, expanded, *new_maxima(objective, climbs, found, constraints, margin))
        if len(expanded) == before or round_number == _ROUNDS:
            break
        maxima, searches, _ = known
        promising = known.leading(_EXPANDED if climbs.rugged or constraints is None else 1) & ~expanded
        if not promising.any():
            break
        # The searches share their branches, so the first one found sends out again those that tried little.
        if not evidence and constraints is not None:
            tried = np.bincount(climbs.searches, minlength=count)
            promising |= known.leading(1) & (tried[searches] < _STARTS_PER_DIRECTION)
        expanded |= promising
        evidence = min(evidence + len(searches) - count, MOST_EVIDENCE)
        bases = maxima.take(promising)
        climbs = _climbs(objective, bases, searches[promising], constraints, effort * _LATER_EFFORT, evidence)
    return known


def _climbs(
    objective: Objective,
    bases: Maxima,
    searches: Ints,
    constraints: Floats | None,
    effort: float,
    evidence: float,
) -> Climbs:
    """The starts that the doubts about each base call for."""
    k, n, held = objective.rows.k, objective.rows.n, of_members(constraints, searches)
    affordable = max(_FEWEST_STARTS, _BUDGET / objective.cost / (n * k * k + _OVERHEAD * (n + k**3)))
    rugged_beyond = max(_RUGGED, _RUGGED_SHARE * k) * (_SOONER if held is None else 1)
    climbs = Climbs(bases.theta[:0], searches[:0], rugged=False)
    for doubt in doubts(objective, bases, held):
        # Each batch has its share of the budget. Where that is under one start, the first batches get one.
        most = int(affordable * len(doubt.members) / len(searches)) or int(len(climbs.starts) < affordable)
        if not most:
            break
        theta, value, search = bases.theta[doubt.members], bases.value[doubt.members], searches[doubt.members]
        probes = lines(objective, doubt, most)
        if len(probes.origin):
            points, origin = suspect_points(objective, theta, value, probes)
            climbs = climbs.with_starts(points[:most], search[origin[:most]])
        excess = doubt.directions + evidence - rugged_beyond
        if excess[0] > 0:
            wanted = np.maximum(excess, 0) * effort * _STARTS_PER_DIRECTION
            counts = np.ceil(wanted * min(1, most / wanted.sum())).astype(np.intp)
            origin = np.arange(len(counts)).repeat(counts)[:most]
            moves = random_moves(objective, doubt, theta, of_members(held, doubt.members), origin)
            climbs = climbs.with_starts(theta[origin] + moves, search[origin])._replace(rugged=True)
    return climbs


def _merged(known: Rivals, expanded: Flags, new: Maxima, searches: Ints) -> tuple[Rivals, Flags]:
    """Also which of them have been searched from."""
    if not len(searches):
        return known, expanded
    expanded = np.concatenate([expanded, np.zeros(len(searches), bool)])
    maxima, searches = joined([known.maxima, new]), np.concatenate([known.search, searches])
    keep = _distinct(maxima, searches, expanded)
    return Rivals(maxima.take(keep), searches[keep], known.rugged), expanded[keep]


def _distinct(found: Maxima, search: Ints, preferred: Flags) -> Ints:
    """One member for each different point of each search: by search, then the highest first."""
    order = np.lexsort((-found.value, search))
    level = _runs(
        (search[order[1:]] == search[order[:-1]]) & (np.abs(np.diff(found.value[order])) < _SAME_VALUE)
    )
    # Symmetry in the data can give different points the same value, so each level is sorted by place.
    place = np.arcsinh(found.theta[order])
    by_place = np.lexsort((place @ np.sin(np.arange(1, place.shape[1] + 1)), level))
    order, level, place = order[by_place], level[by_place], place[by_place]
    point = _runs((np.diff(level) == 0) & (np.abs(np.diff(place, axis=0)).max(axis=1) < _SAME_PLACE))
    merit = found.value[order] + preferred[order]
    kept: Ints = order[np.lexsort((-merit, point))][np.unique(point, return_index=True)[1]]
    return kept[np.lexsort((-found.value[kept], search[kept]))]


def _runs(same_as_previous: Flags) -> Ints:
    return np.concatenate(([0], np.cumsum(~same_as_previous)))
