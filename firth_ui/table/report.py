"""A 2×2 table's figures and its downloadable report."""

from dataclasses import asdict

import pandas as pd

from firth_core.fourfold.analysis import TERM, Comparison, TableAnalysis, compare_methods
from firth_ui import citations
from firth_ui.charts.base import FIRTH_COLOR, ML_COLOR, NEUTRAL_COLOR
from firth_ui.charts.divergence import divergence_figure
from firth_ui.charts.forest import ForestRow, forest_figure
from firth_ui.charts.profile import profile_figure
from firth_ui.document import Block, Figure, Heading, Report
from firth_ui.table import text
from firth_ui.table.text import METHOD_NAMES, Names

_COLORS = {"firth": FIRTH_COLOR, "firth_wald": FIRTH_COLOR, "maximum_likelihood": ML_COLOR}


def divergence(analysis: TableAnalysis, names: Names) -> Figure:
    return divergence_figure(analysis.model, TERM, name=names.contrast)


def profile(analysis: TableAnalysis, names: Names) -> Figure:
    return profile_figure(analysis.model, TERM, analysis.level, name=names.contrast)


def forest(comparison: Comparison, level: float) -> Figure:
    rows = [
        ForestRow(
            METHOD_NAMES[key], found.odds_ratio, found.lower, found.upper, _COLORS.get(key, NEUTRAL_COLOR)
        )
        for key, found in comparison.odds_ratios.items()
    ]
    return forest_figure("Odds ratio by each method", rows, level)


def table_report(analysis: TableAnalysis, names: Names) -> Report:
    table, level = analysis.table, analysis.level
    comparison = compare_methods(table, level)
    blocks: list[Block] = [
        Heading("Results"),
        text.sentence(analysis, names),
        text.counts_table(table, names),
        ". ".join(text.verdict(analysis, names)),
        text.odds_ratio_table(analysis, comparison.odds_ratios, names),
        text.tests_table(comparison),
        text.risks_table(analysis, names),
        Heading("Methods"),
        text.methods_paragraph(analysis, names),
        Heading("Why the methods differ"),
        *text.advice(analysis, comparison),
        Heading("Figures"),
        forest(comparison, level),
        profile(analysis, names),
        divergence(analysis, names),
        Heading("References"),
        citations.FIRTH,
        citations.HEINZE,
        citations.MIETTINEN,
    ]
    data = pd.DataFrame(
        {"method": METHOD_NAMES[key], **asdict(found), "confidence_level": level}
        for key, found in comparison.odds_ratios.items()
    )
    return Report(f"{names.outcome}: {names.contrast}", blocks, data, _script(analysis))


def _script(analysis: TableAnalysis) -> str:
    level = f"level={analysis.level:.12g}"
    return f'''"""Reproduces an analysis made with {citations.SOFTWARE}."""

import firth_core as fc

# Exposed events, exposed non-events, unexposed events, unexposed non-events
table = fc.Table2x2{analysis.table.cells}

print(fc.fit_table(table).summary({level}).to_string())
for method, result in fc.compare_methods(table, {level}).odds_ratios.items():
    print(method, result)
print(fc.table_risks(table, {level}))
'''
