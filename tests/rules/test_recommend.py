import json

import pandas as pd
import polars as pl
import pytest

import actionmine
from actionmine import UserError
from actionmine.advice import matching
from actionmine.pipelines import recommend as recommendation
from tests.rules import naive_advice
from tests.rules.conftest import RAW
from tests.synthetic_tables import WANTED_CHANGE, as_frame, random_rows, write_csv

pytestmark = pytest.mark.filterwarnings("ignore:Values that the mined data never had")

LOOSE = {
    "stable": "C",
    "paper": True,
    "min_support": 2,
    "certainty": 0.4,
    "min_confidence": 0,
    "max_length": 3,
}


@pytest.fixture(scope="module")
def saved(mine_raw, inputs, tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "churn.rules"
    mine_raw(meta_actions=inputs / "meta_actions.csv", benefit=400, save=path)
    return path


@pytest.mark.parametrize("algorithm", ["sargs", "arogs", "apriori"])
@pytest.mark.parametrize(
    ("seed", "sort", "is_priced"),
    [(0, "uplift", False), (1, "gain", False), (2, "profit", True), (3, "cost", True), (6, "support", True)],
)
def test_advice_equals_the_naive_one(run, tmp_path, monkeypatch, algorithm, seed, sort, is_priced):
    monkeypatch.setattr(matching, "_PAIRS", 50)
    monkeypatch.setattr(recommendation, "_BATCH", 45)
    prices = naive_advice.random_prices(seed) if is_priced else None
    options = WANTED_CHANGE | LOOSE | (naive_advice.as_frames(prices) if prices else {})
    rules = actionmine.mine(
        as_frame(random_rows(seed, 90)), **options, algorithm=algorithm, save=tmp_path / "r"
    )
    objects, listed = random_rows(seed + 100, 80, values=4), list(rules)
    expected = {
        number: naive_advice.advice(listed, row, 3, sort, prices)
        for number, row in enumerate(objects, 1)
        if row["D"] != "d1"
    }
    records = run(
        "recommend", write_csv(tmp_path / "o.csv", objects), "--rules", tmp_path / "r", "--sort", sort
    ).records
    assert any(expected.values())
    assert {
        record["row"]: [
            (action["rule"], [tuple(change.values()) for change in action["changes"]], action.get("cost"))
            for action in record["actions"]
        ]
        for record in records
    } == expected
    frame = rules.recommend(as_frame(objects), sort=sort)
    assert frame.select("row", "rule").rows() == [
        (number, action[0]) for number, actions in expected.items() for action in actions or [[None]]
    ]


def test_a_value_the_object_has_is_no_change_and_costs_nothing(inputs):
    costs = pl.DataFrame({"attribute": ["A", "B"], "from": "*", "to": "*", "cost": [1, 10]})
    paper = {"decision": "D", "source": "d1", "target": "d2", "stable": "C", "paper": True, "min_support": 1}
    rules = actionmine.mine(inputs / "paper.csv", **paper, algorithm="arogs", costs=costs)
    objects = pl.DataFrame({"A": ["a3", "a3", "new"], "B": ["b2", None, "b2"], "C": ["c9", "c9", "c2"]})
    assert rules.recommend(objects).select("advice", "cost", "new A", "new B").rows() == [
        ("A: a3 → a2", 1, "a2", None),
        ("A: a3 → a2; B: any → b2", 11, "a2", "b2"),
        ("none", None, None, None),
    ]


def test_raw_gains_are_called_raw_and_have_no_effects(run, saved, inputs):
    done = run("recommend", inputs / "customers.csv", "--rules", saved)
    assert "gains of these rules are raw" in done.err
    assert not {"chance", "effect"} & {*done.records[0], *done.records[0]["actions"][0]}
    assert actionmine.recommend(inputs / "customers.csv", saved, advise="all")["row"].n_unique() == 1500
    for option in ({"until": 0.9}, {"min_effect": 0.1}, {"sort": "effect"}):
        with pytest.raises(UserError, match="without --paper"):
            actionmine.recommend(inputs / "customers.csv", saved, **option)


def test_objects_need_no_decision_and_may_have_other_columns(run, saved, tmp_path):
    (path := tmp_path / "new.csv").write_text(
        "Name,MONTHS,Contract,support,payment,fee,extra\n"
        "=ann,3, Monthly ,basic,invoice,20,x\n007,3,yearly,premium,bitcoin,?,y\n"
    )
    ann, bond = run("recommend", path, "--rules", saved, "--id-column", "name").records
    assert (ann["Name"], ann["advice"]) == ("=ann", "contract: monthly → yearly")
    assert [action["steps"] for action in ann["actions"]] == [
        ["renewal call"],
        ["direct debit form", "support trial"],
    ]
    assert bond == {"row": 2, "Name": "007", "advice": "none", "actions": []}
    assert (
        b"\n2,007,,none,"
        in run("recommend", path, "--rules", saved, "--id-column", "name", "--format", "csv").out
    )
    assert b" none\n" in run("recommend", path, "--rules", saved, "--format", "text").out


def test_a_column_that_rules_name_is_required(saved):
    with pytest.raises(UserError, match=r"no column 'contract'.*'contrakt'"):
        actionmine.recommend(pl.DataFrame({name: ["1"] for name in ("months", "contrakt", "fee")}), saved)


def test_a_sort_needs_its_measure(mine_customers, inputs):
    with pytest.raises(UserError, match="--benefit"):
        mine_customers().recommend(inputs / "customers.csv", sort="profit")


def test_nothing_to_do(run, saved, mine_raw, mine_customers, inputs, tmp_path):
    customers = pl.read_csv(inputs / "customers.csv").head(4)
    for mine in (mine_raw, mine_customers):
        assert set(mine()[:0].recommend(customers.drop("churn"))["advice"]) == {"none"}
    customers.with_columns(churn=pl.lit("No")).write_csv(path := tmp_path / "loyal.csv")
    assert actionmine.recommend(path, saved).is_empty()
    done = run("recommend", path, "--rules", saved, "--report", tmp_path / "r.html")
    assert done.records == []
    assert "4 are 'no' already" in done.err


def test_numbers_are_cut_as_mined_in_either_decimal_mark(mine_raw, inputs, tmp_path):
    rules, customers = mine_raw(), pl.read_csv(inputs / "customers.csv")
    expected = rules.recommend(customers, top=9)
    assert expected["new fee"].count()
    customers.write_csv(commas := tmp_path / "commas.csv", separator=";", decimal_comma=True)
    assert rules.recommend(commas, top=9).equals(expected)
    assert mine_raw(commas).recommend(customers, top=9).equals(expected)
    commas.write_text("months;contract;support;payment;fee\n3;yearly;basic;card;70,125\n")
    with pytest.raises(UserError, match="--decimal"):
        rules.recommend(commas)
    assert rules.recommend(commas, decimal=",")["advice"][0].startswith("fee: (60.29, 75.32] →")


def test_pandas_columns_of_every_type(mine_raw, inputs):
    frame = pd.read_csv(inputs / "customers.csv", index_col="customer", dtype={"contract": "category"})
    frame["fee"] = pd.cut(frame["fee"], [0, 30, 60, 100])
    advice = mine_raw(frame).recommend(frame, id_column="customer", top=9)
    assert list(advice["customer"].unique(maintain_order=True)) == list(frame.index[frame["churn"] == "yes"])
    assert "(0, 30]" in advice["new fee"]


def test_tweets_are_enriched_as_mined(inputs):
    rules = actionmine.mine(inputs / "tweets.jsonl", **RAW | {"certainty": 0.7}, levels=3)
    texts = ["They cancelled my flight, awful", "Thanks, great crew!", None]
    advice = rules.recommend(pl.DataFrame({"tweet_id": [5, 6, 7], "Text": texts}), top=1)
    assert advice.select("row", "advice").rows() == [(1, "keyword: cancelled → upgraded"), (3, "none")]
    assert rules.recommend(inputs / "tweets.jsonl")["id"].null_count() == 0


def test_labelled_tweets_need_no_label():
    tweets = pl.DataFrame({"body": [f"{word} {n}" for word in ("late", "early") for n in range(40)]})
    labelled = tweets.with_columns(mood=pl.Series(["negative"] * 40 + ["positive"] * 40))
    rules = actionmine.mine(labelled, text_column="body", label_column="mood", flexible="keyword", **RAW)
    assert rules.recommend(labelled)["advice"].to_list() == ["keyword: late → early"] * 40
    assert rules.recommend(tweets)["advice"].to_list() == ["keyword: late → early"] * 40 + ["none"] * 40


def test_the_same_bytes_on_every_runner_and_split(run, saved, inputs, tmp_path):
    header, *lines = (inputs / "customers.csv").read_text().splitlines(keepends=True)
    for name, part in (("a", lines[:700]), ("b", lines[700:])):
        (tmp_path / f"{name}.csv").write_text(header + "".join(part))
    flags = ["--rules", saved, "--id-column", "customer"]
    inline = run("recommend", inputs / "customers.csv", *flags)
    assert run("recommend", tmp_path, *flags, "-r", "local").out == inline.out
    assert all(r["customer"] == f"C{r['row']:04d}" for r in map(json.loads, inline.out.splitlines()))
    assert len(inline.records) == 399


def test_a_choice_of_rules_is_a_rule_set(saved, inputs):
    rules = actionmine.load_rules(saved)
    for cheap in (rules[rules.to_pandas().cost < 60], rules[rules.to_polars()["cost"].fill_null(99) < 60]):
        assert set(cheap.recommend(inputs / "customers.csv")["cost"]) == {35, 40, None}
    assert list(rules[[-1, 0]]) == [rules[-1], rules[0]]
    assert len(rules[[]]) == 0
