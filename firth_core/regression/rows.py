"""The rows of a design, taken in blocks when they are many."""

from collections.abc import Iterable, Iterator
from functools import cached_property, reduce

import numpy as np

from firth_core.progress import advance
from firth_core.regression.products import Products, SparseProducts, is_sparse
from firth_core.types import Floats

LARGEST_KEPT = 2**22  # entries of an array
SAFE_REACH = 4.0  # any step may move a linear predictor this far
CACHE_SIZED = 2**15
_SHORTEST_BLOCK = 256


def row_maxima(so_far: Floats | None, block: Floats) -> Floats:
    """Each member's largest entry in this block of rows and those before it."""
    largest: Floats = np.maximum.reduce(block, axis=1)
    return largest if so_far is None else np.maximum(so_far, largest)


class Rows:
    """Consecutive rows of a design, held as `columns` (terms × rows), with their counts and offset.

    `totals` may have a row for each member of a stack, as the bootstrap's has.
    """

    def __init__(
        self, columns: Floats, totals: Floats, offset: Floats | None = None, *, sparse: bool | None = None
    ) -> None:
        self.columns, self.totals, self.offset, self.span = columns, totals, offset, slice(None)
        self.k, self.n = len(columns), int(totals.shape[-1])
        self.sparse = is_sparse(columns) if sparse is None else sparse
        self.products = (SparseProducts if self.sparse else Products)(columns)
        self._kept_blocks: dict[int, list[Rows]] = {}

    @cached_property
    def boundary(self) -> Floats:
        """How far from 0 each row's linear predictor is when it expects about half an event."""
        return np.log1p(2 * self.totals)

    def blocks(self, members: int) -> Iterable["Rows"]:
        """Split so that the work on a stack stays in cache, and memory does not grow with the rows."""
        if self.n * members <= 2 * CACHE_SIZED and self.n * self.k**2 <= LARGEST_KEPT:
            return (self,)
        size = LARGEST_KEPT // members if self.sparse else CACHE_SIZED // max(members, self.k)
        size = 1 << (
            max(size, _SHORTEST_BLOCK).bit_length() - 1
        )  # a power of 2, so that kept blocks fit again
        return (self,) if self.n <= 2 * size else self._blocks(size)

    def predictor(self, theta: Floats) -> Floats:
        eta = self.products.linear(theta)
        if self.offset is not None:
            eta += self.offset
        return eta

    def gram(self, weights: Floats) -> Floats:
        """Z′ diag(w) Z for each row w of `weights`."""
        return reduce(
            np.add, (rows.products.gram(weights[:, rows.span]) for rows in self.blocks(len(weights)))
        )

    def quadratic(self, matrices: Floats) -> Floats:
        """zᵢ′ M zᵢ for each symmetric matrix M and each row i."""
        forms = [rows.products.quadratic(matrices) for rows in self.blocks(len(matrices))]
        return forms[0] if len(forms) == 1 else np.concatenate(forms, axis=1)

    def reach(self, step: Floats) -> Floats:
        """The most that each step changes any linear predictor."""
        farthest = None
        for rows in self.blocks(len(step)):
            farthest = row_maxima(farthest, np.abs(rows.products.linear(step)))
        assert farthest is not None
        return farthest

    def overreach(self, theta: Floats, step: Floats) -> Floats:
        """How many times as far each step goes as a quadratic model can be trusted.

        A light row may double its distance from 0, or come in to where it begins to weigh.
        """
        worst = np.zeros(len(theta))
        for rows in self.blocks(len(theta)):
            eta, moves = rows.predictor(theta), step @ rows.columns
            inward = np.maximum(np.abs(eta) - rows.boundary, SAFE_REACH)
            allowed = np.where(moves * eta < 0, inward, np.abs(eta) + SAFE_REACH)
            worst = row_maxima(worst, np.abs(moves) / allowed)
        return worst

    def _blocks(self, size: int) -> Iterator["Rows"]:
        """Where memory allows they are kept, and with them their tables of products."""
        blocks = self._kept_blocks.get(size) or (
            self._block(slice(i, i + size)) for i in range(0, self.n, size)
        )
        if self.sparse or self.n * self.k**2 <= 2 * LARGEST_KEPT:
            self._kept_blocks = {size: (blocks := list(blocks))}
        for block in blocks:
            advance(0.0)  # a long calculation can be abandoned here
            yield block

    def _block(self, span: slice) -> "Rows":
        offset = None if self.offset is None else self.offset[span]
        block = Rows(self.columns[:, span], self.totals[..., span], offset, sparse=self.sparse)
        block.span = span
        return block
