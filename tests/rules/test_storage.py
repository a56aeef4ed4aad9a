import base64
import contextlib
import json
import random
from functools import reduce
from operator import getitem
from pathlib import Path

import polars as pl
import pytest

import actionmine
from actionmine import UserError
from actionmine.advice.storage import ENVELOPE
from actionmine.report.rules import rules_report
from tests.rules.conftest import RAW
from tests.rules.naive_effects import planted_rows
from tests.synthetic_tables import WANTED_CHANGE, as_frame, records_of

pytestmark = pytest.mark.filterwarnings("ignore:Values that the mined|The input lacks|Every |The tweets")

FIXTURES = Path(__file__).parent / "fixtures"


def objects_for(name):
    return FIXTURES / f"{name}.objects.csv"


@pytest.mark.parametrize(
    ("name", "version"), [("table", 1), ("tweets", 1), ("table", 2), ("tweets", 2), ("plan", 2)]
)
def test_released_files_always_open_whole(run, name, version, tmp_path):
    """Never write these fixtures anew: they stand for files that users hold."""
    path = FIXTURES / f"{name}-v{version}.rules"
    expected = json.loads(path.with_suffix(".expected.json").read_text())
    rules = actionmine.load_rules(path)
    for key, records in (
        ("rules", records_of(rules)),
        ("advice", run("recommend", objects_for(name), "--rules", path).records),
    ):
        assert [
            {field: new[field] for field in old} for old, new in zip(expected[key], records, strict=True)
        ] == expected[key]
    rules.save(tmp_path / "again")
    assert records_of(actionmine.load_rules(tmp_path / "again")) == records_of(rules)


def test_version_1_files_say_that_their_gains_are_raw(run):
    assert "are raw" in run("recommend", objects_for("table"), "--rules", FIXTURES / "table-v1.rules").err


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"holdout": 0.3, "algorithm": "arogs"},
        {"forest": 3},
        {"min_support": 1400},
        {"top": 1},
        RAW | {"holdout": 0.3, "significance": None, "algorithm": "arogs"},
    ],
)
@pytest.mark.parametrize("is_priced", [False, True])
def test_rules_come_back_as_they_were(mine_customers, inputs, tmp_path, options, is_priced):
    prices = {"costs": inputs / "costs.csv", "meta_actions": inputs / "meta_actions.csv", "benefit": 900}
    rules = mine_customers(**options, **(prices if is_priced else {}))
    rules.save(tmp_path / "first")
    loaded = actionmine.load_rules(tmp_path / "first")
    assert records_of(loaded) == records_of(rules)
    assert loaded.settings == rules.settings
    assert loaded.recommend(inputs / "customers.csv").equals(rules.recommend(inputs / "customers.csv"))
    loaded.save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """A plan's file with every part of a forecast, and objects for it."""
    rows = as_frame(planted_rows(0, 3000)).with_columns(
        G=pl.format(
            "g{}",
            pl.int_range(pl.len()) % 20 + 20 * (pl.col("D") == "d1") * (pl.int_range(pl.len()) % 3 == 0),
        )
    )
    costs = pl.DataFrame({"attribute": ["*"], "from": "*", "to": "*", "cost": 1})
    path = tmp_path_factory.mktemp("planted") / "plan.rules"
    plan = actionmine.plan(rows, **WANTED_CHANGE, stable="C,G", costs=costs, benefit="N", save=path)
    forecast = json.loads(path.read_text())["rules"]["forecast"]
    assert all(forecast.values())
    assert len(plan.forecast.possible.never)
    return plan, path, as_frame(planted_rows(1, 12, strays=0.1))


def test_a_plan_comes_back_as_it_was(planted):
    plan, path, objects = planted
    loaded = actionmine.load_rules(path)
    assert loaded.is_plan
    assert (records_of(loaded), loaded.settings) == (records_of(plan), plan.settings)
    assert loaded.recommend(objects).equals(plan.recommend(objects))


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (["forecast"], None, "measures"),
        (["forecast", "intercept"], 1e300, "intercept"),
        (["forecast", "products", 0, 1], -1e300, "products"),
        (["forecast", "products", 0, 0], [], "products"),
        (["forecast", "products", 0, 0, 0], [99, 1, 0, 0, 0.5], "factors"),
        (["forecast", "products", 0, 0, 0], [0, -1, 0, 1, 0.5], "factors"),
        (["forecast", "products", 0, 0, 0], [0, 2**40, 0, 0, 0.5], "factors"),
        (["forecast", "products", 0, 0, 0], [0, 1, 0, 0, 7], "products"),
        (["forecast", "tables", 0, 0], 0, "tables"),
        (["forecast", "typical", 0], [-1, "3"], "typical"),
        (["forecast", "typical", 0, 1], "nan", "typical"),
        (["forecast", "never", "shape"], [1, -1], "pairs|array|shape"),
        (["forecast", "gaps"], [99], "gaps"),
        (["prices", "worth"], 0, "benefits"),
        (["source"], [1, 2], "classes"),
    ],
)
def test_a_forecast_that_makes_no_sense_is_refused(planted, tmp_path, place, value, message):
    body = json.loads(planted[1].read_text())["rules"]
    reduce(getitem, place[:-1], body)[place[-1]] = value
    (path := tmp_path / "altered").write_bytes(ENVELOPE.seal(body))
    with pytest.raises(UserError, match=message):
        actionmine.load_rules(path)


def test_the_same_bytes_from_python_every_runner_and_any_order(
    mine_customers, arogs_customers, inputs, tmp_path
):
    steps = inputs / "meta_actions.csv"
    for runner in ("inline", "local"):
        assert arogs_customers(
            "--meta-actions", steps, "--top", 1, "--save", tmp_path / runner, "-r", runner
        ).records
    backwards = pl.read_csv(inputs / "customers.csv").reverse()
    mine_customers(backwards, meta_actions=steps, top=1, save=tmp_path / "python")
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 1


@pytest.mark.parametrize("format", ["jsonl", "csv", "text"])
def test_plain_output_points_to_save(run, arogs_customers, inputs, tmp_path, format):
    (path := tmp_path / "rules.out").write_bytes(arogs_customers("--format", format).out)
    done = run("recommend", inputs / "customers.csv", "--rules", path)
    assert (done.status, done.out) == (2, b"")
    assert "--save" in done.err


def test_other_files_get_their_own_messages(tmp_path):
    whole, path = (FIXTURES / "table-v1.rules").read_bytes(), tmp_path / "rules"
    with pytest.raises(UserError, match="Check its path"):
        actionmine.load_rules(path)
    for contents, message in [
        (whole[:-40], "not a whole one"),
        (b"[" * 100_000, "no rules file"),
        (whole.replace(b'"version":1', b'"version":99'), "Upgrade"),
        (whole.replace(b"yearly", b"weekly"), "checksum"),
    ]:
        path.write_bytes(contents)
        with pytest.raises(UserError, match=message):
            actionmine.load_rules(path)


def test_saving_never_destroys_an_input(mine_customers, inputs, tmp_path):
    for name, option in (("customers.csv", "data"), ("costs.csv", "costs")):
        (path := tmp_path / name).write_bytes((inputs / name).read_bytes())
        with pytest.raises(UserError, match="is an input"):
            mine_customers(**{option: path}, save=path)
        assert path.read_bytes() == (inputs / name).read_bytes()


def places_in(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(inner, dict | list):
            yield from places_in(inner)


def mutate(body, rng):
    parent, key = rng.choice(list(places_in(body)))
    old = parent[key]
    if key == "data" and old:
        data = bytearray(base64.b64decode(old))
        data[rng.randrange(len(data))] = rng.choice([0, 1, 7, 127, 128, 255])
        parent[key] = base64.b64encode(data).decode()
    elif rng.random() < 0.15:
        del parent[key]
    elif isinstance(old, str):
        parent[key] = rng.choice(
            ["", "nan", "text", "words", "intervals", "<f8", "|b1", "row", "^.*$", "*", "fee"]
        )
    else:
        parent[key] = rng.choice([None, -1, 0, 1, 2, 9, 2**31, 2**70, 1e308, "x", [], [[]], {}, True])


@pytest.mark.parametrize(("name", "rounds"), [("table", 500), ("tweets", 150)])
def test_fuzzed_files_give_results_or_messages(name, rounds, tmp_path):
    rng, text = random.Random(0), (FIXTURES / f"{name}-v1.rules").read_text()
    objects, loaded = pl.read_csv(objects_for(name)), 0
    for _ in range(rounds):
        mutate(body := json.loads(text)["rules"], rng)
        (path := tmp_path / "fuzzed").write_bytes(ENVELOPE.seal(body))  # with a true checksum
        with contextlib.suppress(UserError):
            rules = actionmine.load_rules(path)
            loaded += 1
            assert len(list(rules)) == rules.to_polars().height
            assert "<table" in rules._repr_html_()
            rules.save(path)
            rules.recommend(objects)
            if loaded % 40 == 0:
                rules_report(rules)
    assert 0 < loaded < rounds


def test_fuzzed_forecasts_give_chances_or_messages(planted, tmp_path):
    (_, saved, objects), rng, advised = planted, random.Random(0), 0
    for number in range(250):
        body = json.loads(saved.read_text())["rules"]
        mutate(body["forecast"] if number % 2 else body, rng)
        (path := tmp_path / "fuzzed").write_bytes(ENVELOPE.seal(body))
        with contextlib.suppress(UserError):
            advice = actionmine.recommend(objects, path, until=0.8 if number % 3 == 0 else None)
            assert (advice["chance"] + advice["effect"].fill_null(0)).is_between(0, 1).all()
            advised += 1
    assert 0 < advised < 250
