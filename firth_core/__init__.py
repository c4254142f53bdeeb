"""Logistic regression under separation, by Firth's penalized likelihood."""

from firth_core.errors import FirthError
from firth_core.version import __version__

__all__ = [
    "FirthError",
    "__version__",
]
