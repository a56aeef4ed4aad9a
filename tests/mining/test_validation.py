"""--holdout, --prune and --sort."""

import random

import pytest

import actionmine
from tests import naive_miner
from tests.synthetic_tables import WANTED_CHANGE, as_frame, mine_in_shares, random_rows

RAW = {"paper": True, "min_confidence": 0, "max_length": 4}
LOOSE = RAW | {"stable": "C", "certainty": 0.5, "min_support": 5}


def test_held_out_counts_complete_the_mined_ones():
    rows = random_rows(0, 3000)
    for algorithm in ("sargs", "arogs", "apriori"):
        records = mine_in_shares(as_frame(rows), 2, holdout=0.3, algorithm=algorithm, top=25, **LOOSE)
        assert len(records) > 5
        for record in records:
            mined, held, stable = record["counts"], record["holdout"], list(record["stable"].items())
            for side, wanted in (("from", "d0"), ("to", "d1")):
                terms = [(change["attribute"], change[side]) for change in record["changes"] if change[side]]
                both = tuple(mined[f"{side}_{name}"] + held[f"{side}_{name}"] for name in ("matches", "hits"))
                assert both == naive_miner.count(rows, stable + terms, wanted)
            sides = (held["to_hits"], held["to_matches"], held["from_wanted"], held["from_matches"])
            assert held["p"] == pytest.approx(float(naive_miner.fisher_p(*sides)))
            assert held["p"] <= 0.05


def test_the_split_ignores_order_and_class_and_parts_equal_rows():
    rows = random_rows(0, 4000, attributes="ABC", values=2, gaps=0)
    rules = actionmine.mine(as_frame(rows), holdout=0.3, **WANTED_CHANGE, **LOOSE)
    assert 2700 < rules.settings["rows"] < 2900
    assert (
        0.25
        < rules[0].holdout["to_matches"] / (rules[0].holdout["to_matches"] + rules[0].counts["to_matches"])
        < 0.35
    )
    assert list(actionmine.mine(as_frame(rows[::-1]), holdout=0.3, **WANTED_CHANGE, **LOOSE)) == list(rules)
    relabelled = [row | {"D": other["D"]} for row, other in zip(rows, rows[::-1], strict=True)]
    assert (
        actionmine.mine(as_frame(relabelled), holdout=0.3, **WANTED_CHANGE, **LOOSE).settings["rows"]
        == rules.settings["rows"]
    )
    assert list(actionmine.mine(as_frame(rows), holdout=0.3, seed=1, **WANTED_CHANGE, **LOOSE)) != list(rules)


def test_noise_is_not_confirmed_and_a_planted_rule_is():
    noise = random_rows(3, 3000, classes=2, gaps=0, signal=0)
    options = WANTED_CHANGE | RAW | {"stable": "C", "certainty": 0.6, "min_support": 3, "holdout": 0.3}
    assert len(actionmine.mine(as_frame(noise), **options | {"holdout": None, "significance": "off"})) > 20
    assert sum(len(actionmine.mine(as_frame(noise), seed=seed, **options)) > 0 for seed in range(20)) <= 2
    rng = random.Random(0)
    planted = [
        row | {"D": "d1"} if (row["C"], row["E"]) == ("v1", "v2") and rng.random() < 0.8 else row
        for row in noise
    ]
    assert actionmine.mine(as_frame(planted), **options)[0].text == "(C, v1) ∧ (E, v0→v2)"


def test_cuts_come_from_the_mined_rows_alone():
    rows = [row | {"N": str(number)} for number, row in enumerate(random_rows(0, 1000, attributes="AB"))]

    def cuts(**options):
        rules = actionmine.mine(as_frame(rows), flexible="all", **WANTED_CHANGE, **options)
        return rules.layout.attributes[-1].keys.to_list()

    assert cuts() == [199, 399, 599, 799]
    assert cuts() != cuts(holdout=0.5) != cuts(holdout=0.5, seed=1)


@pytest.mark.parametrize("algorithm", ["arogs", "apriori"])
def test_prune_drops_just_the_rules_with_a_better_generalization(algorithm):
    frame, options = as_frame(random_rows(2, 300)), LOOSE | {"algorithm": algorithm, "significance": "off"}
    every = mine_in_shares(frame, 2, **options)
    terms = [
        {*rule["stable"].items(), *(tuple(change.values()) for change in rule["changes"])} for rule in every
    ]
    expected = [
        rule
        for rule, own in zip(every, terms, strict=True)
        if not any(
            theirs < own and other["confidence"] >= rule["confidence"] and other["gain"] >= rule["gain"]
            for other, theirs in zip(every, terms, strict=True)
        )
    ]
    assert expected
    assert algorithm != "apriori" or len(expected) < len(every)
    assert mine_in_shares(frame, 2, prune=True, **options) == expected
    assert mine_in_shares(frame, 2, prune=True, top=5, **options) == expected[:5]


@pytest.mark.parametrize("sort", ["uplift", "confidence", "support"])
def test_rules_come_by_the_measure_then_uplift_support_and_text(sort):
    options = WANTED_CHANGE | {
        "stable": "C",
        "paper": True,
        "min_support": 1,
        "min_confidence": 0,
        "sort": sort,
    }
    rules = list(actionmine.mine(as_frame(random_rows(5, 200)), **options))
    assert len(rules) > 100
    assert rules == sorted(
        rules, key=lambda rule: (-getattr(rule, sort), -rule.uplift, -rule.support, rule.text)
    )
    assert list(actionmine.mine(as_frame(random_rows(5, 200)), top=30, **options)) == rules[:30]


def test_the_split_ignores_how_names_and_numbers_are_spelled():
    rows = random_rows(0, 1500, attributes="ABC")

    def mined(name, spell):
        spelled = [{name: spell(number % 7 * 500.5)} | row for number, row in enumerate(rows)]
        rules = actionmine.mine(as_frame(spelled), holdout=0.3, **WANTED_CHANGE, **LOOSE)
        return sorted(str(rule.counts | rule.holdout) for rule in rules)

    assert mined("a2", str) == mined("A2", "${:,.2f}".format) != []
    assert mined("*", str)
