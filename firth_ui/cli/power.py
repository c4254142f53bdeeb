"""`firth power`: the sample size for two groups or, given one, the power."""

import argparse
from dataclasses import asdict

from firth_core import FirthError, operating_characteristics
from firth_core.planning.plan import plan_study, power_table
from firth_core.planning.study import DESIGNS, METHODS, TESTS, Study, checked_sizes
from firth_ui.cli.output import Output
from firth_ui.power import text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("risk_exposed", type=float, help="the risk among the exposed: 0.25 for 25%%")
    add("risk_unexposed", type=float, help="the risk among the unexposed")
    goal = parser.add_mutually_exclusive_group()
    goal.add_argument("--n", type=float, nargs="+", help="give the power at these total sizes")
    goal.add_argument("--power", type=float, default=0.8, help="give the size for this power (default: 0.8)")
    add("--exposed-share", type=float, default=0.5, metavar="SHARE", help="default: 0.5")
    add("--alpha", type=float, default=0.05, help="two-sided significance level (default: 0.05)")
    add("--test", choices=TESTS, help="default: all four")
    add("--method", choices=METHODS, default="exact", help="default: exact")
    add("--design", choices=DESIGNS, default="fixed", help="fixed group sizes (default), or only the total")
    add("--characteristics", action="store_true", help="with one --n: type I error, bias and coverage too")


def run(args: argparse.Namespace) -> Output:
    study = Study(args.risk_exposed, args.risk_unexposed, args.exposed_share, args.alpha, args.design)
    tests = [args.test] if args.test else list(text.TEST_NAMES)
    record = asdict(study) | {"method": args.method}
    if args.characteristics:
        if args.n is None or args.method != "exact":
            raise FirthError("--characteristics needs a sample size in --n, and the exact method.")
        found = operating_characteristics(n=args.n, **asdict(study))
        frames = {"tests": found.tests.reset_index(), "estimates": found.estimates.reset_index()}
        return Output(
            [text.assumptions(study), *text.characteristics_tables(found)],
            found.tests.join(found.estimates, how="outer").reset_index(names="method"),
            record | {"n": found.n, "level": found.level, "zero_cell": found.zero_cell} | frames,
        )
    if args.n is not None:
        powers = power_table(study, checked_sizes(args.n), args.method, tests)
        table = text.curves_table(study, powers, args.method)
        return Output([text.assumptions(study), table], powers, record | {"power": powers})
    plan = plan_study(study, args.power, args.method, tests)
    required = text.required_frame(plan)
    return Output(
        [text.required_table(plan, tests[0]), text.protocol_sentence(plan, tests[0])],
        required,
        record | {"target": plan.target, "required": required},
    )
