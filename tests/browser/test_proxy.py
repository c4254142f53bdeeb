"""The manual's nginx configuration, in front of two instances."""

import re
import shutil
import subprocess
from contextlib import ExitStack

import pytest

from tests.cohorts import as_upload, simulated_cohort
from tests.harness import ROOT, fetch, free_port, is_healthy, running_server, wait_until

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
pytestmark = pytest.mark.skipif(not NGINX, reason="nginx is not installed")


@pytest.fixture
def proxy(tmp_path):
    """The proxy's address and the instances behind it."""
    manual = (ROOT / "docs/hosting.md").read_text(encoding="utf-8")
    with ExitStack() as stack:
        instances = [stack.enter_context(running_server(base_path="/firth")) for _ in range(2)]
        port = free_port()
        ports = {"8501": instances[0].port, "8502": instances[1].port, "8080": f"127.0.0.1:{port}"}
        site = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]
        site = re.sub("|".join(ports), lambda found: str(ports[found[0]]), site)
        # Buffering a body to disk then fails, because its folder is removed below.
        folders = "".join(
            f"{kind}_temp_path spool;" for kind in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        )
        settings = "daemon off; master_process off; pid pid; events {}"
        (tmp_path / "nginx.conf").write_text(f"{settings} http {{ access_log off; {folders}\n{site} }}")
        nginx = stack.enter_context(
            subprocess.Popen([NGINX, "-p", tmp_path, "-e", "stderr", "-c", "nginx.conf"])
        )
        stack.callback(nginx.terminate)
        url = f"http://127.0.0.1:{port}/firth"
        wait_until(lambda: is_healthy(url), "nginx answers")
        (tmp_path / "spool").rmdir()
        yield url, instances


def has_a_visitor(instance):
    with fetch(f"{instance.url}/_stcore/metrics") as metrics:
        return not re.search(rb"^active_sessions 0$", metrics.read(), re.MULTILINE)


def test_visitors_upload_and_download_on_both_instances_under_a_sub_path(proxy, visit):
    url, instances = proxy
    file = as_upload(simulated_cohort(20_000).rename(columns={"x0": "lactate"}))
    served = set()
    for _ in range(30):  # each lands on either instance by chance
        visitor = visit(url)
        visitor.open("/data")
        [instance] = filter(has_a_visitor, instances)
        if instance not in served:
            served.add(instance)
            visitor.upload(file)
            assert "20,000 rows" in visitor.text()
            assert b"lactate" in visitor.download("HTML report")
            visitor.click(visitor.page.get_by_role("link", name="Learn"))
            assert visitor.page.url.startswith(f"{url}/learn")
        visitor.close()
        wait_until(lambda: not any(map(has_a_visitor, instances)), "the visitor has left")
        if len(served) == 2:
            break
    assert served == set(instances)
