"""The two products that all the arithmetic on rows reduces to, for a whole stack at once."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from firth_core.regression.progress import report
from firth_core.types import Floats, Ints

CACHE_SIZED = 2**15
LARGEST_KEPT = 2**22


@cache
def _packing(k: int) -> tuple[Ints, Ints, Floats]:
    """Indices to unpack and to pack a symmetric matrix, and how often each packed entry occurs."""
    first, second = np.triu_indices(k)
    unpack = np.empty((k, k), np.intp)
    unpack[first, second] = unpack[second, first] = np.arange(len(first))
    return unpack, first * k + second, np.where(first == second, 1.0, 2.0)


class Rows:
    """Consecutive rows of a design, held as `columns` (terms × rows), with their counts and offset."""

    __slots__ = ("_pairs", "columns", "offset", "span", "totals")

    def __init__(
        self, columns: Floats, totals: Floats, offset: Floats | None, span: slice = slice(None)
    ) -> None:
        self.columns, self.totals, self.offset, self.span = columns, totals, offset, span
        self._pairs: Floats | None = None

    def blocks(self, members: int) -> Iterable["Rows"]:
        """Split so that the work on a stack stays in cache, and memory does not grow with the rows."""
        k, n = self.columns.shape
        size = max(256, CACHE_SIZED // max(members, k))
        if n <= 2 * size:
            report(members * n)
            return (self,)
        if self._pays_to_pair(members) and n * k * k <= 2 * LARGEST_KEPT:
            self._pair_products()
        return (self._block(slice(start, start + size), members) for start in range(0, n, size))

    def predictor(self, theta: Floats) -> Floats:
        eta = theta @ self.columns
        if self.offset is not None:
            eta += self.offset
        return eta

    def gram(self, weights: Floats) -> Floats:
        """Z′ diag(w) Z for each row w of `weights`."""
        if self._pays_to_pair(len(weights)):
            return (weights @ self._pair_products().T).take(_packing(len(self.columns))[0], axis=1)
        return (weights[:, None] * self.columns) @ self.columns.T

    def quadratic(self, matrices: Floats) -> Floats:
        """zᵢ′ M zᵢ for each symmetric matrix M and each row i."""
        if self._pays_to_pair(len(matrices)):
            _, pack, occurrences = _packing(len(self.columns))
            packed = matrices.reshape(len(matrices), -1).take(pack, axis=1)
            packed *= occurrences
            return packed @ self._pair_products()
        forms: Floats = np.einsum("mji,ji->mi", matrices @ self.columns, self.columns)
        return forms

    def _pays_to_pair(self, members: int) -> bool:
        return 4 * members >= len(self.columns)

    def _pair_products(self) -> Floats:
        """zᵢⱼ·zᵢₗ for j ≤ l. With these, a stack's matrices are one matrix product."""
        if self._pairs is None:
            k, n = self.columns.shape
            pairs, start = np.empty((k * (k + 1) // 2, n)), 0
            for j in range(k):
                np.multiply(self.columns[j], self.columns[j:], out=pairs[start : start + k - j])
                start += k - j
            self._pairs = pairs
        return self._pairs

    def _block(self, span: slice, members: int) -> "Rows":
        offset = None if self.offset is None else self.offset[span]
        block = Rows(self.columns[:, span], self.totals[span], offset, span)
        if self._pairs is not None:
            block._pairs = self._pairs[:, span]
        report(members * len(block.totals))
        return block
