"""The operator's limits, from environment variables. The defaults suit one's own machine."""

import os
from dataclasses import dataclass, fields
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import streamlit as st

if TYPE_CHECKING:
    from firth_core.data.limits import Limits

LOOPBACK = {"127.0.0.1", "::1", "localhost"}


@dataclass(frozen=True)
class Settings:
    """Each field is read from the variable of its name: `max_rows` from FIRTH_MAX_ROWS."""

    max_seconds: int = 3600  # for one computation
    heavy_jobs: int = 2  # long computations at a time
    threads: int = 1  # for each computation
    # None leaves the engine's own limit.
    max_rows: int | None = None
    max_columns: int | None = None
    max_cells: int | None = None
    max_terms: int | None = None


@cache
def settings() -> Settings:
    chosen = {}
    for field in fields(Settings):
        variable = f"FIRTH_{field.name.upper()}"
        if text := os.environ.get(variable):
            if not text.isdecimal() or int(text) < 1:
                raise SystemExit(f"{variable} must be a whole number of at least 1, not {text!r}.")
            chosen[field.name] = int(text)
    return Settings(**chosen)


def data_limits() -> "Limits":
    from firth_core.data.limits import Limits  # late, so that the server listens while the engine loads

    chosen = settings()
    return Limits(
        megabytes=st.get_option("server.maxUploadSize"),
        rows=chosen.max_rows or Limits.rows,
        columns=chosen.max_columns or Limits.columns,
        cells=chosen.max_cells or Limits.cells,
        terms=chosen.max_terms or Limits.terms,
    )


def where_data_go() -> str:
    """One true line for the upload page."""
    # Behind a proxy the server listens on loopback too, so the browser's address counts as well.
    local = {st.get_option("server.address"), urlsplit(st.context.url or "").hostname} <= LOOPBACK
    kept = "in memory only, until you clear them or a few minutes after you leave"
    if local:
        return f"Your data stay on the computer that runs this app, {kept}."
    return f"Your data are sent to this app's server and kept {kept}. Remove patient identifiers first."
