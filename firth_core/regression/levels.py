"""The levels of a design's indicator columns, whose large variances are harmless.

A level with few events adds the same 1/Σwv to the variance of each of its rows. Its own coefficient absorbs
that part of the penalty, which therefore hides no other maximum, unless the level has rows on both sides
of the decision boundary.
"""

from functools import cached_property

import numpy as np

from firth_core.types import Floats

_UNINFORMED = 1.2  # the penalty alone gives a level an information of ½ to 1, and an event 1 more
_NEARLY_ALL = 0.95  # of the rows; such a level is hardly ever uninformed
FEW_ROWS = 50  # a table this small is probed at less cost than it is examined


class Levels:
    def __init__(self, columns: Floats, signs: Floats) -> None:
        """`columns` is the caller's design, intercept first. `signs` is −1 for reversed rows."""
        self._columns, self._signs = columns[1:], signs

    def variances(self, weights: Floats, predictors: Floats) -> Floats | float:
        """What each row's uninformed levels add to its variance, for a stack of row weights."""
        if len(self._signs) <= FEW_ROWS or not len(self._membership):
            return 0.0
        sides = np.sign(predictors) * self._signs
        information = weights @ self._membership.T
        shares = np.where(information < _UNINFORMED, 1 / information, 0.0)
        usual_sides = np.sign((weights * sides) @ self._membership.T)
        variances: Floats = np.maximum((shares * usual_sides) @ self._membership * sides, 0.0)
        return variances

    @cached_property
    def _membership(self) -> Floats:
        """A row for each level of each column with two values: 1 for the level's rows, and otherwise 0."""
        columns = self._columns
        high, low = columns == columns.max(axis=1)[:, None], columns == columns.min(axis=1)[:, None]
        is_indicator = (high | low).all(axis=1)
        levels = np.concatenate([high[is_indicator], low[is_indicator]])
        return np.asarray(levels[levels.sum(axis=1) < _NEARLY_ALL * columns.shape[1]], float)
