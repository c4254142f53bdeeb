def test_the_print_stands_beside_the_computed_values(visitor):
    visitor.open("/published")
    text = visitor.text()
    assert "reproduces all" in text
    assert "✗" not in text
    assert all(figure in text for figure in ("31.6285", "43.3429", "12.5596", "257.8", "44.48"))


def test_a_link_opens_its_table(visitor):
    page = visitor.open("/published")
    visitor.click(page.get_by_role("link", name="Open Refugees"))
    assert "26.0 " in visitor.text().replace("\n", " ")
    assert "Women" in visitor.text()

    visitor.click(page.get_by_role("link", name="Published examples"))
    visitor.click(page.get_by_role("link", name="As analysed: 0/13"))
    assert "31.6" in visitor.text()
    assert "Smokers" in visitor.text()
