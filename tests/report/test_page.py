import json
import re
import subprocess
import sys
from html.parser import HTMLParser

import polars as pl
import pytest

from actionmine.io.origin import Origin
from actionmine.report.page import Bar, Page, shown

AWKWARD = '</script></svg><b id="x">$5 & $6_{ 😀 你好 नमस्ते'


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.texts, self.attributes = [], [], []
        self.feed(page.to_bytes().decode())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, text):
        self.texts.append(text)


def full_page(text):
    page = Page(text, text, Origin((text,), (("--to", text),)), "arogs")
    page.heading(text)
    page.paragraph(text)
    page.facts({text: text})
    page.table(pl.DataFrame({text: [text], "share": [0.25]}), text, formats={"share": ".0%"})
    for _ in range(2):
        with page.figure(text, width=9) as figure:
            figure.subplots().barh([text, "other"], [1, 2000], log=True)
    page.bars([Bar(text, 1, text)], text, text)
    page.glossary({text: text})
    page.method([text], {text: text})
    page.script([], {"text": text})
    return page


@pytest.mark.filterwarnings("error")
def test_users_text_stays_text_in_every_part():
    parsed = Parsed(full_page(AWKWARD))
    assert parsed.tags == Parsed(full_page("plain")).tags
    assert parsed.texts.count(AWKWARD) == 22
    assert [json.loads(text) for text in parsed.texts if text.startswith('{"')] == [{"text": AWKWARD}]


def test_page_is_the_same_every_time_and_refers_only_to_itself():
    assert full_page("a").to_bytes() == full_page("a").to_bytes()
    parsed = Parsed(full_page("a"))
    ids = [value for name, value in parsed.attributes if name == "id"]
    links = {value for name, value in parsed.attributes if re.search("href|src", name)}
    assert len(ids) == len(set(ids))
    assert links <= {"data:,", *(f"#{name}" for name in ids)}
    assert {"25%", "1,000"} <= set(parsed.texts)


def test_values_are_shown_by_their_type():
    values = [None, float("nan"), True, 12345, 0.5, ["a", 1], "x"]
    assert list(map(shown, values)) == ["–", "–", "yes", "12,345", "0.500", "a, 1", "x"]


def test_slow_libraries_wait_until_a_page_is_made():
    code = "import sys, actionmine.report.page; print({'jinja2', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
