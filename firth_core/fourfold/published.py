"""The five tables of the two papers that the product implements."""

from dataclasses import dataclass

from firth_core.fourfold.table import Table2x2


@dataclass(frozen=True)
class PublishedTable:
    name: str
    table: Table2x2
    exposed: str
    unexposed: str
    outcome: str
    source: str


def _smoking(number: int, *cells: int) -> PublishedTable:
    source = "Eyduran 2008, invented data"
    return PublishedTable(
        f"Smoking {number}", Table2x2(*cells), "Smokers", "Non-smokers", "High CHD risk", source
    )


PUBLISHED_TABLES = (
    _smoking(1, 10, 7, 0, 3),
    _smoking(2, 15, 12, 0, 8),
    _smoking(3, 20, 17, 0, 18),
    _smoking(4, 25, 22, 0, 23),
    PublishedTable(
        "Refugees",
        Table2x2(22, 0, 54, 31),
        "Women",
        "Men",
        "Psychological problem",
        "Eyduran and Özdemir 2007",
    ),
)
