import pytest

from firth_ui.export import renderer

SPEC = {"data": {"values": [{"label": "dose"}]}, "mark": "text", "encoding": {"text": {"field": "label"}}}


def test_a_refused_figure_raises_and_the_next_is_drawn():
    with pytest.raises(ValueError, match="Vega-Lite"):
        renderer.convert("vegalite_to_svg", {"mark": "no such mark"})
    assert ">dose<" in renderer.convert("vegalite_to_svg", SPEC)


def test_a_worker_that_has_died_is_replaced():
    with renderer._worker() as worker:
        worker.kill()
    assert ">dose<" in renderer.convert("vegalite_to_svg", SPEC)


def test_the_worker_ends_with_its_parent():
    with renderer._worker() as worker:
        worker.stdin.close()
        assert worker.wait(timeout=60) is not None
