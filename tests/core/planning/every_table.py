"""The slow, plain way: every table in turn through SciPy's own tests. The benchmark times it too."""

import numpy as np
from scipy import stats


def p_value(test, table):
    if test == "fisher":
        return stats.fisher_exact(table).pvalue
    kind = "pearson" if test == "pearson" else "log-likelihood"
    return stats.chi2_contingency(table + 0.5 * (test == "firth"), correction=False, lambda_=kind).pvalue


def tables(risk_exposed, risk_unexposed, n, exposed_share=0.5, design="fixed"):
    """Each possible table that has no empty row or column, with its probability."""
    if design == "fixed":
        splits = [(round(n * exposed_share), 1.0)]
    else:
        splits = enumerate(stats.binom.pmf(range(n + 1), n, exposed_share))
    for exposed, weight in splits:
        first = stats.binom.pmf(range(exposed + 1), exposed, risk_exposed)
        second = stats.binom.pmf(range(n - exposed + 1), n - exposed, risk_unexposed)
        for (a, c), chance in np.ndenumerate(weight * np.outer(first, second)):
            if chance > 0 and 0 < exposed < n and 0 < a + c < n:
                yield np.array([[a, exposed - a], [c, n - exposed - c]]), chance


def looped_power(
    risk_exposed, risk_unexposed, n, exposed_share=0.5, alpha=0.05, test="firth", design="fixed"
):
    return sum(
        chance
        for table, chance in tables(risk_exposed, risk_unexposed, n, exposed_share, design)
        if p_value(test, table) <= alpha * (1 + 1e-12)  # 1/20 is 0.05, however it is rounded
    )
