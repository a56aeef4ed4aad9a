"""The page on topics, from texts whose troubles and groups are planted."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import actionmine

FILLER = "We were there on a weekday in spring with the family and some friends. "
TROUBLES = {"bag": "they lost my awful luggage", "seat": "my seat was broken and terrible"}
RATES = {"North": {"bag": 0.5, "seat": 0.15}, "South": {"bag": 0.1, "seat": 0.4}}


@pytest.fixture(scope="module")
def reviews():
    random, rows = np.random.default_rng(0), []
    for number, line in enumerate(random.choice(list(RATES), 1500, p=[0.7, 0.3])):
        raised = {topic: random.random() < rate for topic, rate in RATES[line].items()}
        said = ". ".join(TROUBLES[topic] for topic in raised if raised[topic]) or "a pleasant day"
        mood = "negative" if random.random() < (0.9 if any(raised.values()) else 0.1) else "positive"
        text = f"{FILLER * 5}On {line} trip {number}, {said}. {FILLER * 5}"
        rows.append({"text": text, "mood": mood, "line": line, **raised})
    return pl.DataFrame(rows)


@pytest.fixture(scope="module")
def options():
    topics = {"bag": ["bag", "luggage"], "seat": ["chair"]}
    return {"text_column": "text", "label_column": "mood", "stable": "line", "topics": topics}


@pytest.fixture(scope="module")
def rules(reviews, options):
    return actionmine.mine(reviews.select("text", "mood", "line"), **options)


def cards(page):
    return page.locator(".rule-cards > li:visible")


def test_a_topic_has_its_words_count_groups_and_quotes(opened, rules, reviews):
    page, raising = opened(rules), reviews.filter("bag")
    card = cards(page).first
    assert cards(page).locator(".sentence").all_inner_texts() == ["Deal with bag", "Deal with seat"]
    assert card.locator(".words").inner_text() == "bag, luggage"
    negative = raising.filter(mood="negative").height
    assert card.locator(".many").inner_text().startswith(f"{raising.height} texts; {negative} of them")
    shares = reviews.group_by("line").agg(share=pl.mean("bag"), count=pl.sum("bag")).sort("line")
    assert card.locator(".bars").inner_text().split() == [
        word for line, share, count in shares.rows() for word in (line, f"{share:.1%}", f"({count})")
    ]
    quotes = card.locator("blockquote:visible")
    assert quotes.locator("mark").all_inner_texts() == ["luggage"] * 3
    assert all(len(text) < 300 and "seat" not in text for text in quotes.all_inner_texts())


def test_a_group_gets_its_own_order_counts_and_quotes(opened, rules, reviews):
    page = opened(rules)
    page.locator("#actions select").select_option(label="South")
    assert cards(page).locator(".sentence").all_inner_texts() == ["Deal with seat", "Deal with bag"]
    for card, topic in zip(cards(page).all(), ("seat", "bag"), strict=True):
        count = reviews.filter(topic, line="South").height
        assert card.locator("dd.in-group").inner_text().startswith(f"{count} texts")
        assert ["South trip" in text for text in card.locator("blockquote:visible").all_inner_texts()] == [
            True
        ] * 3


def test_no_card_promises_more_than_there_are_to_convert(opened, rules):
    unsure = replace(rules, batch=rules.batch.with_columns(effect_high=pl.lit(1.0)))
    card = cards(opened(unsure)).first
    assert card.locator(".result small").inner_text().endswith(f" to {rules[0].counts['from_hits']})")


def test_quotes_do_not_depend_on_order_or_blocks(reviews, rules, options, tmp_path):
    table = reviews.select("text", "mood", "line").reverse()
    for number, part in enumerate(table.iter_slices(400)):
        part.write_csv(tmp_path / f"{number}.csv")
    again = actionmine.mine(tmp_path, **options).evidence.rules
    assert [(e.before, e.reached.tolist()) for e in again.values()] == [
        (e.before, e.reached.tolist()) for e in rules.evidence.rules.values()
    ]
