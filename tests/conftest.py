from pathlib import Path

import pytest

PAGES = Path(__file__).parent.parent / "pages"


@pytest.fixture
def run_page():
    """Run a page without a browser: `run_page("table", a=10)` gives its AppTest after the first run."""
    from streamlit.testing.v1 import AppTest

    def run(name, **query):
        test = AppTest.from_string("import app; app.main()", default_timeout=60)
        test.query_params.update({key: str(value) for key, value in query.items()})
        test.switch_page(str(PAGES / f"{name}.py")).run()
        assert not test.exception, test.exception
        return test

    return run
