import subprocess
import sys
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement

from tests.harness import PAGES, ROOT, running_server
from tests.protocol import Session


@pytest.mark.parametrize("file", ["requirements.txt", "requirements-dev.txt"])
def test_the_pins_satisfy_the_project(file):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = project["dependencies"] + (project["optional-dependencies"]["dev"] if "dev" in file else [])
    lines = [line for line in (ROOT / file).read_text().splitlines() if not line.startswith("#")]
    pins = dict(line.partition(" ;")[0].split("==") for line in lines)
    for requirement in map(Requirement, wanted):
        assert pins[requirement.name] in requirement.specifier


def test_the_wheel_serves_every_page_from_any_folder_with_the_safe_settings(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    site = tmp_path / "site-packages"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"firth_core", "firth_ui"}

    firth = [sys.executable, "-c", "import firth_ui.cli as c; print(c.__file__); c.main(['--no-browser'])"]
    with running_server(firth, cwd=tmp_path, env={"PYTHONPATH": str(site)}) as server:
        for path in PAGES.values():
            with Session(server.url) as session:
                session.open(path)
                assert session.elements
                assert not session.errors
        assert str(site) in server.log()
        assert f"running at {server.url}" in server.log()
