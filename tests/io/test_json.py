import gzip
import json
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from actionmine.base.errors import UserError
from actionmine.io import limits

OBJECTS = [
    {"city": "Köln", "fee": 12.5, "gold": True},
    {"fee": 7, "city": 'a "b"\n]', "gold": None},
    {"city": "Oslo", "gold": [1, {"a": 2.5}]},
]
ROWS = [("Köln", "12.5", "true"), ('a "b"\n]', "7", ""), ("Oslo", "", '[1,{"a":2.5}]')]


def lines(objects, **style):
    return "".join(json.dumps(item, ensure_ascii=False, **style) + "\n" for item in objects)


def tweet(number, text, **fields):
    return {"id_str": str(number), "text": text, "user": {"id": 9, "followers_count": 3}, **fields}


SAVED = {
    "lines": lines(OBJECTS),
    "BOM, CRLF and empty lines": "\ufeff" + lines(OBJECTS).replace("\n", "\r\n\r\n"),
    "no last newline": lines(OBJECTS)[:-1],
    "UTF-16": lines(OBJECTS).encode("utf-16"),
    "Windows-1252": lines(OBJECTS).encode("cp1252"),
    "gzip": gzip.compress(lines(OBJECTS).encode()),
    "array": json.dumps(OBJECTS),
    "indented array": "\ufeff" + json.dumps(OBJECTS, indent=2, ensure_ascii=False),
    "arrays in a row": lines([OBJECTS[:1], [], OBJECTS[1:]]),
    "indented objects": lines(OBJECTS, indent=1),
    "keys in other cases": lines([OBJECTS[0], {key.upper(): v for key, v in OBJECTS[1].items()}, OBJECTS[2]]),
}


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("shares_files", [True, False])
def test_objects_read_alike_however_they_were_saved(read, save, form, shares_files, any_block_size):
    table = read(save(SAVED[form], "rows"), shares_files=shares_files)
    assert (table.columns, table.rows) == (["city", "fee", "gold"], ROWS)


def test_numbers_keep_their_digits_and_pythons_own_json_is_read(read, save):
    text = '{"a": 1.50, "b": 123456789012345678901234567890}\n{"a": NaN, "b": "half \\ud83d"}\n'
    assert read(save(text, "t.jsonl")).rows == [("1.50", "1234567890" * 3), ("NaN", "half \ufffd")]


def test_a_key_that_first_appears_late_is_a_column(read, save):
    rows = [{"a": "x"}] * 70_000 + [{"a": "y", "late": "z"}]
    table = read(save(lines(rows), "t.jsonl"))
    assert (table.columns, table.rows[-2:]) == (["a", "late"], [("x", ""), ("y", "z")])
    parts = [save(lines(rows[:1]), "1.jsonl"), save(lines(rows[-1:]), "2.jsonl")]
    assert read(parts).rows == [("x", ""), ("y", "z")]


@pytest.mark.parametrize("good", [{"a": "x"}, tweet(1, "hello")], ids=["table", "tweets"])
@pytest.mark.parametrize("bad", ['{"a": "cut', "12", "plain words", '{"a":' + "[" * 50_000])
@pytest.mark.parametrize("before", [0, 5])
def test_a_broken_line_stops_the_run_or_is_counted(read, refusal, save, good, bad, before, any_block_size):
    path = save(lines([good] * before) + bad + "\n" + lines([good] * 2), "t.jsonl")
    for shares_files in (True, False):
        assert f"{path}, line {before + 1}: " in refusal(path, shares_files=shares_files)
        table = read(path, skip_bad=True, shares_files=shares_files)
        assert (len(table.rows), table.skipped) == (before + 2, {"broken lines": 1})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[\n{"a": 1},\n{"a": 2}\n', "line 4: broken JSON (the array never ends"),
        ('[\n{"a": 1},\n{"a": "cu', "line 3: broken JSON"),
        ('[\n{"a": 1}\n{"a": 2}]', "line 3: broken JSON (expected a comma"),
        ('[{"a": 1},\n 2]', "line 2: a JSON value that is not an object"),
        ("[]", "is empty"),
        ("[" * 100_000, "nested more than 200 levels"),
        ('{"a":' + "[" * 200 + "]" * 200 + "}", "nested more than 200 levels"),
        ('{"a": 1, "A": 2}', "duplicate column names"),
        ('{"a": {"0": 1, "1": 2}}', "orient='records'"),
    ],
    ids=range(9),
)
def test_each_fault_has_its_own_message(refusal, save, text, cause, any_block_size):
    assert cause in refusal(save(text, "t.json"))


def test_nesting_up_to_the_limit_and_brackets_in_text_are_read(read, save):
    nested = "[" * 199 + "]" * 199
    assert read(save(f'{{"a":{nested},"b":"{"[" * 999}"}}', "t.jsonl")).rows == [(nested, "[" * 999)]


def test_a_stream_capture_counts_its_notices(read, save, any_block_size):
    notices = [{"delete": {"status": {"id": 1}}}, {"limit": {"track": 5}}]
    capture = save(lines([*notices, tweet(1, "one", Mood="glad"), notices[0], tweet(2, "two")]), "t.json")
    table = read(capture, only=["id", "text", "followers", "mood"])
    assert table.rows == [("1", "one", "3", "glad"), ("2", "two", "3", "")]
    assert table.skipped == {"notices and replies with no post": 3}


@pytest.mark.parametrize("indent", [None, 2])
def test_v2_pages_give_a_row_per_tweet(read, save, indent, any_block_size):
    page = {
        "data": [{"id": "1", "text": "one", "author_id": "7"}, {"id": "2", "text": "two", "author_id": "8"}],
        "includes": {"users": [{"id": "8", "public_metrics": {"followers_count": 40}}]},
    }
    table = read(save(lines([page, page], indent=indent), "t.json"), only=["text", "followers"])
    assert table.rows == [("one", ""), ("two", "40")] * 2


def test_tweets_and_a_table_do_not_mix(refusal, save):
    assert "holds a table" in refusal([save(lines([tweet(1, "a")]), "t.jsonl"), save("text,b\nx,y\n")])


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*'[]{},:"\\\n 1', '"a"', '{"a":"é"}', "1e999", "null"]), max_size=14))
def test_any_text_gives_rows_or_a_message_whatever_the_blocks(read, tmp_path_factory, tokens):
    path = tmp_path_factory.getbasetemp() / "noise.json"

    def outcome():
        try:
            return read(path)
        except UserError as error:
            return str(error)

    for start in ("", '[{"a":0},', '{"a":0}\n'):
        path.write_text(start + "".join(tokens))
        expected = outcome()
        with mock.patch.object(limits, "BLOCK_BYTES", 3):
            assert outcome() == expected
