"""From a user's file to a fitted model: reading, checking, coding and the table of odds ratios."""

from firth_core.data.coding import Coding, Predictor, Term
from firth_core.data.describe import ColumnSummary
from firth_core.data.design import Dropped
from firth_core.data.grid import UnreadableFileError
from firth_core.data.limits import LimitError, Limits
from firth_core.data.model import DataModel, fit_data
from firth_core.data.questions import Choice, DataQuestion
from firth_core.data.reading import EXAMPLE_SPEC, Dataset, ReadOptions, example_cohort, read_data, read_file
from firth_core.data.separating import Group, Separator
from firth_core.data.spec import ModelSpec

__all__ = [
    "EXAMPLE_SPEC",
    "Choice",
    "Coding",
    "ColumnSummary",
    "DataModel",
    "DataQuestion",
    "Dataset",
    "Dropped",
    "Group",
    "LimitError",
    "Limits",
    "ModelSpec",
    "Predictor",
    "ReadOptions",
    "Separator",
    "Term",
    "UnreadableFileError",
    "example_cohort",
    "fit_data",
    "read_data",
    "read_file",
]
