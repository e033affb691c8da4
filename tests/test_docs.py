"""The manual says what the product does."""

import re

from make_key_table import PAGE, key_table

ROOT = PAGE.parents[1]


def test_the_key_table_is_that_of_the_bindings():
    assert PAGE.read_text("utf-8") == key_table(), "run: python tests/make_key_table.py"


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = {page: re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")) for page in pages}
    assert [link for page in pages for link in links[page] if not (page.parent / link).exists()] == []
    assert {f"docs/{page.name}" for page in pages[1:]} <= set(links[pages[0]])
