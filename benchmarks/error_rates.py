"""Error rates of the 95% interval and the 5% test, with and without the guard.

python -m benchmarks.error_rates [--repeats 2000]
"""

import argparse
from itertools import product

import numpy as np
from scipy.special import expit, logit
from scipy.stats import binom, chi2

import firth_core as fc
from firth_core.fourfold import closed_forms

DESIGNS = [
    (exposed, exposed * times, risk)
    for exposed, times, risk in product(
        [3, 5, 10, 20, 50, 100], [1, 3, 10, 100, 1000, 10000], [0.0002, 0.001, 0.005, 0.02, 0.1, 0.3]
    )
    if 0.3 <= exposed * times * risk <= 400
]
# Subjects, of whom in the rare level, and the mean risk
ADJUSTED = [
    (100, 5, 0.1),
    (300, 10, 0.05),
    (1000, 30, 0.01),
    (3000, 5, 0.02),  # near the worst: a tenth of an event is expected in the rare level
    (5000, 2, 0.001),
    (20000, 3, 0.001),
]


def table_errors(exposed, unexposed, risk, odds_ratio):
    """By summing over the tables: how often the textbook's and the guard's answers miss the truth."""
    groups = (exposed, expit(logit(risk) + np.log(odds_ratio))), (unexposed, risk)
    a, c = np.meshgrid(*(np.arange(binom.ppf(1e-6, *g), binom.isf(1e-6, *g) + 1) for g in groups))
    cells = a, exposed - a, c, unexposed - c
    chance = binom.pmf(a, *groups[0]) * binom.pmf(c, *groups[1]) * closed_forms.is_informative(*cells)
    if odds_ratio == 1:
        statistics = closed_forms.firth_statistic(*cells), closed_forms.guarded_statistic(*cells)
        return [chance[statistic >= chi2.isf(0.05, 1)].sum() for statistic in statistics]
    truth, intervals = np.log(odds_ratio), (closed_forms.firth_profile_limits, closed_forms.guarded_limits)
    return [chance[(truth < low) | (truth > high)].sum() for low, high in (of(*cells) for of in intervals)]


def adjusted_errors(n, rare, risk, odds_ratio, repeats):
    """For a rare level beside age and sex: the textbook, the guard, log-F(1, 1) and a contrast."""
    random, effect, wrong = np.random.default_rng([n, rare]), np.log(odds_ratio), np.zeros(4)

    def misses(row, truth):
        return row["p_value"] <= 0.05 if truth == 0 else truth < row["ci_lower"] or truth > row["ci_upper"]

    for _ in range(repeats):
        X = np.c_[np.arange(n) < rare, random.normal(60, 12, n).round(), random.random(n) < 0.5]
        y = random.random(n) < expit(logit(risk) + (X - [0, 60, 0.5]) @ [effect, 0.04, 0.5])
        if y.any():
            firth, log_f = fc.fit(X, y), fc.fit(X, y, log_f=1)
            methods = (firth, False), (firth, True), (log_f, True)
            wrong[:3] += [misses(fit.summary(terms="x1", guard=on).iloc[0], effect) for fit, on in methods]
            wrong[3] += misses(firth.contrast({"x1": 1, "x3": -1}), effect - 0.5)
    return wrong / repeats


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=2000)
    repeats = parser.parse_args().repeats
    print(f"{len(DESIGNS)} designs of 2×2 tables, textbook then guarded")
    for name, ratios in {"type I error": [1], "failure to cover": [0.2, 5, 20]}.items():
        rates = 100 * np.array([table_errors(*design, ratio) for design in DESIGNS for ratio in ratios])
        print(f"  {name}: worst {rates.max(axis=0).round(1)}%, mean {rates.mean(axis=0).round(1)}%")
    print(f"A rare level in an adjusted model, {repeats:,} simulated studies each")
    print("Textbook, guarded, log-F(1, 1), and its contrast with sex")
    for ratio, (n, rare, risk) in product([1, 5], ADJUSTED):
        rates = 100 * adjusted_errors(n, rare, risk, ratio, repeats)
        print(
            f"  odds ratio {ratio}, {rare} of {n:,} subjects, risk {risk:.1%}: {rates.round(1)}%", flush=True
        )


if __name__ == "__main__":
    main()
