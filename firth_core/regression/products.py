"""The products that all the arithmetic on rows reduces to, for a whole stack at once.

With each row's products zᵢⱼzᵢₗ tabulated, a stack of matrices Z′WZ is a single matrix product.
"""

from collections.abc import Sequence
from functools import cache, cached_property
from itertools import combinations_with_replacement, permutations
from typing import Any

import numpy as np

from firth_core.types import Floats, Ints

_SMALL_TABLE = 2**16  # entries; such a table pays even for one member
_LARGEST_TABLE = 2**22
_MANY_TERMS = 32
_BAND = 64  # terms
_SPARSE_SHARE = 0.15


def is_sparse(columns: Floats) -> bool:
    """Whether many terms are mostly zeros, and the table of their other products is small."""
    if len(columns) <= _MANY_TERMS:
        return False
    filled = int(np.count_nonzero(columns))
    return filled < _SPARSE_SHARE * columns.size and filled**2 < 2 * _LARGEST_TABLE * columns.shape[1]


def untabulated_gram(columns: Floats, weights: Floats) -> Floats:
    if len(columns) > _MANY_TERMS and (weights >= 0).all():  # a symmetric product takes half the work
        scaled = np.sqrt(weights)[:, None] * columns
        return scaled @ scaled.mT
    return (weights[:, None] * columns) @ columns.T


@cache
def _symmetric(k: int, order: int) -> tuple[Ints, Ints]:
    """The indices of a symmetric array's distinct entries, and the place among them of every entry."""
    distinct = np.array(list(combinations_with_replacement(range(k), order))).T
    places = np.empty((k,) * order, np.intp)
    for indices in permutations(distinct):
        places[indices] = np.arange(distinct.shape[1])
    return distinct, places


@cache
def _packing(k: int) -> tuple[Ints, Floats]:
    """Where a symmetric matrix's distinct entries lie, and how often each occurs."""
    first, second = _symmetric(k, 2)[0]
    return first * k + second, np.where(first == second, 1.0, 2.0)


class Products:
    def __init__(self, columns: Floats) -> None:
        self._columns, self._k = columns, len(columns)
        self._fewest_to_tabulate = 1 if self._k * columns.size <= _SMALL_TABLE else self._k / 4

    def linear(self, theta: Floats) -> Floats:
        """Zθ for each member."""
        predictors: Floats = theta.dot(self._columns)
        return predictors

    def sums(self, weights: Floats) -> Floats:
        """Z′w for each row w of `weights`."""
        sums: Floats = weights.dot(self._columns.T)
        return sums

    def gram(self, weights: Floats) -> Floats:
        """Z′ diag(w) Z for each row w of `weights`."""
        if len(weights) >= self._fewest_to_tabulate:
            distinct: Floats = weights.dot(self._pairs.T)
            return distinct.take(_symmetric(self._k, 2)[1], axis=1)
        return untabulated_gram(self._columns, weights)

    def quadratic(self, matrices: Floats) -> Floats:
        """zᵢ′ M zᵢ for each symmetric matrix M and each row i."""
        if len(matrices) >= self._fewest_to_tabulate:
            places, occurrences = _packing(self._k)
            packed = matrices.reshape(len(matrices), -1).take(places, axis=1)
            forms: Floats = (packed * occurrences).dot(self._pairs)
            return forms
        forms = np.zeros((len(matrices), self._columns.shape[1]))
        for first in range(0, self._k, _BAND):  # each band of M from its diagonal on: the rest mirrors it
            band = matrices[:, first : first + _BAND, first:].copy()
            band[:, :, _BAND:] *= 2
            forms += np.einsum("mji,ji->mi", band @ self._columns[first:], self._columns[first:][:_BAND])
        return forms

    def cubic(self, weights: Floats) -> Floats:
        """Σ wᵢ zᵢ ⊗ zᵢ ⊗ zᵢ for each row w of `weights`."""
        k, n = self._columns.shape
        if len(weights) >= k and n * k**3 <= _LARGEST_TABLE:
            distinct: Floats = weights.dot(self._triples.T)
            return distinct.take(_symmetric(k, 3)[1], axis=1)
        return self.gram((weights[:, None] * self._columns).reshape(-1, n)).reshape(-1, k, k, k)

    @cached_property
    def _pairs(self) -> Floats:
        return self._times_columns(self._columns, range(self._k))

    @cached_property
    def _triples(self) -> Floats:
        return self._times_columns(self._pairs, _symmetric(self._k, 2)[1].diagonal().tolist())

    def _times_columns(self, table: Floats, firsts: Sequence[int]) -> Floats:
        """Each column times the rows of `table` from its own first one on, which lists each product once."""
        products, end = np.empty((sum(len(table) - first for first in firsts), table.shape[1])), 0
        for column, first in zip(self._columns, firsts, strict=True):
            start, end = end, end + len(table) - first
            np.multiply(column, table[first:], out=products[start:end])
        return products


class SparseProducts(Products):
    """For many indicator columns, where few of a row's products are not 0."""

    def linear(self, theta: Floats) -> Floats:
        return np.ascontiguousarray((self._design @ theta.T).T)

    def sums(self, weights: Floats) -> Floats:
        return np.asarray(self._design.T @ weights.T).T

    def gram(self, weights: Floats) -> Floats:
        places, table = self._occupied
        matrices = np.zeros((len(weights), self._k**2))
        matrices[:, places] = (table @ weights.T).T
        return matrices.reshape(-1, self._k, self._k)

    def quadratic(self, matrices: Floats) -> Floats:
        places, table = self._occupied
        return np.ascontiguousarray((table.T @ matrices.reshape(len(matrices), -1)[:, places].T).T)

    @cached_property
    def _design(self) -> Any:
        from scipy.sparse import csr_array

        return csr_array(self._columns.T)

    @cached_property
    def _occupied(self) -> tuple[Ints, Any]:
        """The entries of Z′Z that any row adds to, and a sparse table of what each adds."""
        from scipy.sparse import csr_array

        rows, first = self._columns.T.nonzero()
        repeat, second = (self._columns.T != 0)[rows].nonzero()
        rows, first = rows[repeat], first[repeat]
        places, entries = np.unique(first * self._k + second, return_inverse=True)
        values = self._columns[first, rows] * self._columns[second, rows]
        return places, csr_array((values, (entries, rows)), (len(places), self._columns.shape[1]))
