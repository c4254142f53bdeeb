"""Every download holds the screen's numbers, and users' text stays text in each."""

import base64
import csv
import html
import io
import re
import zipfile
from xml.etree import ElementTree

import docx
import openpyxl
import pandas as pd
import pytest

import firth_core as fc
from firth_ui import formatting
from firth_ui.charts.base import odds_ratio_ticks
from firth_ui.charts.forest import ForestRow, forest_figure
from firth_ui.export import images, sheets
from firth_ui.export.html import to_html
from firth_ui.export.word import to_word
from firth_ui.table.report import table_report
from firth_ui.table.text import Names

NAMES = Names("=1+1", '<img src="http://example.invalid/x">', "dose[mg]\x07>65")
ANALYSIS = fc.analyse_table(fc.Table2x2(5, 15, 0, 20), 0.9)
ON_SCREEN = formatting.estimate(ANALYSIS.firth.odds_ratio, ANALYSIS.firth.lower, ANALYSIS.firth.upper)


@pytest.fixture(scope="module")
def report():
    return table_report(ANALYSIS, NAMES)


def svg_texts(svg):
    return [node.text for node in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_word(report):
    document = docx.Document(io.BytesIO(to_word(report)))
    cells = {cell.text for table in document.tables for row in table.rows for cell in row.cells}
    assert {ON_SCREEN, "Odds ratio (90% CI)", NAMES.exposed, NAMES.unexposed, "With dose[mg] >65"} <= cells
    assert [shape._inline.docPr.get("descr")[:7] for shape in document.inline_shapes] == [
        "Forest ",
        "The pen",
        "The log",
    ]


def test_html_is_self_contained(report):
    page = to_html(report)
    assert f"<td>{ON_SCREEN}</td>" in page
    assert html.escape(NAMES.unexposed) in page
    sources = re.findall(r'<img src="([^"]*)"', page)
    assert [source.partition(",")[0] for source in sources] == ["data:image/svg+xml;base64"] * 3
    assert ON_SCREEN in svg_texts(base64.b64decode(sources[0].partition(",")[2]))


def test_excel_has_no_formula_and_keeps_full_precision(report):
    printed, precise, prose = openpyxl.load_workbook(io.BytesIO(sheets.to_excel(report)))
    assert {ON_SCREEN, "=1+1"} <= {cell.value for row in printed for cell in row}
    assert not [
        cell for sheet in (printed, precise, prose) for row in sheet for cell in row if cell.data_type == "f"
    ]
    assert precise["C2"].value == pytest.approx(ANALYSIS.firth.lower, rel=1e-14)
    assert precise["B4"].value == "∞"


def test_csv_defuses_formulas_and_nothing_else():
    risky, safe = ["=1+1", "+ve", "-A1", "@SUM(A1)", "\t=1"], [">65", "+", "-", "++", "+/-", "-3.5", "a=b"]
    text = sheets.to_csv(pd.DataFrame({"=name": risky + safe, "value": -1.5}))
    first, second = zip(*csv.reader(io.StringIO(text)), strict=True)
    assert list(first) == [f"'{cell}" for cell in ["=name", *risky]] + safe
    assert set(second[1:]) == {"-1.5"}


def test_every_figure_comes_in_both_formats(report):
    archive = zipfile.ZipFile(io.BytesIO(images.to_zip(report.figures)))
    assert [name[-3:] for name in archive.namelist()] == ["svg", "png"] * 3
    assert archive.read(archive.namelist()[1]).startswith(b"\x89PNG")
    limits = formatting.interval(ANALYSIS.firth.lower, ANALYSIS.firth.upper)
    assert f"Profile: {limits}" in svg_texts(archive.read(archive.namelist()[2]))


def test_the_script_prints_the_same_numbers(report, capsys):
    exec(report.script, {})
    assert repr(ANALYSIS.firth) in capsys.readouterr().out


def test_a_forest_plot_has_plain_ticks_and_literal_labels():
    rows = [ForestRow("age.years <b>", 0.1, 0.007, 0.9), ForestRow("=1+1", 20, 2, 3000)]
    texts = svg_texts(images.to_svg(forest_figure("Forest", rows, 0.95)))
    assert {"0.01", "0.1", "1", "10", "100", "1,000", "age.years <b>", "=1+1", "20.0 (2.00 to 3,000)"} <= set(
        texts
    )


@pytest.mark.parametrize(
    "span", [(-5, 8), (-1, 2), (-0.1, 0.3), (0.6930, 0.6933), (-9.1, -9), (-900, 4000), (0.1, 1.9)]
)
def test_any_range_gets_a_readable_number_of_ticks(span):
    ticks = odds_ratio_ticks(*span)["log_or"]
    assert 2 <= len(ticks) <= 9
    assert span[0] - 1e-12 <= min(ticks) <= max(ticks) <= span[1] + 1e-12


def test_far_ticks_are_powers_of_ten_as_in_the_tables():
    texts = svg_texts(images.to_svg(forest_figure("Forest", [ForestRow("dose", 1e5, 0.5, 1e9)], 0.95)))
    assert {"1", "100", "10,000", "10⁶", "10⁸"} <= set(texts)
