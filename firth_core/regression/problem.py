"""From the caller's arrays to the problem that the solver sees: distinct rows on an orthonormal basis."""

import math
from typing import NamedTuple

import numpy as np

from firth_core.errors import FirthError
from firth_core.regression import inputs
from firth_core.regression.basis import sparse_basis, triangular_factor
from firth_core.regression.binomial import Binomial
from firth_core.regression.inputs import Numbers
from firth_core.regression.matrices import invert
from firth_core.regression.products import is_sparse
from firth_core.regression.rows import Rows
from firth_core.types import Flags, Floats, Ints

_BLOCK = 4096  # rows that are copied at a time


class Problem(NamedTuple):
    terms: tuple[str, ...]
    likelihood: Binomial
    centred: Floats
    """The design before the change of basis (terms × distinct rows), in which ties are exact."""
    means: Floats
    to_coef: Floats
    """The caller's coefficients are to_coef @ θ."""
    constant: Floats
    """The θ that adds 1 to every log odds."""
    log_volume: float
    """What the change of basis takes from ½ log det X′WX."""
    signs: Floats
    """−1 for the rows whose outcome the likelihood holds reversed."""
    n: float
    events: float
    orthonormal: bool
    """Whether the basis is so with each row counted as often as it occurs."""
    used: Flags | None
    """Which of the caller's rows have any weight, unless all do."""
    merged_into: Ints | None
    """The distinct row of each used row, unless all are distinct."""

    def rotated(self, axes: Floats) -> "Problem":
        """The same problem on the orthonormal `axes`: its θ is the old θ @ axes."""
        rows = self.likelihood.rows
        likelihood = Binomial(Rows(axes.T @ rows.columns, rows.totals, rows.offset), self.likelihood.events)
        return self._replace(
            likelihood=likelihood, to_coef=self.to_coef @ axes, constant=self.constant @ axes
        )

    def deflated(self, factor: float) -> "Problem":
        """The same problem with every row counting for 1/`factor` of itself."""
        rows = self.likelihood.rows
        likelihood = Binomial(
            Rows(rows.columns, rows.totals / factor, rows.offset), self.likelihood.events / factor
        )
        return self._replace(
            likelihood=likelihood, n=self.n / factor, events=self.events / factor, orthonormal=False
        )

    def intercept_only(self) -> Floats:
        """θ for one risk in every row, as nearly as the offset allows."""
        rows = self.likelihood.rows
        intercept = math.log(self.events / (self.n - self.events))
        if rows.offset is not None:
            intercept -= float((rows.offset * self.signs) @ rows.totals) / self.n
        return intercept * self.constant

    def on_callers_rows(self, flags: Flags) -> Flags:
        if self.merged_into is not None:
            flags = flags[self.merged_into]
        if self.used is None:
            return flags
        spread_out = np.zeros(len(self.used), bool)
        spread_out[self.used] = flags
        return spread_out


def prepare(X: Numbers, y: Numbers, weights: Numbers = None, offset: Numbers = None) -> Problem:
    matrix, names = inputs.predictors(X)
    n, k = len(matrix), len(names) + 1
    events = inputs.outcome(y, n)
    totals = np.ones(n) if weights is None else inputs.frequencies(weights, n).copy()
    shift = None if offset is None else inputs.offsets(offset, n)
    inputs.require_same_rows(X, y, weights, offset)
    terms = ("(Intercept)" if "Intercept" in names else "Intercept", *names)

    used = None
    if weights is not None:
        events = events * totals
        if not totals.all():
            used = totals > 0
            inputs.require_finite(matrix, names)
            matrix, events, totals = matrix[used], events[used], totals[used]
            shift = None if shift is None else shift[used]
    total, total_events = float(totals.sum()), float(events.sum())
    inputs.require_both_outcomes(total, total_events)

    columns = np.empty((k, len(matrix)))
    columns[0] = 1.0
    for start in range(0, len(matrix), _BLOCK):
        columns[1:, start : start + _BLOCK] = matrix[start : start + _BLOCK].T
    means = columns.sum(axis=1) / len(matrix)
    if not math.isfinite(means.sum()):
        inputs.require_finite(matrix, names)
        raise FirthError("Some values are too large to add up. Use larger units.")
    means[0] = 0.0
    columns -= means[:, None]
    factor = triangular_factor(columns, means, terms)
    whiten = invert(factor)

    merged_into = None
    if repeats := _repeated_rows(columns, shift, whiten):
        first, merged_into = repeats
        columns, shift = columns.take(first, axis=1), None if shift is None else shift[first]
        events, totals = (np.bincount(merged_into, counts).astype(float) for counts in (events, totals))

    others = totals - events
    signs = np.copysign(1.0, others - events)
    constant = np.zeros(k)
    if sparse := is_sparse(matrix.T):
        whiten, signed, intercept = sparse_basis(columns, means)
        constant[intercept], log_volume = 1 / whiten[intercept, 0], -float(np.linalg.slogdet(whiten)[1])
    else:
        signed, constant[0] = whiten @ columns, factor[0, 0]
        log_volume = float(np.log(factor.diagonal()).sum())
    signed *= signs
    to_coef = whiten.T
    to_coef[0] -= means @ to_coef
    likelihood = Binomial(
        Rows(signed, totals, None if shift is None else shift * signs), np.minimum(events, others)
    )
    return Problem(
        terms,
        likelihood,
        columns,
        means,
        to_coef,
        constant,
        log_volume,
        signs,
        total,
        total_events,
        weights is None and not sparse,
        used,
        merged_into,
    )


def _repeated_rows(columns: Floats, offset: Floats | None, whiten: Floats) -> tuple[Ints, Ints] | None:
    """One row of each set of equal rows, and the set of every row; None if all differ."""
    mixture = np.sin(np.arange(1.0, len(columns) + 1)) @ whiten
    keys = np.einsum("j,ji->i", mixture, columns)  # unlike BLAS, rounds every row alike
    if offset is not None:
        keys += offset
    ordered = np.sort(keys)
    opens_set = ordered[1:] != ordered[:-1]
    if opens_set.all():
        return None
    order = keys.argsort()
    tied = np.flatnonzero(~opens_set)
    for start in range(0, len(tied), _BLOCK):
        some = tied[start : start + _BLOCK]
        before, after = order[some], order[some + 1]
        opens_set[some] = (columns.take(before, axis=1) != columns.take(after, axis=1)).any(axis=0)
        if offset is not None:
            opens_set[some] |= offset[before] != offset[after]
    opens_set = np.concatenate(([True], opens_set))
    sets = np.empty(len(keys), np.intp)
    sets[order] = opens_set.cumsum() - 1
    return order[opens_set], sets
