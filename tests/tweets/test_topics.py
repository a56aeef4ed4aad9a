import numpy as np
import polars as pl
import pytest

import actionmine
from actionmine.flow import Engine
from actionmine.pipelines.calls import open_input
from actionmine.pipelines.enrich import EnrichOptions, enrich_tweets
from actionmine.sentiment.ngrams import labelled
from actionmine.tweets import labelling
from actionmine.tweets.topics import sample
from tests.planted_texts import BANK, HOTEL, SHOP, planted

LABELLED = {"text_column": "text", "label_column": "label"}


def texts(topics, count, **options):
    return planted(topics, count, **options).drop("raised")


def topics_of(rules):
    return [rule.changes[0].source for rule in rules]


@pytest.fixture(scope="module")
def hotel_rules():
    return actionmine.mine(texts(HOTEL, 1500), **LABELLED)


@pytest.mark.parametrize(
    ("topics", "most"),
    [(HOTEL, 3), (SHOP, 1), (BANK, 3), (BANK | SHOP, 1)],
    ids=["hotel", "shop", "bank", "mixed"],
)
def test_planted_topics_are_found_apart_and_raised_only_by_complaints(topics, most):
    table = planted(topics, 1500, most=most)
    found = actionmine.enrich(table.drop("raised"), **LABELLED)["topics"]
    for name, (words, _, _) in topics.items():
        truth = table["raised"].list.contains(name)
        raised = found.list.eval(pl.element().is_in(words)).list.any()
        assert 2 * (truth & raised).sum() / (truth.sum() + raised.sum()) > 0.65, name


def test_the_rules_are_one_for_each_trouble_with_its_synonyms(hotel_rules):
    assert len(hotel_rules) == len(HOTEL)
    for words, _, _ in HOTEL.values():
        [rule] = [rule for rule in hotel_rules if rule.changes[0].source in words]
        assert rule.changes == (("topics", rule.words[0], None),)
        assert set(words) <= set(rule.words)
        assert not {"awful", "lovely", "great", "thanks"} & set(rule.words)
        assert not rule.circular


def test_labels_have_no_part_in_topics():
    table = texts(HOTEL, 400)
    shuffled = table.with_columns(pl.col("label").shuffle(0))
    own, other = (actionmine.enrich(t, **LABELLED)["topics"].to_list() for t in (table, shuffled))
    assert own == other == actionmine.enrich(table, text_column="text")["topics"].to_list()
    assert not len(actionmine.mine(shuffled, **LABELLED))


def test_a_clause_decides_what_it_raises():
    given = {"food": ["steak"], "service": "waiter, front desk", "咖啡": []}
    raises = {
        "The food was great but the service was slow.": ["service"],
        "The steaks were lovely, the waiters were rude": ["service"],
        "Awful steak and a useless front desk": ["food", "service"],
        "Awful desk at the front": [],
        "Thanks for the wonderful service!": [],
        "这个咖啡太差了": ["咖啡"],
        "": [],
    }
    table = actionmine.enrich(pl.DataFrame({"text": list(raises)}), text_column="text", topics=given)
    assert dict(table.select("text", pl.col("topics")).rows()) == raises


def test_topics_do_not_depend_on_order_tasks_or_batches(monkeypatch):
    for module in (sample, labelling):
        monkeypatch.setattr(module, "MOST_TOKENS", 3000)
    table = texts(HOTEL | SHOP, 700)
    table = pl.concat([table, table.head(100)])

    def enriched(rows, tasks):
        options = EnrichOptions.from_keywords({**LABELLED, "keep_duplicates": True})
        with Engine(tasks) as engine:
            result = enrich_tweets(engine, open_input(rows, options, engine), options)
            return pl.concat(result.records()).sort("text").write_ndjson()

    expected = enriched(table, 1)
    assert '"topics":["' in expected
    monkeypatch.setattr(labelled, "_BATCH_BYTES", 4000)
    assert enriched(table.reverse(), 3) == expected


def test_a_group_gets_its_own_rule_where_a_trouble_hurts_more():
    table = planted(BANK, 3000, most=1).with_columns(plan=pl.Series(["gold", "basic"] * 1500))
    shrugs = (pl.col("plan") == "gold") & pl.col("raised").list.contains("card")
    table = table.with_columns(label=pl.when(shrugs).then(pl.lit("positive")).otherwise("label")).drop(
        "raised"
    )
    rules = actionmine.mine(table, **LABELLED, stable="plan")
    assert [(rule.stable, rule.changes[0].source) for rule in rules if rule.stable] == [
        ({"plan": "basic"}, "card")
    ]


def test_saved_rules_read_new_texts_as_the_mined_ones_were(hotel_rules, run, tmp_path):
    hotel_rules.save(tmp_path / "rules")
    loaded = actionmine.load_rules(tmp_path / "rules")
    assert list(loaded) == list(hotel_rules)
    new = ["The mattresses were lumpy and awful", "b'Our garage cost a fortune, terrible'", "A lovely bed"]
    pl.DataFrame({"text": new}).write_csv(tmp_path / "new.csv")
    advice = run("recommend", tmp_path / "new.csv", "--rules", tmp_path / "rules").records
    names = {word: rule.changes[0].source for rule in hotel_rules for word in rule.words}
    assert [row["advice"] for row in advice if row["actions"]] == [
        f"fix {names[w]}" for w in ("bed", "garage")
    ]


def test_a_topics_rule_in_each_format(run, tmp_path):
    texts(SHOP, 600, most=1).write_csv(path := tmp_path / "shop.csv")
    (tmp_path / "topics").write_text("Money back: refund, paid\n")
    line = [
        "arogs",
        path,
        "--text-column",
        "text",
        "--label-column",
        "label",
        "--topics",
        tmp_path / "topics",
    ]
    [record] = run(*line).records
    assert record["changes"] == [{"attribute": "topics", "from": "Money back", "to": None}]
    assert record["words"] == ["refund", "paid"]
    row = pl.read_csv(run(*line, "--format", "csv").out).row(0, named=True)
    assert (row["changes"], row["words"]) == ("fix Money back", "refund; paid")
    assert b"fix Money back  [refund, paid]" in run(*line, "--format", "text").out
    assert "Money back" in pl.read_csv(run("enrich", *line[1:], "--format", "csv").out)["topics"]


def test_saved_topics_give_the_same_rules_again(hotel_rules, tmp_path):
    actionmine.enrich(texts(HOTEL, 1500), **LABELLED, save_topics=tmp_path / "topics.txt")
    assert list(actionmine.mine(texts(HOTEL, 1500), **LABELLED, topics=tmp_path / "topics.txt")) == list(
        hotel_rules
    )


def test_a_topic_is_priced_by_its_name_or_a_word():
    def costs(*rows):
        table = pl.DataFrame(rows, ["attribute", "from", "to", "cost"], orient="row")
        rules = actionmine.mine(texts(SHOP, 600, most=1), **LABELLED, costs=table, topics=given)
        return dict(zip(topics_of(rules), (rule.cost for rule in rules), strict=True))

    given = {name: words for name, (words, _, _) in SHOP.items()}
    listed = [("topics", "package", None, "5"), ("Topics", "App", "*", "never"), ("topics", "*", None, "1")]
    assert costs(*listed) == {"parcel": 5, "refund": 1, "size": 1}
    with pytest.raises(actionmine.UserError, match=r"no topic 'parsel'.*parcel"):
        costs(("topics", "parsel", None, "5"))
    with pytest.raises(actionmine.UserError, match="only ever removed"):
        costs(("topics", "parcel", "app", "5"))


def test_texts_without_topics_give_no_rules_and_the_reason(run, tmp_path):
    rows = [f"el paquete número {n} llegó tarde y nadie responde" for n in range(30)]
    pl.DataFrame({"text": rows, "y": ["negative", "positive"] * 15}).write_csv(tmp_path / "es.csv")
    done = run("arogs", tmp_path / "es.csv", "--text-column", "text", "--label-column", "y")
    assert done.records == []
    assert "30 of 30 texts seem not to be English" in done.err
    assert "Found no topic" in done.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"paper": True, "flexible": "topics"}, "not topics"),
        ({"paper": True, "topics": {"bed": []}}, "not topics"),
        ({"flexible": "verb", "topics": {"bed": []}}, "Add topics to --flexible"),
        ({"stable": "topics"}, "only be flexible"),
    ],
)
def test_options_that_contradict_topics(options, message):
    with pytest.raises(actionmine.UserError, match=message):
        actionmine.mine(texts(HOTEL, 20), **LABELLED, **options)


def test_the_test_against_chance_is_told_of_every_term_that_keywords_were_chosen_from():
    table = pl.DataFrame(
        {"text": [f"the w{n} v{n % 7}" for n in range(40)], "label": ["negative", "positive"] * 20}
    )
    [keyword] = actionmine.mine(table, **LABELLED, flexible="keyword", keywords=3).layout.attributes
    assert (len(keyword), keyword.chosen_from) == (3, 47)


def best_f1(table, names, truth):
    raised = np.array([table["topics"].list.contains(name) for name in names])
    return 2 * (raised & truth).sum(axis=1) / (raised.sum(axis=1) + truth.sum())


def test_the_airline_topics_match_the_reasons_that_people_gave(public_data):
    from scipy.optimize import linear_sum_assignment

    path, options = (
        public_data / "tweets/airline.csv",
        {"text_column": "text", "label_column": "airline_sentiment"},
    )
    first = list(dict.fromkeys(topics_of(actionmine.mine(path, **options))))[:10]
    table = actionmine.enrich(path, **options, stable="negativereason").filter(sentiment="negative")
    reasons = ["Customer Service Issue", "Late Flight", "Cancelled Flight", "Lost Luggage"]
    scores = np.array([best_f1(table, first, (table["negativereason"] == r).to_numpy()) for r in reasons])
    assert scores[linear_sum_assignment(-scores)].mean() >= 0.6
    for labels in (options, {"text_column": "text"}):
        united = topics_of(actionmine.mine(path, **labels, where="airline=United"))
        assert {"customer service", "delay", "bag"} <= set(list(dict.fromkeys(united))[:5])


def test_food_and_service_match_peoples_verdicts(public_data):
    path = public_data / "labelled/restaurants.csv"
    assert {"food", "service"} <= set(topics_of(actionmine.mine(path, **LABELLED))[:5])
    table = actionmine.enrich(path, **LABELLED, stable="food,service")
    for name in ("food", "service"):
        assert best_f1(table, [name], (table[name] == "negative").fill_null(False).to_numpy()) >= 0.65
