import math
import random

import pandas as pd
import pytest

import actionmine
from actionmine import UserError
from tests.rules import naive_advice
from tests.synthetic_tables import WANTED_CHANGE, as_frame, mine_in_shares, random_rows

LOOSE = {
    "stable": "C",
    "paper": True,
    "min_support": 2,
    "certainty": 0.5,
    "min_confidence": 0,
    "max_length": 3,
}
COSTS, STEPS = "attribute,from,to,cost\n", "step,cost,attribute,from,to\n"


@pytest.mark.parametrize("algorithm", ["sargs", "arogs", "apriori"])
@pytest.mark.parametrize("seed", range(7))
def test_prices_equal_the_naive_ones(seed, algorithm):
    table, prices = as_frame(random_rows(seed, 90)), naive_advice.random_prices(seed)
    options = WANTED_CHANGE | LOOSE | {"algorithm": algorithm}
    plain = actionmine.mine(table, **options)
    priced = {rule.text: rule for rule in actionmine.mine(table, **options, **naive_advice.as_frames(prices))}
    costs = {rule.text: naive_advice.cost_of(prices, rule.changes) for rule in plain}
    assert priced
    assert {text: rule.cost for text, rule in priced.items()} == {
        t: c for t, c in costs.items() if c != math.inf
    }
    for rule in priced.values():
        if rule.cost is None:
            assert (rule.steps, rule.profit) == (None, None)
            continue
        assert rule.profit_per_object == pytest.approx(40 * rule.gain - rule.cost, abs=1e-8)
        assert rule.profit == pytest.approx(rule.profit_per_object * rule.counts["from_matches"], abs=1e-6)
        if prices["meta_actions"]:
            sets = naive_advice.step_sets(prices, rule.changes)
            assert (sets[tuple(rule.steps)], len(rule.steps)) == min((c, len(s)) for s, c in sets.items())


@pytest.mark.parametrize(
    "more", [{"sort": "profit", "top": 9}, {"sort": "cost", "max_cost": 9}, {"forest": 2}]
)
def test_prices_do_not_depend_on_how_the_search_is_shared(more):
    table, prices = as_frame(random_rows(3, 200)), naive_advice.as_frames(naive_advice.random_prices(3))
    one, many = (mine_in_shares(table, shares, **LOOSE, **prices, **more) for shares in (1, 3))
    assert one == many
    assert one[0].keys() >= {"cost", "profit", "steps"}


def test_the_cheapest_steps_are_not_the_greedy_ones(tmp_path):
    rows = [dict.fromkeys("ABC", value) | {"D": f"d{value}"} for value in "0011"]
    (path := tmp_path / "steps.csv").write_text(
        STEPS + "ab,2,A,0,1\nab,,B,0,1\nc,9,C,0,1\nac,5,A,*,1\nac,5,C,*,1\nb,1.5,B,0,1\n"
        "harm,0,C,0,1\nharm,,A,*,0\n"
    )
    options = {"flexible": "all", "paper": True, "algorithm": "apriori", "min_flexible": 3}
    [rule] = actionmine.mine(as_frame(rows), **WANTED_CHANGE, **options, meta_actions=path)
    assert (rule.steps, rule.cost) == (["ac", "b"], 6.5)


def test_raw_profit_and_its_order(arogs_raw, inputs):
    rules = arogs_raw("--costs", inputs / "costs.csv", "--benefit", 400, "--sort", "profit").records
    assert rules[0]["changes"] == [{"attribute": "contract", "from": "monthly", "to": "yearly"}]
    assert rules[0]["profit"] == pytest.approx(888 * (400 * rules[0]["gain"] - 90))
    assert [rule["cost"] for rule in rules] == [90, 50, 50, 40]
    cheap = arogs_raw("--costs", inputs / "costs.csv", "--max-cost", 50, "--sort", "cost").records
    assert [rule["cost"] for rule in cheap] == [40, 50, 50]


def test_profit_comes_from_effect_and_reach(arogs_customers, inputs):
    rules = arogs_customers("--costs", inputs / "costs.csv", "--benefit", 400, "--sort", "profit").records
    assert [(rule["changes"][0]["to"], rule["cost"]) for rule in rules[:2]] == [("yearly", 90), ("debit", 10)]
    assert [rule["profit"] for rule in rules] == sorted((rule["profit"] for rule in rules), reverse=True)
    for rule in rules:
        assert rule["profit_per_object"] == pytest.approx(400 * rule["effect"] - rule["cost"])
        assert rule["profit"] == pytest.approx(rule["reach"] * rule["profit_per_object"])


def test_a_column_of_benefits_weighs_whom_a_rule_converts(mine_customers, inputs):
    customers = pd.read_csv(inputs / "customers.csv")
    customers["worth"] = customers["region"].map({"north": 900, "south": 300, "west": 300})
    rule = mine_customers(customers, benefit="worth", costs=inputs / "costs.csv")[0]
    mean = customers[customers["contract"] == "monthly"]["worth"].mean()
    assert rule.profit_per_object == pytest.approx(mean * rule.effect - 90, rel=0.05)


def test_max_cost_is_inclusive_of_decimal_sums(mine_raw):
    costs = pd.DataFrame(
        {"attribute": ["payment", "support", "*"], "from": "*", "to": "*", "cost": [0.1, 0.2, 1]}
    )
    assert {rule.cost for rule in mine_raw(costs=costs, max_cost=0.3)} == {0.2, 0.3}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (COSTS + "contract,monthly,yearly,1234.5\nfee,*,*,never\n", "utf-8-sig"),
        ("Attribute;From;To;Cost\r\n Contract ;MONTHLY;yearly;1.234,50 €\r\n\r\nfee;*;*;Never\r\n", "cp1252"),
        (
            "cost\tnote\tto\tfrom\tattribute\n$1,234.50\tx\tyearly\t*\tcontract\nnever\t\t*\t*\tfee\n",
            "utf-16",
        ),
        (COSTS + 'contract,*,*,"1234,5"\nfee,*,*,never\ncustomer,*,*,5\nregion,*,*,never\n', "utf-8"),
    ],
)
def test_cost_files_as_people_save_them(mine_customers, tmp_path, text, encoding):
    (path := tmp_path / "costs.csv").write_bytes(text.encode(encoding))
    rules = mine_customers(costs=path)
    assert [rule.cost for rule in rules] == [1234.5, 0, 0, 0]
    assert "does not list some changes of payment, support" in rules.summary[-1]


def test_intervals_are_named_as_they_print(mine_raw, tmp_path):
    (path := tmp_path / "costs.csv").write_text(COSTS + 'fee,"(60,inf]",lowest,7\n')
    rules = mine_raw(costs=path, cuts="fee=30,60")
    assert {rule.cost for rule in rules if ("fee", "(60, inf]", "(-inf, 30]") in rule.changes} == {7}


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("costs", COSTS + "fee,*,*,1\ncontrakt,*,*,1", "row 2 below the header.*Did you mean 'contract'"),
        ("costs", COSTS + "contract,*,yerly,1", "Did you mean 'yearly'"),
        ("costs", COSTS + "contract,*,yearly,lots", "'lots' is no amount"),
        ("costs", COSTS + "contract,*,yearly,5%", "'5%' is no amount"),
        ("costs", COSTS + "contract,*,yearly,inf", "'inf' is no amount"),
        ("costs", COSTS + "contract,*,yearly,", "amount is empty"),
        ("costs", COSTS + "contract,,yearly,1", "'from' is empty"),
        ("costs", COSTS + 'contract,*,yearly,"1,234"', "decimal mark or a thousands"),
        ("costs", COSTS + "contract,*,*,1\nContract,*,*,2", "another cost"),
        ("costs", COSTS + "churn,yes,no,1", "--benefit"),
        ("costs", COSTS + "*,monthly,*,1", "must be \\* too"),
        ("costs", "attribute,from,to,price\nfee,*,*,1", "no column 'cost'"),
        ("costs", COSTS, "no rows"),
        ("utilities", "attribute,value,utility\nfee,*,1", "name one value"),
        ("meta_actions", STEPS + "call,,contract,*,yearly", "'call' has no cost"),
        ("meta_actions", STEPS + "call,-1,contract,*,yearly", "less than 0"),
        ("meta_actions", STEPS + "call,never,contract,*,yearly", "no amount"),
        ("meta_actions", STEPS + "call,1,contract,monthly,*", "leads to"),
        (
            "meta_actions",
            STEPS + "call,1,contract,*,yearly\nCall,2,payment,*,card",
            "another cost for 'call'",
        ),
    ],
)
def test_mistakes_are_named(mine_customers, tmp_path, option, text, message):
    (path := tmp_path / "prices.csv").write_text(text + "\n")
    with pytest.raises(UserError, match=message):
        mine_customers(**{option: path})


@pytest.mark.parametrize(
    ("flags", "needed"),
    [(["--sort", "profit"], "--benefit"), (["--sort", "cost"], "--costs"), (["--max-cost", 5], "--costs")],
)
def test_an_option_names_what_it_needs(arogs_customers, flags, needed):
    done = arogs_customers(*flags)
    assert (done.status, done.out) == (2, b"")
    assert needed in done.err


def test_no_rules_blames_the_costs(arogs_customers, inputs, tmp_path):
    assert (
        "--max-cost removed"
        in arogs_customers("--meta-actions", inputs / "meta_actions.csv", "--max-cost", 1).err
    )
    (path := tmp_path / "costs.csv").write_text(COSTS + "*,*,*,never\n")
    assert "--costs" in arogs_customers("--costs", path).err


@pytest.mark.parametrize("option", ["costs", "meta_actions"])
def test_fuzzed_files_give_results_or_messages(inputs, tmp_path, option):
    rng, outcomes = random.Random(0), set()
    table = pd.read_csv(
        inputs / "customers.csv", nrows=30, usecols=["contract", "support", "payment", "fee", "churn"]
    )
    pieces = [
        "*",
        "",
        "never",
        "-3",
        "1e400",
        "1e14",
        "1,5",
        "1.000",
        '"',
        ",",
        "\n",
        "\0",
        "NaN",
        "é",
        "lowest",
    ]
    for _ in range(80):
        rows = [line.split(",") for line in (inputs / f"{option}.csv").read_text().splitlines()]
        for _ in range(rng.randint(1, 2)):
            row = rng.choice(rows)
            row[rng.randrange(len(row))] = rng.choice([*pieces, *rng.choice(rows)])
        (path := tmp_path / "fuzzed.csv").write_text("\n".join(map(",".join, rows)))
        try:
            change = {"decision": "churn", "source": "yes", "target": "no", "flexible": "all"}
            list(actionmine.mine(table, **change, paper=True, benefit=9, **{option: path}))
            outcomes.add("result")
        except UserError:
            outcomes.add("message")
    assert outcomes == {"result", "message"}
