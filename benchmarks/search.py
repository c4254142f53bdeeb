"""Count the problems on which the default search misses something that a forced, wide one finds.

Run: make benchmark NAME=search [ARGS="--first-seed 40000 --share 0.1"]
"""

import argparse

from threadpoolctl import threadpool_limits

import firth_core as fc
from tests.reference import clinics, forced, matched

COUNTS = {"registry": 4000, "sparse_table": 1000, "uneven_counts": 100, "overlapping": 100}
COUNTS |= dict.fromkeys(("few_events", "laboratory", "sites", "zero_cell"), 30)
COUNTS |= {"one_predictor": 400, "few_sets": 160, "case_control": 80, "centres": 16, "far_values": 80}


def verdict(kind, seed):
    if kind in matched.KINDS:
        *arrays, strata = matched.problem(kind, seed)
    else:
        arrays, strata = clinics.problem(kind, seed), None
    try:
        model = fc.fit(*arrays, strata=strata)
        model.summary(guard=False)
    except fc.FirthError:
        return "refused"
    try:
        return "missed" if forced.falls_short(model, forced.summary(*arrays, strata=strata)) else "right"
    except fc.FirthError:
        return "unchecked"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=40_000)
    parser.add_argument("--share", type=float, default=1.0, help="of the usual number of problems")
    parser.add_argument("--kinds", nargs="+", default=COUNTS, choices=COUNTS)
    args = parser.parse_args()
    print("| Kind | Problems | Seeds of any that are not right |\n|---|--:|---|")
    for kind in args.kinds:
        seeds = range(args.first_seed, args.first_seed + round(COUNTS[kind] * args.share))
        verdicts = {seed: verdict(kind, seed) for seed in seeds}
        wrong = [f"{seed} {found}" for seed, found in verdicts.items() if found != "right"]
        print(f"| {kind} | {len(seeds):,} | {', '.join(wrong) or 'none'} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
