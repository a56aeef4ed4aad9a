import re
from pathlib import Path

import polars as pl

import actionmine

INPUTS = Path(__file__).parents[2] / "inputs"
MARKUP = "</script><img src=x onerror=window.ran=1><b>"


def cards(page):
    return page.locator(".rule-cards > li:visible")


def choose_group(page, name, value):
    menu = page.locator("#actions label", has=page.locator(f"span:text-is('{name}')")).locator("select")
    menu.select_option(label=value)


def test_a_rule_says_what_for_whom_how_many_and_how_sure(opened, advice, customers):
    page, rule = opened(advice, java_script_enabled=False), advice[0]
    reached = customers.filter(contract="Monthly")
    text = " ".join(cards(page).first.inner_text().split())
    low, high = (f"{100 * end:.0f}" for end in rule.effect_interval)
    assert text.startswith(f"Change contract from Monthly to {rule.changes[0].target} For whom All who can")
    assert f"{reached.height:,} rows; {reached.filter(churn='yes').height:,} of them have churn yes" in text
    assert f"+{100 * rule.effect:.0f} points, 95% interval {low} to {high}" in text
    assert re.search(rf"about {rule.converted:,.0f} \([\d,]+ to [\d,]+\) more with churn no", text)
    assert "do not add up" in page.inner_text("header")


def test_a_plan_opens_with_its_total_and_a_part_of_it_does_not_claim_that(opened, plan):
    page, settings = opened(plan), plan.settings
    assert page.locator(".facts dd").all_inner_texts() == [
        str(len(plan)),
        f"{sum(rule.reach for rule in plan):,}",
        f"about {settings['total']:,.0f}",
        f"{settings['total_low']:,.0f} to {settings['total_high']:,.0f}",
    ]
    assert cards(page).count() == len(plan) > 1
    assert [plan.evidence.rules[key].reached[0] for key in plan.evidence.rules] == [r.reach for r in plan]
    assert opened(plan[:1]).locator(".facts dd").last.inner_text() == f"about {plan[0].converted:,.0f}"


def test_a_group_sees_the_rules_that_apply_to_it_with_its_own_counts(opened, advice, customers):
    page = opened(advice)

    def changed():
        return {text.split()[1] for text in cards(page).locator(".sentence").all_inner_texts()}

    page.get_by_role("button", name="Show more").click()
    assert changed() == {"contract", "support", "bills"}
    choose_group(page, "senior", "1")
    seniors = customers.filter(senior=1)
    monthly = seniors.filter(contract="Monthly")
    assert changed() == {"contract", "support"}  # no senior has paper bills
    assert f"{seniors.height:,} rows, {seniors.filter(churn='yes').height:,} with" in page.inner_text(
        ".group-note"
    )
    assert cards(page).first.locator("dd.in-group").inner_text() == (
        f"{monthly.height:,} rows; {monthly.filter(churn='yes').height:,} of them have churn yes now."
    )
    sentences = cards(page).locator(".sentence").all_inner_texts()
    assert len(set(sentences)) == len(sentences)
    page.go_back()
    assert (changed(), page.locator(".in-group:visible").count()) == ({"contract", "support", "bills"}, 0)


def test_intervals_are_in_words(opened, paper_rules):
    page = opened(paper_rules)
    options = page.locator("#actions label", has_text="tenure").locator("option").all_text_contents()
    assert re.fullmatch(r"all;up to \d+;(over \d+ up to \d+;){3}over \d+", ";".join(options))
    assert not re.search(r"inf\b|\(\d+, \d+\]", page.content())


def test_markup_shows_as_text(opened):
    sides = [("lost", "bad", "$1 or $2"), ("found", "good", MARKUP)]
    rows = [
        (f"{word} {n} {MARKUP[1:]}", mood + MARKUP, value, f"{n % 2}{MARKUP}")
        for word, mood, value in sides
        for n in range(40)
    ]
    tweets = pl.DataFrame(rows, ["text", "mood", MARKUP, f"of{MARKUP}"], orient="row")
    change = {"source": "bad" + MARKUP, "target": "good" + MARKUP}
    roles = {"flexible": [MARKUP], "stable": [f"of{MARKUP}"]}
    rules = actionmine.mine(tweets, text_column="text", label_column="mood", **roles, **change, paper=True)
    page = opened(rules)
    choose_group(page, f"of{MARKUP}", f"1{MARKUP}")
    for selector in ("h1", ".sentence", ".group-note", ".rule-table td div", ".glossary", "footer pre"):
        assert MARKUP[:20] in page.locator(selector).first.text_content()
    assert MARKUP[1:9] in page.locator("blockquote").first.text_content()
    assert page.locator("img").count() == 0
    assert page.evaluate("window.ran") is None
    page.set_content(rules._repr_html_())
    assert f"{MARKUP}: $1 or $2 → {MARKUP}" in page.inner_text("table")
    assert page.locator("img").count() == 0


def test_the_papers_rules_have_tweets_from_both_sides_and_one_caveat(opened):
    rules = actionmine.mine(INPUTS / "tweets.jsonl", paper=True, min_support=20, certainty=0.8)
    page, [change] = opened(rules), rules[0].changes
    for side, word in zip(cards(page).first.locator(".quotes").all(), change[1:], strict=True):
        quotes = side.locator("blockquote:visible").all_inner_texts()
        assert [word[:5] in text.lower() for text in quotes] == [True] * 3
    assert [page.inner_text("body").count(w) for w in ("not proven causes", "partly restate")] == [1, 1]
    page.locator(".filters summary").click()
    page.get_by_label("Leave out circular rules").check()
    assert (page.inner_text(".found"), {rule.circular for rule in rules}) == ("No rule matches", {True})


def test_the_same_page_on_every_runner_and_in_any_order(run, tmp_path):
    lines = (INPUTS / "tweets.jsonl").read_bytes().splitlines(keepends=True)
    (backwards := tmp_path / "tweets.jsonl").write_bytes(b"".join(reversed(lines)))
    assert run("arogs", INPUTS / "tweets.jsonl", "--report", tmp_path / "a.html").records
    assert run("arogs", backwards, "--report", tmp_path / "b.html", "-r", "local").records
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()


def test_a_report_with_no_rules_says_why(customers, tmp_path):
    change = {"decision": "churn", "source": "yes", "flexible": "contract"}
    rules = actionmine.mine(customers, **change, min_support=11_000, report=tmp_path / "r.html")
    assert re.search('class="lead">.*No rules: --min-support', (tmp_path / "r.html").read_text())
    assert rules._repr_html_().startswith("<p>0 action rules")


def test_loaded_rules_name_their_file(opened, advice, tmp_path):
    advice.save(tmp_path / "kept.rules")
    page = opened(actionmine.load_rules(tmp_path / "kept.rules"))
    choose_group(page, "senior", "1")
    assert page.inner_text(".product") == "actionmine · kept.rules"
    assert cards(page).first.locator(".many").inner_text() == f"{advice[0].reach:,} rows."
