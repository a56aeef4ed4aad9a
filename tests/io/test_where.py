import datetime
import json
import random

import polars as pl
import pytest

import actionmine

TEXT = 'city,kids,plan\nRome,1,a\n rome ,2.0,b\n"Washington, DC",2,a\nNA,1,b\n,3,a\n'


def saved(save, form):
    rows = pl.read_csv(TEXT.encode(), infer_schema=False)
    return {"csv": save(TEXT), "json": save(rows.write_ndjson(), "t.jsonl"), "frame": rows}[form]


@pytest.mark.parametrize("form", ["csv", "json", "frame"])
@pytest.mark.parametrize(
    ("where", "plans"),
    [
        ("CITY = ROME", "ab"),
        ("kids=2", "ba"),
        ({"kids": 1.0}, "ab"),
        ("city=Washington, DC", "a"),
        ("city=NA", "b"),
        ("city=", "ba"),
        ({"city": None}, "ba"),
        ({"city": float("nan")}, "ba"),
        (["kids=1", "kids=3"], "aba"),
        ({"kids": [1, 3], "city": "rome"}, "a"),
        (["city==rome", "plan=b"], "b"),
    ],
)
def test_rows_match_as_cells_do_and_the_rest_are_counted(read, save, form, where, plans, any_block_size):
    table = read(saved(save, form), only=["plan"], where=where)
    assert "".join(plan for (plan,) in table.rows) == plans
    assert table.skipped == {"rows outside --where": 5 - len(plans)}


@pytest.mark.parametrize("form", ["csv", "json"])
@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("city=Roma", "no row with the 'city' value 'Roma'. Did you mean 'rome'?"),
        (["plan=a", "plan=zzz"], "'zzz'. Choose from 'a', 'b'."),
        (["kids=3", "plan=b"], "no row meets all"),
        ("cty=Rome", "--where: there is no column 'cty'. Did you mean 'city'?"),
        *((typed, "expected COLUMN=VALUE") for typed in ("city", "=a", "kids>=2", "plan!=a", {"plan": []})),
    ],
)
def test_mistakes_are_refused(refusal, save, form, where, words, any_block_size):
    assert words in refusal(saved(save, form), where=where)


def test_rules_are_those_of_the_rows_that_match():
    chance = random.Random(0)
    frame = pl.DataFrame({name: chance.choices("ab", k=900) for name in ("shop", "x", "z", "y")})
    options = {"decision": "y", "flexible": "x,z", "certainty": 0.3, "paper": True}
    rules = actionmine.lers(frame, where={"shop": "A"}, **options)
    kept = frame.filter(pl.col("shop") == "a")
    assert len(rules) and rules.to_polars().equals(actionmine.lers(kept, **options).to_polars())
    assert f"Skipped rows outside --where: {900 - kept.height}." in rules.summary


def test_typed_values_match_a_frames_cells(read):
    days = [datetime.datetime(2024, 1, 2), datetime.datetime(2024, 1, 2, 9, 30)]
    frame = pl.DataFrame({"day": days, "gold": [True, False], "plan": ["a", "b"]})
    for where, plan in (({"day": days[0]}, "a"), ({"day": days[1]}, "b"), ({"gold": False}, "b")):
        assert read(frame, only=["plan"], where=where).rows == [(plan,)]


def test_tweets_are_chosen_by_their_usual_names():
    tweets = pl.DataFrame({"body": ["so good", "so bad", "très bon"], "user_lang": ["en", "en", "fr"]})
    assert actionmine.enrich(tweets, text_column="body", where="lang=fr")["text"].to_list() == ["très bon"]


def test_a_nested_field_is_named_with_dots(read, refusal, save, tmp_path, any_block_size):
    rows = [{"id": 1, "shop": None}] * 3 + [{"id": 2, "shop": {"Town": {"name": "Oslo"}, "n": 2**60}}]
    path = save("\n".join(map(json.dumps, rows)), "t.jsonl")
    pl.DataFrame(rows).write_parquet(tmp_path / "t.parquet")
    for data in (path, tmp_path / "t.parquet", pl.DataFrame(rows)):
        assert read(data, only=["shop.town.name", "Shop.n"]).rows == [("", "")] * 3 + [("Oslo", str(2**60))]
        assert read(data, only=["id"], where="shop.town.name=oslo").rows == [("2",)]
        assert "No row has a value for the field 'shop.twon'" in refusal(data, only=["shop.twon"])
        assert "there is no column 'id.x'" in refusal(data, only=["id.x"])


@pytest.mark.parametrize("spell", [json.dumps, str])
def test_a_text_column_of_objects_is_refused(read, refusal, spell):
    objects = pl.DataFrame({"tweet": [spell({"id": 1, "text": "hi"})] * 2 + ["{not: this}"]})
    assert "holds JSON objects" in refusal(objects, purpose={"text_column": "tweet"})
    assert len(read(objects[1:], purpose={"text_column": "tweet"}).rows) == 2
