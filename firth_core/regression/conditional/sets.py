"""From the caller's arrays to the informative sets, on a basis that is orthonormal within them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from firth_core.errors import FirthError
from firth_core.phrases import quoted
from firth_core.regression import inputs
from firth_core.regression.basis import RankError, triangular_factor
from firth_core.regression.conditional.cumulants import MOST_FREQUENCIES, Block, frequencies_needed
from firth_core.regression.inputs import Numbers
from firth_core.regression.matrices import invert
from firth_core.regression.rows import CACHE_SIZED
from firth_core.types import Flags, Floats, Ints

MOST_CELLS = 5_000_000
"""Rows times terms, in the sets that have both outcomes."""
_WORTH_MERGING = 4  # a row with a count costs about as much as this many without


class Sets(NamedTuple):
    """The rows of the sets that have both outcomes: in order of set, with the cases first."""

    terms: tuple[str, ...]
    values: Floats
    """Rows × terms, as the caller gave them, so that ties are exact."""
    design: Floats
    is_case: Flags
    totals: Floats
    offset: Floats
    set_of: Ints
    to_coef: Floats
    log_volume: float
    source: Ints
    """For each of the caller's rows, its row here, or −1."""
    n: float
    events: float
    number: int
    """Of all sets, informative or not, as are `n` and `events`."""

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.set_of)

    @property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    @property
    def outcomes(self) -> Floats:
        """The cases of each set, and its controls."""
        return np.add.reduceat(self.totals * np.array([self.is_case, ~self.is_case]), self.starts, axis=1)

    def blocks(self) -> Iterator[Block]:
        """Each is small enough to stay in the processor's cache, and wastes under a third on padding."""
        sizes, starts = self.sizes, self.starts
        needed = frequencies_needed(*self.outcomes)
        classes = np.ceil(2 * np.log2(sizes)) * np.where(self.outcomes[0] == 1, -1, 1)  # one case goes apart
        for size_class in np.unique(classes):
            (alike,) = np.nonzero(classes == size_class)
            width = sizes[alike].max()
            at_once = max(1, CACHE_SIZED // int(width * min(needed[alike].max(), MOST_FREQUENCIES)))
            for first in range(0, len(alike), at_once):
                some = alike[first : first + at_once, None]
                rows = starts[some] + np.minimum(np.arange(width), sizes[some] - 1)
                totals = self.totals[rows] * (np.arange(width) < sizes[some])
                cases, controls = totals * self.is_case[rows], totals * ~self.is_case[rows]
                design = _centred(self.design[rows], cases, controls)
                yield Block(design, cases, controls, self.offset[rows], weighted=bool(totals.max() > 1))


def _centred(design: Floats, cases: Floats, controls: Floats) -> Floats:
    """On each set's rarer outcome, where the variance lies, so that large counts cancel no digits."""
    rarer = np.where((cases.sum(axis=1) < controls.sum(axis=1))[:, None], cases, controls)
    centred: Floats = design - np.vecmat(rarer / rarer.sum(axis=1, keepdims=True), design)[:, None]
    return centred


def prepare_sets(X: Numbers, y: Numbers, weights: Numbers, offset: Numbers, strata: Numbers) -> Sets:
    matrix, names = inputs.predictors(X)
    n = len(matrix)
    inputs.require_finite(matrix, names)
    is_case, labels = inputs.outcome(y, n) == 1, inputs.labels(strata, n, "strata")
    totals = np.ones(n) if weights is None else inputs.frequencies(weights, n)
    shift = np.zeros(n) if offset is None else inputs.offsets(offset, n)
    inputs.require_same_rows(X, y, weights, offset, strata)
    if not names:
        raise FirthError("A model within sets has no intercept, so it needs at least one predictor.")
    if (totals != totals.round()).any():
        raise FirthError("Within sets, each weight is a number of subjects and must be a whole number.")
    inputs.require_both_outcomes(float(totals.sum()), float(totals @ is_case))

    cases, subjects = np.bincount(labels, totals * is_case), np.bincount(labels, totals)
    (used,) = np.nonzero(((cases > 0) & (cases < subjects))[labels] & (totals > 0))
    _require_workable_size(len(used), len(names))
    used = used[np.lexsort((~is_case[used], labels[used]))]
    row_of = _equal_rows(np.column_stack([labels[used], is_case[used], shift[used], matrix[used]]))
    kept = used[np.unique(row_of, return_index=True)[1]]
    source = np.full(n, -1)
    source[used] = row_of

    values, set_of = matrix[kept].astype(float), np.unique(labels[kept], return_inverse=True)[1]
    design, to_coef, log_volume = _basis(values, set_of, names)
    return Sets(
        *(tuple(names), values, design, is_case[kept], np.bincount(row_of, totals[used]).astype(float)),
        *(shift[kept], set_of, to_coef, log_volume, source),
        *(float(subjects.sum()), float(cases.sum()), int(np.count_nonzero(subjects))),
    )


def _require_workable_size(rows: int, terms: int) -> None:
    if not rows:
        raise FirthError(
            "No set has subjects both with and without the event, so nothing can be compared within sets."
        )
    if rows * terms > MOST_CELLS:
        raise FirthError(
            f"The sets with both outcomes have {rows:,} rows, and the model {terms} terms. Within sets, the "
            f"limit is {MOST_CELLS:,} rows times terms. Use fewer terms, or make a large stratum a predictor."
        )


def _equal_rows(table: Floats) -> Ints:
    """A number for each row, in order of first appearance. Equal rows share one if that saves time."""
    groups = pd.DataFrame(table).groupby(list(range(table.shape[1])), sort=False)
    numbers = np.asarray(groups.ngroup(), np.intp)
    return numbers if _WORTH_MERGING * (numbers.max() + 1) <= len(table) else np.arange(len(table))


def _basis(values: Floats, set_of: Ints, names: list[str]) -> tuple[Floats, Floats, float]:
    sizes = np.bincount(set_of)
    starts = np.cumsum(sizes) - sizes
    within = values - values[starts][set_of]
    if matched := [name for name, varies in zip(names, within.any(axis=0), strict=True) if not varies]:
        verb, them = ("does", "it") if len(matched) == 1 else ("do", "them")
        raise RankError(
            f"{quoted(matched)} {verb} not vary within any set that has both outcomes, so the sets already "
            f"adjust for {them}. Remove {them} from the model.",
            matched,
        )
    within -= (np.add.reduceat(within, starts) / sizes[:, None])[set_of]
    with_constant = np.vstack([np.ones(len(values)), within.T])
    factor = triangular_factor(with_constant, np.append(0.0, values.mean(axis=0)), ["", *names])[1:, 1:]
    to_coef = invert(factor).T
    return within @ to_coef, to_coef, float(np.log(factor.diagonal()).sum())
