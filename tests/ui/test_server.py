import os
import subprocess
import sys

import pytest

from tests.harness import ROOT, running_server, wait_until

FIRTH = "import sys; from firth_ui.cli import main; sys.exit(main())"
PRINT_INSTEAD = (
    "import streamlit.cli_util as c; c.open_browser = lambda url: print('opening', url, flush=True)"
)


def test_the_browser_is_opened_at_the_servers_address():
    with running_server([sys.executable, "-c", f"{PRINT_INSTEAD}\n{FIRTH}"]) as server:
        wait_until(lambda: "opening" in server.log(), "the browser is opened")
        assert f"opening {server.url}/" in server.log()


@pytest.mark.parametrize(
    ("port", "environment", "cause"),
    [("99999", {}, "port is 99999"), ("0", {"FIRTH_MAX_ROWS": "many"}, "FIRTH_MAX_ROWS must be")],
)
def test_a_bad_setting_gets_one_plain_line(port, environment, cause):
    command = [sys.executable, "-c", FIRTH, "--no-browser", "--port", port]
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True, timeout=60
    )
    [line] = done.stderr.splitlines()
    assert done.returncode
    assert cause in line
