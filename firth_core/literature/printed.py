"""The results tables of Eyduran (2008) and of Eyduran and Özdemir (2007), as printed.

Values are text, because their digits say how closely they can be checked. Each row also records what the
authors must have done to get it, where that is not what their first table says.
"""

from dataclasses import dataclass
from typing import Literal

from firth_core.fourfold.published import PUBLISHED_TABLES, PublishedTable
from firth_core.fourfold.table import Table2x2

Analysis = Literal["maximum_likelihood", "firth", "power"]
Reason = Literal["stopped", "last_cell", "repeated", "reversed", "wald", "two_decimals", "nearest"]


@dataclass(frozen=True)
class PrintedRow:
    """`values` has "" where nothing is printed. `used` is the table that gives them, and `step` the
    iteration at which maximum likelihood was stopped."""

    source: PublishedTable
    term: str
    values: tuple[str, ...]
    used: Table2x2
    reasons: tuple[Reason, ...]
    step: int


@dataclass(frozen=True)
class PrintedTable:
    paper: Literal[2007, 2008]
    title: str
    analysis: Analysis
    quantities: tuple[str, ...]
    rows: tuple[PrintedRow, ...]


def _row(
    number: int,
    term: str,
    values: str,
    *reasons: Reason,
    used: tuple[int, int, int, int] | None = None,
    step: int = 0,
) -> PrintedRow:
    """Data sets 1 to 4 are the smoking tables, and 5 is the refugees. A dash stands for an empty place."""
    source = PUBLISHED_TABLES[number - 1]
    table = Table2x2(*used) if used else source.table
    if "reversed" in reasons:
        table = Table2x2(table.d, table.c, table.b, table.a)
    return PrintedRow(
        source, term, tuple("" if text == "-" else text for text in values.split()), table, reasons, step
    )


_SET_3, _SET_4 = (20, 17, 0, 13), (25, 22, 0, 18)
_B0, _B1 = "Intercept", "exposed"
_ML = ("coef", "se", "wald", "p_value", "odds_ratio")
_FIRTH = ("coef", "se", "ci_lower", "ci_upper", "p_value")

# fmt: off
PRINTED_TABLES = (
    PrintedTable(2008, "Table 2. Maximum likelihood", "maximum_likelihood", _ML, (
        _row(1, _B0, "-0.3567 0.4928 0.5238 0.4692 -", "reversed", step=11),
        _row(1, _B1, "12.5596 257.8 0.0024 0.9611 >999.999", "stopped", step=11),
        _row(2, _B0, "-0.2231 0.3873 0.3320 0.5645 -", "reversed", step=12),
        _row(2, _B1, "13.4566 264.3 0.0026 0.9594 >999.999", "stopped", step=12),
        _row(3, _B0, "-0.1625 0.3299 0.2427 0.6223 -", "reversed", used=_SET_3, step=12),
        _row(3, _B1, "13.4241 210.3 0.0041 0.9491 >999.999", "stopped", "last_cell", used=_SET_3, step=12),
        _row(4, _B0, "-0.1278 0.2923 0.1912 0.6619 -", "reversed", used=_SET_4, step=12),
        _row(4, _B1, "13.4082 180.4 0.0055 0.9407 >999.999", "stopped", "last_cell", used=_SET_4, step=12),
    )),
    PrintedTable(2008, "Table 3. Firth estimates", "firth", _FIRTH, (
        _row(1, _B0, "-0.33647 0.49195 -1.30070 0.62775 0.4785", "reversed", "wald"),
        _row(1, _B1, "2.28236 1.81372 -0.25207 7.24065 0.0816"),
        _row(2, _B0, "-0.21511 0.38713 -0.97388 0.54366 0.5704", "reversed", "wald"),
        _row(2, _B1, "3.04831 1.59128 0.80665 7.94638 0.0041"),
        _row(3, _B0, "-0.15822 0.32983 -0.80469 0.48824 0.6263", "reversed", "wald", used=_SET_3),
        _row(3, _B1, "3.45406 1.53049 1.30986 8.33201 0.0003", "last_cell", used=_SET_3),
        _row(4, _B0, "-0.15822 0.32983 -0.80469 0.48824 0.6263", "repeated", "reversed", "wald", used=_SET_3),
        _row(4, _B1, "3.45406 1.53049 1.30986 8.33201 0.0003", "last_cell", "repeated", used=_SET_3),
    )),
    PrintedTable(2008, "Table 4. Firth odds ratios", "firth", ("odds_ratio", "p_value"), (
        _row(1, _B1, "9.79974 0.0816"),
        _row(2, _B1, "21.0797 0.0041"),
        _row(3, _B1, "31.6285 0.0003", "last_cell", used=_SET_3),
        _row(4, _B1, "41.9333 <0.0001", "last_cell", used=_SET_4),
    )),
    PrintedTable(2008, "Table 5. Tests and their power", "power",
                 ("n", "pearson", "likelihood_ratio", "pearson_power", "likelihood_ratio_power"), (
        _row(1, "", "20 3.53 4.69 0.470 0.580", "two_decimals"),
        _row(2, "", "35 7.78 10.71 0.800 0.910", "two_decimals"),
        _row(3, "", "55 15.29 21.05 0.970 0.996", "two_decimals"),
        _row(4, "", "70 19.03 26.28 0.992 0.999"),
    )),
    PrintedTable(2008, "In the text. Sample size for 80% power", "power",
                 ("pearson_n", "likelihood_ratio_n"), (
        _row(1, "", "44 33", "nearest"),
        _row(2, "", "35 26", "nearest"),
        _row(3, "", "28 21", "nearest"),
        _row(4, "", "29 21"),
    )),
    PrintedTable(2007, "Table 2. Maximum likelihood", "maximum_likelihood", _ML, (
        _row(5, _B0, "-13.4563 178.1 0.0057 0.9398 -", "stopped", "reversed", step=12),
        _row(5, _B1, "12.9013 178.1 0.0052 0.9423 >999.999", "stopped", step=12),
    )),
    PrintedTable(2007, "Table 3. Firth estimates", "firth", _FIRTH, (
        _row(5, _B0, "0.54821 0.22513 0.10696 0.98947 0.0126", "wald"),
        _row(5, _B1, "3.25844 1.47920 1.21894 8.11529 0.0002"),
    )),
    PrintedTable(2007, "Table 4. Firth odds ratio", "firth",
                 ("odds_ratio", "or_lower", "or_upper", "p_value"), (
        _row(5, _B1, "26.009 3.38361 3345.22 0.0002"),
    )),
)
# fmt: on
