"""The table's controls, used in a browser and checked against the rules themselves."""

from dataclasses import replace

import numpy as np
import pytest


def ranks(page):
    cells = page.locator(".rule-table td:first-child").all_text_contents()
    return [int(text.replace(",", "")) for text in cells]


def pick(page, label, option):
    menu = page.locator("#table label", has=page.locator(f"span:text-is('{label}')")).locator("select")
    menu.select_option(label=option)
    return menu


def assert_shows(page, rules, keeps):
    kept = [rank for rank, rule in enumerate(rules, 1) if keeps(rule)]
    assert 0 < len(kept) < len(rules)
    assert ranks(page) == kept[:20]
    assert page.inner_text(".found") == f"1–{len(kept[:20])} of {len(kept):,}"


def changes(rule, attribute, source=None, target=None):
    return any(
        c.attribute == attribute and source in (None, c.source) and target in (None, c.target)
        for c in rule.changes
        if c.source != c.target
    )


def test_a_group_gets_its_own_rules_and_the_general_ones(opened, paper_rules):
    page = opened(paper_rules)
    pick(page, "gender", "Male")
    assert_shows(page, paper_rules, lambda rule: rule.stable.get("gender") != "Female")
    page.get_by_label("Only rules that name the group").check()
    assert_shows(page, paper_rules, lambda rule: rule.stable.get("gender") == "Male")
    page.get_by_role("button", name="Clear").click()
    pick(page, "senior", "1")
    pick(page, "Changes", "contract")
    assert_shows(page, paper_rules, lambda r: r.stable.get("senior") != "0" and changes(r, "contract"))


def test_changes_are_chosen_by_column_value_and_step(opened, paper_rules):
    page = opened(paper_rules)
    for label, option, keeps in [
        ("To", "workclass: Private", lambda rule: changes(rule, "workclass", target="Private")),
        ("From", "workclass: Private", lambda rule: changes(rule, "workclass", "Private")),
        ("To", "contract: Two year", lambda rule: changes(rule, "contract", target="Two year")),
        ("Does not change", "bills", lambda rule: not changes(rule, "bills")),
        ("Step", "call", lambda rule: "call" in (rule.steps or ())),
    ]:
        pick(page, label, option)
        assert_shows(page, paper_rules, keeps)
        page.get_by_role("button", name="Clear").click()


def test_limits_take_numbers_as_the_page_prints_them(opened, paper_rules):
    page = opened(paper_rules)
    for label, typed, keeps in [
        ("support at least", "1,000", lambda rule: rule.support >= 1000),
        ("support at most", " 1 000", lambda rule: rule.support <= 1000),
        ("gain at most", "50", lambda rule: round(100 * rule.gain, 1) <= 50),
        ("gain at least", "50%", lambda rule: round(100 * rule.gain, 1) >= 50),
        ("confidence at least", "55%", lambda rule: round(rule.confidence, 2) >= 0.55),
        ("cost at most", "30", lambda rule: rule.cost is not None and rule.cost <= 30),
    ]:
        page.get_by_label(label).fill(typed)
        assert_shows(page, paper_rules, keeps)
        page.get_by_label(label).fill("")
    for typed in ("0,5", "1.000,5", "many"):
        page.get_by_label("support at least").fill(typed)
        assert (ranks(page), page.inner_text(".found")[:33]) == ([], "Type support at least as a number")
    page.get_by_label("support at least").fill("99999")
    assert (ranks(page), page.inner_text(".found")) == ([], "No rule matches")


def test_the_table_sorts_and_turns_pages(opened, paper_rules):
    page, table = opened(paper_rules), paper_rules.to_polars().with_row_index("rank", 1)

    def first(name, descending):
        ordered = table.sort(name, descending=descending, nulls_last=True, maintain_order=True)
        return ordered["rank"].head(20).to_list()

    page.get_by_role("button", name="Next").click()
    assert ranks(page) == list(range(21, 41))
    for name, descending in (("support", True), ("support", False), ("cost", False), ("profit", True)):
        page.get_by_role("button", name=name).click()
        assert ranks(page) == first(name, descending)
    pick(page, "Sort by", "reach, lowest first")
    assert ranks(page) == first("from_matches", False)
    page.get_by_role("button", name="#").click()
    assert ranks(page) == list(range(1, 21))


def test_back_undoes_a_choice_and_returns_to_the_chosen_view(opened, paper_rules):
    page = opened(paper_rules)
    menu, box = pick(page, "gender", "Male"), page.get_by_label("support at least")
    box.press_sequentially("1,000")

    def assert_both():
        assert (box.input_value(), menu.locator(":checked").inner_text()) == ("1,000", "Male")
        assert_shows(page, paper_rules, lambda r: r.stable.get("gender") != "Female" and r.support >= 1000)

    page.goto("about:blank")
    page.go_back()
    assert_both()
    page.reload()
    assert_both()
    page.go_back()
    assert box.input_value() == ""
    assert_shows(page, paper_rules, lambda rule: rule.stable.get("gender") != "Female")
    page.go_back()
    assert (menu.input_value(), ranks(page)) == ("", list(range(1, 21)))


def test_a_link_from_another_page_is_ignored(opened, paper_rules):
    page = opened(paper_rules)
    page.goto(page.url + "#sort=nothing&from=9999&group0=77&page=x")
    assert ranks(page) == list(range(1, 21))


@pytest.mark.parametrize("kind", ["advice", "paper_rules"])
def test_every_rule_has_its_reach_and_interval(opened, request, kind):
    rules = request.getfixturevalue(kind)
    page, name = opened(rules), "effect" if kind == "advice" else "gain"
    reaches, sizes = (page.locator(f"td[data-name='{n}']").all_inner_texts() for n in ("reach", name))
    for rule, reach, size in zip(rules[:20], reaches, sizes, strict=True):
        middle, (low, high) = getattr(rule, name), getattr(rule, f"{name}_interval")
        assert reach == f"{rule.reach or rule.counts['from_matches']:,}"
        assert size == f"{100 * middle:.1f}\n{100 * low:.1f} to {100 * high:.1f}"
    headings = [text.split(",")[0].capitalize() for text in page.locator(".rule-table th").all_inner_texts()]
    assert page.locator(".glossary dt").all_inner_texts() == [*headings[2:], "95% interval"]


def test_a_hundred_thousand_rules_are_all_there_but_few_are_drawn(opened, paper_rules):
    numbers = np.arange(100_000)
    many = paper_rules.batch[numbers % len(paper_rules)].with_columns(support=numbers + 1)
    page = opened(replace(paper_rules, batch=many))
    page.get_by_role("button", name="support").click()
    assert ranks(page)[:2] == [100_000, 99_999]
    page.get_by_label("support at most").fill("70000")
    assert page.inner_text(".found") == "1–20 of 70,000"
    assert page.locator("*").count() < 6000
