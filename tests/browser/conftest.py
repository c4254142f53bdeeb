import pytest

from tests.harness import TRACEBACKS, Visitor, chromium, running_server


@pytest.fixture(scope="session")
def server():
    with running_server(env=TRACEBACKS) as running:
        yield running


@pytest.fixture(scope="package")
def browser():
    # Closed with the package, because Playwright keeps an event loop running in the main thread.
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Make visitors to a URL, with Playwright's context options such as viewport and color_scheme."""
    visitors = []

    def make(url, **options):
        visitors.append(Visitor(browser, url, **options))
        return visitors[-1]

    yield make
    for visitor in visitors:
        visitor.close()


@pytest.fixture
def visitor(server, visit):
    """A new visitor to the shared server. The test fails if a page raises."""
    logged = len(server.log())
    yield visit(server.url)
    assert "Traceback" not in server.log()[logged:], server.log()[logged:]
