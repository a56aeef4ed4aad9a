import base64
import json
import pickle
import random
import subprocess
import sys
from pathlib import Path

import pytest
import xxhash

from actionmine import train
from actionmine.base.errors import UserError
from actionmine.sentiment.learn.fitting import CLASSIFIERS
from actionmine.sentiment.learn.model_file import Model, load_model

# Written by the first release. Every later one must read them, so never write them again.
VERSION_1 = Path(__file__).with_name("version-1")
STORED = ["nbsvm", "knn", "reptree"]
TEXTS = ["Loved the crew", "they LOST my bags", "what gates?"]


@pytest.mark.parametrize("name", STORED)
def test_version_1_still_opens(name):
    assert load_model(VERSION_1 / f"{name}.model").predict(TEXTS).to_list() == ["Good", "Bad", "Neutral"]


def test_version_1_reads_texts_as_it_did_even_when_saved_again():
    old = load_model(VERSION_1 / "nbsvm.model")
    for model in (old, Model.from_bytes(old.to_bytes())):
        escaped, plain, empty = model.scores(["ok\\nlost", "ok\nlost", ""]).tolist()
        assert escaped != plain
        assert model.verdicts([""]).rows() == [(model.classes[empty.index(max(empty))],)]
        with pytest.raises(UserError, match="no probabilities"):
            model.predict_proba(["ok"])


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_scores_survive_the_file_and_ignore_the_batch(name, synthetic, tmp_path):
    model = train(synthetic(90), classifier=name, keep_case=True, model=tmp_path / "m")
    texts = [*synthetic(12, seed=1)["text"], "I love w1!", "", None]
    expected = model.scores(texts).tolist()
    assert load_model(tmp_path / "m").scores(texts).tolist() == expected
    assert pickle.loads(pickle.dumps(model)).scores(texts).tolist() == expected
    assert [model.scores([text])[0].tolist() for text in texts] == expected
    assert model.predict([]).to_list() == []


def test_predicting_imports_no_slow_library():
    program = (
        "import sys; from actionmine.sentiment.learn.model_file import load_model;"
        "load_model(sys.argv[1]).predict(['good']);"
        "print({'sklearn', 'scipy', 'pandas', 'nltk'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program, VERSION_1 / "nbsvm.model"]) == b"set()\n"


def test_a_model_opens_after_it_was_indented():
    stored = json.loads((VERSION_1 / "knn.model").read_bytes())
    assert Model.from_bytes(json.dumps(stored, indent=2).replace("\n", "\r\n").encode()).method == "knn"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: b"", "no model file"),
        (lambda data: data[:-40], "not a whole one"),
        (lambda data: pickle.dumps({"a": 1}), "no model file"),
        (lambda data: b'{"model":' + b"[" * 100_000, "no model file"),
        (lambda data: data.replace(b'"version":1', b'"version":3'), "Upgrade actionmine"),
        (lambda data: data.replace(b"Good", b"Gold"), "damaged"),
    ],
)
def test_other_files_are_refused(change, message):
    with pytest.raises(UserError, match=f"^my.model: .*{message}"):
        Model.from_bytes(change((VERSION_1 / "nbsvm.model").read_bytes()), "my.model")


def mutate(node, chance):
    key = chance.choice(list(node) if isinstance(node, dict) else range(len(node)))
    if isinstance(node[key], dict | list) and node[key] and chance.random() < 0.85:
        mutate(node[key], chance)
    elif key == "data" and chance.random() < 0.8:
        data = bytearray(base64.b64decode(node[key]))
        data[chance.randrange(len(data))] = chance.choice([0, 1, 5, 127, 255])
        node[key] = base64.b64encode(data).decode()
    else:
        node[key] = chance.choice(
            [None, -1, 0, 2**70, "", "<f4", "<i4", "O", "tree", [], [-1], [[]], {}, True]
        )


@pytest.mark.parametrize("name", STORED)
def test_a_fuzzed_model_with_a_good_checksum_is_refused_or_works(name):
    chance, refused = random.Random(0), 0
    for _ in range(400):
        stored = json.loads((VERSION_1 / f"{name}.model").read_bytes())
        mutate(chance.choice([stored["model"], stored["model"]["classifier"]]), chance)
        stored["checksum"] = xxhash.xxh3_64_hexdigest(
            json.dumps(stored["model"], separators=(",", ":")).encode()
        )
        try:
            model = Model.from_bytes(json.dumps(stored).encode())
        except UserError:
            refused += 1
        else:
            assert set(model.predict(TEXTS)) <= set(model.classes)
    assert 200 < refused < 390
