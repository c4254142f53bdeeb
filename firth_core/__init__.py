"""Logistic regression under separation, by Firth's penalized likelihood."""

from firth_core.errors import FirthError
from firth_core.fourfold.published import PUBLISHED_TABLES, PublishedTable
from firth_core.fourfold.table import Table2x2
from firth_core.planning.api import power, sample_size
from firth_core.planning.characteristics import OperatingCharacteristics, operating_characteristics
from firth_core.version import __version__

__all__ = [
    "PUBLISHED_TABLES",
    "FirthError",
    "OperatingCharacteristics",
    "PublishedTable",
    "Table2x2",
    "__version__",
    "operating_characteristics",
    "power",
    "sample_size",
]
