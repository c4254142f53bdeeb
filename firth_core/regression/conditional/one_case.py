"""Sets with one case, as in most matched studies. The chance that each row is the case is a softmax."""

from typing import NamedTuple

import numpy as np

from firth_core.regression.conditional.cumulants import Block, Cumulants
from firth_core.types import Floats


class Deviations(NamedTuple):
    """Of each row from its set's expected case: members × terms × rows, plain and times the row's chance."""

    plain: Floats
    weighted: Floats

    def contracted(self, covariance: Floats) -> Floats:
        """The gradient of log det I, when `covariance` is the inverse of I."""
        variances = np.einsum("mjr,mjr->mr", covariance @ self.plain, self.plain)
        gradient: Floats = np.matvec(self.weighted, variances)
        return gradient


class OneCaseSets:
    """Arrays end rows × sets, so that a sum within sets runs over long, adjacent stretches of memory."""

    def __init__(self, block: Block) -> None:
        """Each set's first row is its case."""
        self._design = np.ascontiguousarray((block.design - block.design[:, :1]).T)
        offset = np.log(block.cases + block.controls) + block.offset - block.offset[:, :1]
        self._offset = np.ascontiguousarray(offset.T)
        self.size = self.cost = self._design.size

    def cumulants(self, theta: Floats, skewness: bool) -> tuple[Cumulants, Deviations]:
        members, k = theta.shape
        eta = (theta @ self._design.reshape(k, -1)).reshape(members, *self._offset.shape) + self._offset
        highest = eta.max(axis=1, keepdims=True)
        chances = np.exp(eta - highest)
        total = chances.sum(axis=1, keepdims=True)
        chances /= total
        means = np.einsum("mrs,jrs->mjs", chances, self._design)
        plain = (self._design - means[:, :, None]).reshape(members, k, -1)
        weighted = plain * chances.reshape(members, 1, -1)
        loglik = -(highest + np.log(total)).sum(axis=(1, 2))
        return Cumulants(loglik, -means.sum(axis=2), weighted @ plain.mT), Deviations(plain, weighted)
