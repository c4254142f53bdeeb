"""The server process: what happens as it starts, and between visits."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware

from firth_ui.hosting import privacy

MIDDLEWARE = [Middleware(privacy.SecurityHeaders)]
started = threading.Event()


def url() -> str:
    """Where the app is listening. The port is final once `started` is set."""
    address, port, path = (st.get_option(f"server.{name}") for name in ("address", "port", "baseUrlPath"))
    return f"http://{address}:{port}/{path.strip('/')}"


@asynccontextmanager
async def lifespan(_app: st.App) -> AsyncIterator[None]:
    print(f"Firth is running at {url()} (Ctrl+C stops it)", flush=True)
    started.set()
    yield


def apologize(_error: Exception) -> bool:
    """Show a plain message in place of an unexpected exception."""
    if privacy.debugging():
        return False
    st.error("Something went wrong in the app, and this result could not be shown. Your input is unchanged.")
    return True
