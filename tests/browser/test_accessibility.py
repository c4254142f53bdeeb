import pytest
from axe_playwright_python.sync_playwright import Axe

from firth_ui.learn.exhibits import EXHIBITS
from tests.harness import PAGES

VIEWS = [*(path for path in PAGES.values() if path != "/learn"), *(f"/learn?exhibit={n}" for n in EXHIBITS)]


def serious_problems(page):
    # Text that is still fading in has too little contrast.
    page.wait_for_function("() => document.getAnimations().every(each => each.playState !== 'running')")
    return {
        f"{violation['id']}: {node['html'][:200]} {node['failureSummary'][:250]}"
        for violation in Axe().run(page).response["violations"]
        for node in violation["nodes"]
        if node["impact"] in {"serious", "critical"}
    }


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("path", VIEWS)
def test_axe_finds_nothing_serious_with_every_section_open(server, visit, path, scheme):
    visitor = visit(server.url, color_scheme=scheme, reduced_motion="reduce")
    page = visitor.open(path)
    closed = page.locator("details:not([open]) > summary:visible")
    while closed.count():
        closed.first.press("Enter")
        visitor.settle()
    assert not serious_problems(page)
    for tab in page.get_by_role("tab").all()[1:]:
        visitor.click(tab)
        assert not serious_problems(page)
