"""The manual's examples run, print what they show, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import firth_core as fc

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[name].read_text(encoding="utf-8"), re.M | re.S)


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


COMMANDS = [
    pytest.param(command, shown, id=command)
    for name in PAGES
    for block in blocks(name, "console")
    for command, shown in re.findall(r"^\$ firth (.*)\n((?:(?!\$ ).*\n)*)", block, re.M)
]


@pytest.fixture(autouse=True)
def folder_with_the_cohort(tmp_path, monkeypatch):
    (tmp_path / "cohort.csv").write_bytes(fc.data.example_cohort())
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", [name for name in PAGES if blocks(name, "python")])
def test_python_examples_run(name, capsys):
    code = "\n".join(blocks(name, "python"))
    exec(code, {})
    assert capsys.readouterr().out or "assert " in code, "an example should show or check something"


@pytest.mark.parametrize(("command", "shown"), COMMANDS)
def test_commands_print_what_the_manual_shows(command, shown):
    launch = f"import sys; sys.path.insert(0, {str(ROOT)!r}); from firth_ui.cli import main; sys.exit(main())"
    result = subprocess.run(
        [sys.executable, "-c", launch, *shlex.split(command)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert sorted(result.stdout.split()) == sorted(shown.split())


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for file, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[name].read_text(encoding="utf-8")
    ):
        target = PAGES[name].parent / file if file else PAGES[name]
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
