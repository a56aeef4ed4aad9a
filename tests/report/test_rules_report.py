import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import actionmine

INPUTS = Path(__file__).parents[2] / "inputs"
CHURN = {"decision": "churn", "source": "yes", "target": "no", "stable": "region,months"}
MARKUP = "</script><img src=x onerror=window.ran=1><b>"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a rule set's report, which must raise no error and ask for nothing else."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request))

    def open_report(rules):
        rules.report(tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_report
    page.close()
    assert faults == []


@pytest.fixture(scope="module")
def churn_rules():
    prices = {"meta_actions": INPUTS / "meta_actions.csv", "benefit": 400}
    return actionmine.mine(
        INPUTS / "customers.csv",
        **CHURN,
        **prices,
        paper=True,
        certainty=0.6,
        min_support=10,
        algorithm="apriori",
        min_confidence=0,
        sort="uplift",
    )


def ranks(page):
    return [
        int(text.replace(",", "")) for text in page.locator(".rule-table td:first-child").all_inner_texts()
    ]


def test_the_table_sorts_filters_and_turns_pages(opened, churn_rules):
    page, table = opened(churn_rules), churn_rules.to_polars().with_row_index("rank", 1)

    def first(frame):
        return frame["rank"].head(20).to_list()

    assert "Change contract from monthly to yearly." in page.inner_text(".rule-cards li")
    assert page.locator("svg").count() == 3
    page.get_by_role("button", name="Next").click()
    assert ranks(page) == list(range(21, 41))
    for name, descending in (("support", True), ("support", False), ("cost", False), ("profit", True)):
        page.get_by_role("button", name=name).click()
        assert ranks(page) == first(
            table.sort(name, descending=descending, nulls_last=True, maintain_order=True)
        )
    page.get_by_role("button", name="#").click()
    has = pl.col("rule").str.contains
    for typed, kept in {
        "DEBIT -west": (has("debit") | pl.col("steps").str.contains("debit")) & ~has("west"),
        "region=north support >= 20": has("north") & (pl.col("support") >= 20),
        "gain>30%": pl.col("gain").round(4) > 0.3,
    }.items():
        page.get_by_role("searchbox").fill(typed)
        assert ranks(page) == first(table.filter(kept))
        assert page.inner_text(".rule-controls span").endswith(f"of {table.filter(kept).height:,}")
    page.get_by_role("searchbox").fill("nowhere")
    assert (ranks(page), page.inner_text(".rule-controls span")) == ([], "No rule matches")


def test_a_hundred_thousand_rules_are_all_there_but_few_are_drawn(opened, churn_rules):
    numbers = np.arange(100_000)
    many = churn_rules.batch[numbers % len(churn_rules)].with_columns(support=numbers + 1)
    page = opened(replace(churn_rules, batch=many))
    page.get_by_role("button", name="support").click()
    assert ranks(page)[:2] == [100_000, 99_999]
    page.get_by_role("searchbox").fill("support<=70000")
    assert page.inner_text(".rule-controls span") == "1–20 of 70,000"
    assert page.locator("*").count() < 6000


def test_markup_shows_as_text(opened):
    sides = [("lost", "bad", "$1 or $2"), ("found", "good", MARKUP)]
    rows = [(f"{word} {n} {MARKUP}", mood + MARKUP, value) for word, mood, value in sides for n in range(30)]
    tweets = pl.DataFrame(rows, ["text", "mood", MARKUP], orient="row")
    change = {"source": "bad" + MARKUP, "target": "good" + MARKUP}
    rules = actionmine.mine(tweets, text_column="text", label_column="mood", flexible=[MARKUP], **change)
    page = opened(rules)
    for selector in ("h1", ".sentence", "blockquote", ".rule-table td div", "svg >> text=$1 or $2"):
        assert MARKUP[:20] in page.locator(selector).first.text_content()
    assert page.locator("img").count() == 0
    assert page.evaluate("window.ran") is None
    page.set_content(rules._repr_html_())
    assert f"{MARKUP}: $1 or $2 → {MARKUP}" in page.inner_text("table")
    assert page.locator("img").count() == 0


def test_tweets_have_examples_and_one_caveat(opened):
    page = opened(actionmine.mine(INPUTS / "tweets.jsonl"))
    before, after = page.locator(".examples").first.locator("> div").all()
    assert ["cancelled" in text.lower() for text in before.locator("blockquote").all_inner_texts()] == [
        True
    ] * 2
    assert ["thanks" in text.lower() for text in after.locator("blockquote").all_inner_texts()] == [True] * 2
    assert [page.inner_text("body").count(words) for words in ("not proven causes", "partly restate")] == [
        1,
        1,
    ]


def test_the_same_page_on_every_runner_and_in_any_order(run, tmp_path):
    lines = (INPUTS / "tweets.jsonl").read_bytes().splitlines(keepends=True)
    (backwards := tmp_path / "backwards.jsonl").write_bytes(b"".join(reversed(lines)))
    assert run("arogs", INPUTS / "tweets.jsonl", "--report", tmp_path / "a.html").records
    assert run("arogs", backwards, "--report", tmp_path / "b.html", "-r", "local").records
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()


def test_a_report_with_no_rules_says_why(tmp_path):
    rules = actionmine.mine(INPUTS / "customers.csv", **CHURN, min_support=1400, report=tmp_path / "r.html")
    assert "No rules: --min-support" in (tmp_path / "r.html").read_text()
    assert rules._repr_html_().startswith("<p>0 action rules")


def test_the_short_reports(run, churn_rules, tmp_path):
    def cells(*arguments):
        assert run(*arguments, "--report", tmp_path / "r.html").records
        return re.findall(r"<td[^>]*>([^<]*)</td>", (tmp_path / "r.html").read_text())

    assert cells("lers", INPUTS / "paper.csv", "--decision", "D", "--paper", "--to", "d2")[:4] == [
        "A = a2, B = b2",
        "3",
        "3",
        "100%",
    ]
    negative = actionmine.enrich(INPUTS / "tweets.jsonl").filter(sentiment="negative").height
    assert f"negative {negative}" in " ".join(cells("enrich", INPUTS / "tweets.jsonl"))
    churn_rules.save(tmp_path / "rules")
    assert cells("recommend", INPUTS / "customers.csv", "--rules", tmp_path / "rules")[:2] == [
        "contract: monthly → yearly",
        "378",
    ]
