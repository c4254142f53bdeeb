"""Imports go one way: pages, then firth_ui, then firth_core."""

import ast
import subprocess
import sys

import pytest

from tests.harness import ROOT

OUTSIDE_THE_PRODUCT = {"tests", "benchmarks"}
FORBIDDEN = {
    "firth_core": {"firth_ui", "pages", "app", "streamlit", "altair"},
    "firth_ui": {"pages", "app", "scipy"},  # statistics belong to the engine
    "pages": {"pages", "app", "scipy", "altair"},
}


def imported_packages(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_no_layer_imports_one_above_it(layer):
    files = list((ROOT / layer).rglob("*.py"))
    wrong = {
        f"{file.relative_to(ROOT)} imports {package}"
        for file in files
        for package in imported_packages(file)
        if package in FORBIDDEN[layer] | OUTSIDE_THE_PRODUCT
    }
    assert files
    assert not wrong


@pytest.mark.parametrize(
    "code", ["import firth_core", "from firth_ui.cli import main; assert not main(['table', *'1234'])"]
)
def test_the_library_and_the_table_command_load_nothing_slow(code):
    report = "import sys; print(*sys.modules, file=sys.stderr)"
    done = subprocess.run(
        [sys.executable, "-c", f"{code}\n{report}"], cwd=ROOT, capture_output=True, text=True, check=True
    )
    loaded = set(done.stderr.split())
    assert "firth_core" in loaded
    assert not loaded & {"streamlit", "altair", "scipy.stats", "docx", "vl_convert", "pyreadstat", "chardet"}


def test_the_server_can_listen_before_the_engine_has_loaded():
    code = "import sys, app, firth_ui.cli, firth_ui.server; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0
