"""Simulated matched sets and strata with little information.

`problem(kind, seed)` gives X, y and the strata.
"""

import numpy as np

KINDS = ("one_predictor", "few_sets", "case_control", "centres", "far_values")


def problem(kind, seed):
    if kind == "far_values":
        return _far_values(np.random.default_rng([KINDS.index(kind), seed]))
    for attempt in range(100):
        random = np.random.default_rng([KINDS.index(kind), seed, attempt])
        sizes, cases, terms = _layout(kind, random)
        strata = np.arange(len(sizes)).repeat(sizes)
        X = np.column_stack([_column(random, len(strata)) for _ in range(terms)])
        effects = random.normal(size=terms) * random.choice([1, 4, 20] if terms == 1 else [0.3, 1, 3])
        liability = X / (X.std(axis=0) + 1e-9) @ effects + random.gumbel(size=len(X))
        rank = np.lexsort((-liability, strata)).argsort() - (np.cumsum(sizes) - sizes)[strata]
        if np.linalg.matrix_rank(np.diff(X, axis=0)[np.diff(strata) == 0]) == terms:
            return X, (rank < cases[strata]).astype(float), strata
    raise RuntimeError("No usable problem.")


def _far_values(random):
    """Half of each set are cases, and up to five of the first set's have a value far above the rest."""
    size, count = [(4, 12), (6, 6), (10, 6), (20, 3)][random.integers(4)]
    X = np.c_[random.normal(100, 15, size * count).round(), random.random(size * count) < 0.3]
    liability = X @ [random.choice([0.07, 0.15]), 0.5] + random.gumbel(size=len(X))
    y = liability.reshape(count, size).argsort().argsort().ravel() >= size / 2
    X[np.flatnonzero(y[:size])[: random.integers(2, 6)], 0] = random.choice([300, 500, 999, 2000])
    return X, y.astype(float), np.arange(count).repeat(size)


def _layout(kind, random):
    """The size of each set, its number of cases, and the number of terms."""
    if kind == "case_control":
        count = random.integers(12, 80)
        return np.full(count, random.integers(3, 6)), np.ones(count, int), random.integers(2, 6)
    if kind == "centres":
        sizes = random.integers(10, 60, random.integers(3, 12))
        return sizes, 1 + random.binomial(sizes - 2, 0.05), random.integers(2, 6)
    sizes = random.integers(
        2, 8, random.integers(2, 9) if kind == "one_predictor" else random.integers(4, 16)
    )
    cases = random.integers(1, sizes) if random.random() < 0.5 else np.ones_like(sizes)
    return sizes, cases, 1 if kind == "one_predictor" else random.integers(2, 5)


def _column(random, n):
    """A measurement, a skewed laboratory value, or a rare or common condition."""
    normal = random.normal(size=n)
    return [normal.round(2), np.exp(1.5 * normal).round(1), normal > 1.4, normal > 0][
        random.integers(4)
    ] * 1.0
