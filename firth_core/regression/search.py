"""The search for other maxima, with or without constraints.

By the Cauchy–Binet formula, det I is a sum over sets of k rows, and each local maximum of f belongs to
a different choice of rows near the decision boundary. So the starts push the rows that now carry the
penalty away from the boundary, and pull others to it. Every start of every search is one stack.
"""

import numpy as np

from firth_core.regression.climb import Summits, climb, joined
from firth_core.regression.likelihood import Likelihood, invert
from firth_core.regression.rows import LARGEST_KEPT
from firth_core.types import Floats, Ints

_EXPANDED = 3  # how many of the best maxima of a search are searched from in turn
_ROUNDS = 4
_BUDGET = 3e9  # multiplications in one step of all the starts of a round
_FEWEST_STARTS = 4
_EXACT_WORK = 2e6  # up to this many multiplications, a start gets the exact Hessian from its first step


def maxima(
    likelihood: Likelihood,
    known: Summits,
    owner: Ints,
    pins: Floats | None,
    depth: float = 3.0,
) -> tuple[Summits, Ints]:
    """Distinct local maxima, and the search that each belongs to: by search, then best first.

    Search j has the constraints `pins[j]`, and begins from the members of `known` whose `owner` is j.
    Maxima more than `depth` below their search's best are not searched from.
    """
    found, expanded = known, np.zeros(len(owner), bool)
    keep = _distinct(likelihood, found, owner, 1e-3)
    for _ in range(_ROUNDS):
        found, owner, expanded = found.take(keep), owner[keep], expanded[keep]
        leader = np.searchsorted(owner, owner)
        promising = (np.arange(len(owner)) - leader < _EXPANDED) & (found.value > found.value[leader] - depth)
        bases = np.flatnonzero(promising & ~expanded)
        if not len(bases):
            return found, owner
        expanded[bases] = True
        new, origin = _explore(likelihood, found.theta[bases], _of(pins, owner[bases]))
        found, owner = joined([found, new]), np.concatenate([owner, owner[bases][origin]])
        expanded = np.concatenate([expanded, np.zeros(len(origin), bool)])
        keep = _distinct(likelihood, found, owner, 1e-3, expanded)
    return found.take(keep), owner[keep]


def best_of(found: Summits, owner: Ints) -> Summits:
    """The first, and so the highest, maximum of each search."""
    return found.take(np.unique(owner, return_index=True)[1])


def _of(pins: Floats | None, members: Ints) -> Floats | None:
    return None if pins is None else pins[members]


def _explore(likelihood: Likelihood, bases: Floats, pins: Floats | None) -> tuple[Summits, Ints]:
    """The maxima reached from around each base, and the base of each."""
    n, k = likelihood.n, likelihood.k
    exact_work = n * k * k * min(k, 4 * n / k)
    exact = exact_work <= _EXACT_WORK
    work = 20 * k**3 + n * 200 + (exact_work if exact else 2 * n * k * k)
    allowed = max(_FEWEST_STARTS, int(_BUDGET / work / len(bases)))
    batch = max(1, LARGEST_KEPT // (n * min(allowed, k + 2)))
    parts, origins = [], []
    for first in range(0, len(bases), batch):
        members = np.arange(first, min(first + batch, len(bases)))
        starts = _starts(likelihood, bases[members], _of(pins, members), allowed)
        origin = np.repeat(members, starts.shape[1])
        rough = climb(
            likelihood,
            starts.reshape(-1, k),
            _of(pins, origin),
            tolerance=1e-3,
            exact=exact,
            steps=30,
        )
        keep = _distinct(likelihood, rough, origin, 0.1)
        polished = climb(likelihood, rough.theta[keep], _of(pins, origin[keep]), exact=exact)
        parts.append(polished.take(polished.converged))
        origins.append(origin[keep][polished.converged])
    return joined(parts), np.concatenate(origins)


def _starts(likelihood: Likelihood, bases: Floats, pins: Floats | None, allowed: int) -> Floats:
    """Up to `allowed` starts for each base (bases × starts × k), the most useful kinds first."""
    m, k = bases.shape
    columns = likelihood.rows.columns
    covariance, weights, variances = likelihood.row_state(bases)
    leverages = weights * variances
    if pins is not None:
        directions = pins @ covariance
        covariance = covariance - directions.mT @ invert(directions @ pins.mT) @ directions
    count = min(k, max(1, allowed // 8))
    carrying = np.argsort(-leverages * np.minimum(variances, 8), axis=1)[:, :count]
    uncertain = np.argsort(-variances, axis=1)[:, :count]

    def lever(rows: Ints) -> tuple[Floats, Floats]:
        """The cheapest moves that shift these rows' predictors by a standard error, and its size."""
        z = columns.T[rows]
        moves = z @ covariance
        error = np.sqrt(np.maximum(np.vecdot(moves, z), 1e-6))
        return moves / error[:, :, None], error

    pseudo = np.empty((m, count + 2, likelihood.n))
    pseudo[:, 0], pseudo[:, 1], pseudo[:, 2:] = 0.05 * leverages, k / likelihood.n, leverages[:, None]
    np.put_along_axis(pseudo[:, 2:], carrying[:, :, None], 1e-6, axis=2)
    origin = np.repeat(np.arange(m), count + 2)
    reweighted = climb(
        likelihood,
        bases[origin],
        _of(pins, origin),
        penalized=False,
        leverages=pseudo.reshape(-1, likelihood.n),
        tolerance=1e-2,
        steps=15,
    ).theta.reshape(m, -1, k)

    push, _ = lever(carrying)
    pull, error = lever(uncertain)
    eta = np.take_along_axis(likelihood.rows.predictor(bases), uncertain, axis=1)
    pull *= np.clip(-eta / error, -10, 10)[:, :, None]
    values, vectors = np.linalg.eigh(covariance)
    free = k if pins is None else k - pins.shape[1]
    axes = (vectors * np.sqrt(np.abs(values))[:, None]).mT[:, ::-1][:, : min(count, free)]
    moves = np.concatenate(
        [pull, -8 * push, 3 * push, -3 * push, 3 * axes, -3 * axes, 8 * push, 8 * axes, -8 * axes], axis=1
    )
    if pins is not None:  # rounding must not carry a start off its constraint
        moves -= moves @ pins.mT @ invert(directions @ pins.mT) @ directions
    return np.concatenate([reweighted, bases[:, None] + moves], axis=1)[:, :allowed]


def _distinct(
    likelihood: Likelihood, found: Summits, owner: Ints, within: float, preferred: np.ndarray | None = None
) -> Ints:
    """One member for each different point of each search: by search, then best first."""
    value = np.nan_to_num(found.value, nan=-np.inf)
    order = np.lexsort((-value, owner))
    order = order[np.isfinite(value[order])]
    probe = likelihood.rows.columns[:, :: max(1, likelihood.n // 64)]
    eta = np.arcsinh(found.theta[order] @ probe)
    same = (
        (owner[order][1:] == owner[order][:-1])
        & (np.abs(np.diff(value[order])) < within)
        & (np.abs(np.diff(eta, axis=0)).max(axis=1) < 2 * within)
    )
    opens = np.concatenate(([True], ~same))
    kept: Ints = order[opens]
    if preferred is not None:
        twins = preferred[order]
        kept[(opens.cumsum() - 1)[twins]] = order[twins]
    return kept
