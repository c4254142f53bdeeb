"""The operator's limits, from environment variables. The defaults suit one's own machine."""

import os
from dataclasses import dataclass
from functools import cache
from urllib.parse import urlsplit

import streamlit as st

from firth_core.data.limits import DEFAULT_LIMITS, Limits

LOOPBACK = {"127.0.0.1", "::1", "localhost"}


@dataclass(frozen=True)
class Settings:
    limits: Limits
    max_seconds: int  # for one computation
    heavy_jobs: int  # long computations at a time
    threads: int  # for each computation's matrix algebra


@cache
def settings() -> Settings:
    return Settings(
        limits=Limits(
            megabytes=st.get_option("server.maxUploadSize"),
            rows=_whole("FIRTH_MAX_ROWS", DEFAULT_LIMITS.rows),
            columns=_whole("FIRTH_MAX_COLUMNS", DEFAULT_LIMITS.columns),
            cells=_whole("FIRTH_MAX_CELLS", DEFAULT_LIMITS.cells),
            terms=_whole("FIRTH_MAX_TERMS", DEFAULT_LIMITS.terms),
        ),
        max_seconds=_whole("FIRTH_MAX_SECONDS", 3600),
        heavy_jobs=_whole("FIRTH_HEAVY_JOBS", 2),
        threads=_whole("FIRTH_THREADS", 1),
    )


def data_limits() -> Limits:
    return settings().limits


def where_data_go() -> str:
    """One true line for the upload page."""
    # Behind a proxy the server listens on loopback too, so the browser's address counts as well.
    local = {st.get_option("server.address"), urlsplit(st.context.url or "").hostname} <= LOOPBACK
    kept = "in memory only, until you clear them or a few minutes after you leave"
    if local:
        return f"Your data stay on the computer that runs this app, {kept}."
    return f"Your data are sent to this app's server and kept {kept}. Remove patient identifiers first."


def _whole(variable: str, default: int) -> int:
    text = os.environ.get(variable) or str(default)
    if not text.isdecimal() or int(text) < 1:
        raise SystemExit(f"{variable} must be a whole number of at least 1, not {text!r}.")
    return int(text)
