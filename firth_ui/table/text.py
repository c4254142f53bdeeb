"""A 2×2 table's result in words and tables, for the page, the reports and the command line."""

from dataclasses import dataclass

from firth_core.fourfold.analysis import Comparison, OddsRatio, TableAnalysis
from firth_core.fourfold.risks import Measure, table_risks
from firth_core.fourfold.table import Table2x2
from firth_ui import citations, formatting
from firth_ui.document import Table

METHOD_NAMES = {
    "firth": "Firth, profile interval",
    "firth_wald": "Firth, Wald interval",
    "maximum_likelihood": "Maximum likelihood",
    "conditional_exact": "Conditional, exact",
    "conditional_mid_p": "Conditional, mid-p",
    "haldane": "Haldane, ½ to all cells",
    "laplace": "Laplace, 1 to all cells",
    "greenland": "Greenland, 2 to all cells",
    "haldane_empty_cell": "Haldane, ½ to empty cells",
    "laplace_empty_cell": "Laplace, 1 to empty cells",
    "greenland_empty_cell": "Greenland, 2 to empty cells",
}
_TEST_NAMES = {
    "firth": "Penalized likelihood ratio (Firth)",
    "pearson": "Pearson's χ²",
    "likelihood_ratio": "Likelihood ratio G²",
    "fisher": "Fisher's exact test",
}


@dataclass(frozen=True)
class Names:
    exposed: str = "Exposed"
    unexposed: str = "Unexposed"
    outcome: str = "Event"

    @property
    def contrast(self) -> str:
        return f"{self.exposed} against {self.unexposed}"

    @property
    def cells(self) -> list[str]:
        return [
            f"{group}, {has} {self.outcome}"
            for group in (self.exposed, self.unexposed)
            for has in ("with", "without")
        ]


def verdict(analysis: TableAnalysis, names: Names) -> tuple[str, str]:
    """Whether there is separation: a headline, and the reason in plain words."""
    table = analysis.table
    if table.separation == "none":
        return "No separation", "No cell is empty, so both methods give a finite odds ratio."
    groups = (names.exposed, table.a, table.exposed), (names.unexposed, table.c, table.unexposed)
    facts = [
        f"{'everyone' if events else 'no one'} in the {group} group ({formatting.fraction(events, n)})"
        for group, events, n in groups
        if events in (0, n)
    ]
    return (
        f"{table.separation.capitalize()} separation",
        f"{names.outcome} occurred in {' and in '.join(facts)}. Ordinary logistic regression breaks down, so "
        f"report {_to_report(analysis)}.",
    )


def firth_headline(analysis: TableAnalysis) -> tuple[str, str, str]:
    """A label, the number to report and a line of detail."""
    firth = analysis.firth
    ratio = _ratio(firth)
    if not analysis.penalty_sets_direction:
        return "Firth odds ratio", ratio, _interval_line(firth, analysis.level)
    label = f"Firth {formatting.level(analysis.level)} CI of the odds ratio"
    return (
        label,
        formatting.interval(firth.lower, firth.upper),
        f"The estimate, {ratio}, takes its direction from the penalty",
    )


def maximum_likelihood_headline(analysis: TableAnalysis) -> tuple[str, str, str]:
    """The same, with the reason why there is no interval under separation."""
    a, b, c, d = map(formatting.count, analysis.table.cells)
    if analysis.table.separation == "none":
        detail = _interval_line(analysis.maximum_likelihood, analysis.level)
    elif analysis.table.direction > 0:
        detail = f"Infinite: ({a} × {d}) / ({b} × {c}) divides by zero"
    else:
        detail = f"({a} × {d}) / ({b} × {c}) is zero: its log is −∞"
    return "Ordinary maximum likelihood", _ratio(analysis.maximum_likelihood), detail


def _to_report(analysis: TableAnalysis) -> str:
    return "the counts and Firth's interval" if analysis.penalty_sets_direction else "Firth's estimate"


def _ratio(result: OddsRatio) -> str:
    return formatting.ratio(result.odds_ratio, result.lower, result.upper)


def _interval_line(result: OddsRatio, level: float) -> str:
    limits = formatting.interval(result.lower, result.upper)
    return f"{formatting.level(level)} CI {limits}, {formatting.p_statement(result.p_value)}"


def penalty_warning(analysis: TableAnalysis, names: Names) -> str:
    """Why the estimate must not be read as a direction, when the penalty sets it."""
    observed = {1: "higher", -1: "lower", 0: "the same"}[analysis.table.direction]
    estimate = _ratio(analysis.firth)
    return (
        f"The observed risk is {observed} in the {names.exposed} group, so the direction of the point "
        f"estimate ({estimate}) comes from the penalty, not from the data."
    )


def sentence(analysis: TableAnalysis, names: Names) -> str:
    """For a manuscript: the counts, the method and the direction."""
    table, firth = analysis.table, analysis.firth
    first, second = formatting.fraction(table.a, table.exposed), formatting.fraction(table.c, table.unexposed)
    first_risk, second_risk = map(formatting.percent, table.risks)
    counts = (
        f"{names.outcome} occurred in {first} ({first_risk}) of the {names.exposed} group and "
        f"{second} ({second_risk}) of the {names.unexposed} group."
    )
    interval = f"{formatting.level(analysis.level)} profile-likelihood CI"
    limits, p = formatting.interval(firth.lower, firth.upper), formatting.p_statement(firth.p_value)
    method = "By Firth's penalized logistic regression, the"
    if analysis.penalty_sets_direction:
        return (
            f"{counts} {method} {interval} of the odds ratio for {names.contrast} was {limits} ({p}). "
            f"{penalty_warning(analysis, names)}"
        )
    ratio = _ratio(firth)
    return f"{counts} {method} odds ratio for {names.contrast} was {ratio} ({interval} {limits}; {p})."


def methods_paragraph(analysis: TableAnalysis, names: Names) -> str:
    separation = analysis.table.separation
    reason = f" An empty cell ({separation} separation) leaves maximum likelihood with no finite estimate."
    method = citations.METHOD.format(level=formatting.level(analysis.level))
    return (
        f"The odds ratio of {names.outcome}, with {names.unexposed} as the reference group, was estimated by "
        f"{method}.{'' if separation == 'none' else reason} Risks have Wilson score intervals, and their "
        "difference and ratio have score intervals (Miettinen and Nurminen 1985). The analysis used "
        f"{citations.SOFTWARE}."
    )


def counts_table(table: Table2x2, names: Names) -> Table:
    rows = (
        (names.exposed, table.a, table.b, table.exposed),
        (names.unexposed, table.c, table.d, table.unexposed),
        ("Total", table.events, table.non_events, table.n),
    )
    header = ["Group", f"With {names.outcome}", f"Without {names.outcome}", "Total"]
    return Table("Counts", header, [[name, *map(formatting.count, counts)] for name, *counts in rows])


def odds_ratio_table(analysis: TableAnalysis, results: dict[str, OddsRatio], names: Names) -> Table:
    rows = [
        [
            METHOD_NAMES[key],
            formatting.estimate(found.odds_ratio, found.lower, found.upper),
            formatting.p_value(found.p_value),
        ]
        for key, found in results.items()
    ]
    header = ["Method", f"Odds ratio ({formatting.level(analysis.level)} CI)", "p"]
    slope = analysis.model.summary(analysis.level).iloc[1]
    coef, se = formatting.fixed(slope["coef"], 4), formatting.fixed(slope["se"], 4)
    note = f"Firth's log odds ratio is {coef}, with a standard error of {se}."
    caption = f"Odds ratio of {names.outcome}, {names.contrast}"
    return Table(caption, header, rows, note, bold_rows=frozenset({0}))


def tests_table(comparison: Comparison) -> Table:
    rows = [
        [_TEST_NAMES[key], formatting.fixed(test.statistic), formatting.p_value(test.p_value)]
        for key, test in comparison.tests.items()
    ]
    note = "All are two-sided, with no continuity correction."
    if comparison.smallest_expected < 5:
        smallest = formatting.significant(comparison.smallest_expected, 2)
        note += f" The smallest expected count is {smallest}, so χ² and G² are rough here."
    return Table("Tests of no association", ["Test", "Statistic", "p"], rows, note, bold_rows=frozenset({0}))


def risks_table(analysis: TableAnalysis, names: Names) -> Table:
    def in_percent(measure: Measure) -> str:
        value, lower, upper = map(formatting.percent, (measure.value, measure.lower, measure.upper))
        return f"{value} ({lower} to {upper})"

    risks = table_risks(analysis.table, analysis.level)
    rows = [
        [f"Risk, {names.exposed}", in_percent(risks.exposed)],
        [f"Risk, {names.unexposed}", in_percent(risks.unexposed)],
        ["Risk difference", in_percent(risks.difference)],
        ["Risk ratio", formatting.estimate(risks.ratio.value, risks.ratio.lower, risks.ratio.upper)],
    ]
    note = "Score intervals, which survive a zero. Risks mean little in a case-control study."
    return Table("Risks", ["Measure", f"Estimate ({formatting.level(analysis.level)} CI)"], rows, note)


def advice(analysis: TableAnalysis, comparison: Comparison) -> list[str]:
    """Which method to report, and why other calculators print something else."""
    ratios = comparison.odds_ratios
    firth, fisher, haldane = (
        formatting.p_statement(ratios[key].p_value) for key in ("firth", "conditional_exact", "haldane")
    )
    paragraphs = [
        f"Report Firth's method, with its profile interval and its test ({firth}), beside the counts. Its "
        "estimate is finite and bias-reduced, and its interval and test always agree. Choose the method "
        "before you see the p-values.",
        f"Fisher's test ({fisher}) and the exact interval treat all the totals as fixed, which makes them "
        "cautious in small tables. Mid-p takes away most of that caution.",
        f"Web calculators often add ½ to each cell. That gives Firth's odds ratio, but with a Wald interval "
        f"and test ({haldane}), which assume a symmetric likelihood. Adding 1 or 2 shrinks it further.",
    ]
    if analysis.table.separation != "none":
        coef, se, p = analysis.stopped_maximum_likelihood()
        paragraphs.append(
            "Ordinary logistic regression in SPSS, SAS or R prints wherever its iteration stopped, such as "
            f"a log odds ratio of {formatting.significant(coef)} ± {formatting.significant(se)} with "
            f"{formatting.p_statement(p)}. Those numbers mean nothing."
        )
    return paragraphs
