import pytest

from firth_core.literature.comparison import Check, check_row
from firth_core.literature.printed import PRINTED_TABLES

ROWS = [
    pytest.param(table, row, id=f"{table.paper} {table.title} {row.source.name} {row.term}")
    for table in PRINTED_TABLES
    for row in table.rows
]


@pytest.mark.parametrize(("table", "row"), ROWS)
def test_every_printed_figure_is_reproduced_and_every_difference_has_a_reason(table, row):
    checks = check_row(table, row)
    assert {name: check for name, check in checks.items() if not check.reproduced} == {}
    assert all(check.agrees for check in checks.values()) == (not row.reasons)


@pytest.mark.parametrize(
    ("printed", "near", "far"),
    [("0.0816", 0.08164, 0.0817), ("44", 44.48, 45), ("<0.0001", 2e-5, 2e-4), (">999.999", 1e5, 99)],
)
def test_a_check_can_fail(printed, near, far):
    check = Check(printed, computed=far, repeated=near)
    assert check.reproduced
    assert not check.agrees
