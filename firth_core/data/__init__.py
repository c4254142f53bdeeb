"""From a user's file to a fitted model.

`reading` turns a file into columns and `modelling` turns a DataFrame into a fit. Neither imports the other:
both build on `cells`, and `dataset` joins them.
"""

from firth_core.data.cells.words import natural_pair
from firth_core.data.dataset import ColumnSummary, Dataset, read_data, read_file
from firth_core.data.example import EXAMPLE_SPEC, example_cohort
from firth_core.data.limits import LimitError, Limits
from firth_core.data.modelling.checks import outcome_column
from firth_core.data.modelling.coding import Coding, Predictor, Term
from firth_core.data.modelling.design import Dropped
from firth_core.data.modelling.model import DataModel, fit_data
from firth_core.data.modelling.questions import Choice, DataQuestion
from firth_core.data.modelling.separating import Group, Separator
from firth_core.data.modelling.spec import ModelSpec
from firth_core.data.reading.grid import UnreadableFileError
from firth_core.data.reading.table import ReadOptions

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
    "natural_pair",
    "outcome_column",
    "read_data",
    "read_file",
]
