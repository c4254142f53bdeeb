"""Start the app, from a checkout or an installed wheel."""

import threading
from pathlib import Path

from streamlit import cli_util
from streamlit.web import cli

from firth_ui.hosting import process


def serve(port: int | None = None, open_browser: bool = True) -> None:
    """Serve the app until interrupted. With no port given, take the first free one from 8501."""
    if open_browser:
        threading.Thread(target=_open_browser, daemon=True).start()
    options = [] if port is None else [f"--server.port={port}"]
    cli.main(["run", str(_app_script()), *options], standalone_mode=False)


def _app_script() -> Path:
    package = Path(__file__).parent
    in_wheel = package / "site" / "app.py"
    return in_wheel if in_wheel.exists() else package.parent / "app.py"


def _open_browser() -> None:
    process.started.wait()
    cli_util.open_browser(process.url())
