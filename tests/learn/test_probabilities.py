import numpy as np
import polars as pl
import pytest
from sklearn.metrics import precision_score, recall_score

from actionmine import TextClassifier, evaluate, train
from actionmine.sentiment.learn import sampling
from actionmine.sentiment.learn.fitting import CLASSIFIERS
from actionmine.sentiment.learn.metrics import class_scores, confusion_matrix


def noisy(count, seed, rare=0.5):
    """Three words of a text are each the class's own with chance 0.7, so no classifier can be sure."""
    random = np.random.default_rng(seed)
    labels = random.random(count) < rare
    sides = labels[:, None] ^ (random.random((count, 3)) > 0.7)
    texts = [
        " ".join([*(f"s{side:d}x{n}" for n, side in enumerate(row)), *(f"w{n}" for n in noise)])
        for row, noise in zip(sides, random.integers(2000, size=(count, 4)), strict=True)
    ]
    return pl.DataFrame({"text": texts, "label": np.where(labels, "yes", "no")})


def calibration_error(model, unseen):
    predicted, probability = model.verdicts(unseen["text"])
    is_right = (predicted == unseen["label"]).to_numpy()
    bins = np.array_split(np.argsort(probability.to_numpy()), 4)
    return np.mean([abs(is_right[rows].mean() - probability[rows].mean()) for rows in bins])


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_probabilities_are_borne_out_by_new_texts(name):
    assert calibration_error(train(noisy(2000, 0), classifier=name, ngrams=1), noisy(4000, 1)) < 0.05


def test_a_rare_class_is_not_made_to_look_likely():
    assert calibration_error(train(noisy(3000, 0, rare=0.1)), noisy(4000, 1, rare=0.1)) < 0.04


def test_terms_chosen_by_the_labels_do_not_flatter_the_probabilities():
    texts = noisy(1500, 0).with_columns(pl.col("label").shuffle(0))
    model = train(texts, selector="igdffs", classifier="igc")
    assert model.verdicts(noisy(500, 1)["text"])["probability"].mean() < 0.56


@pytest.mark.parametrize("options", [{}, {"classifier": "nb"}, {"classifier": "reptree", "top": 20}])
def test_the_order_of_rows_does_not_change_a_model(options, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_TEXTS", 200)
    texts = noisy(400, 0)
    assert train(texts, **options).to_bytes() == train(texts.reverse(), **options).to_bytes()


def test_an_estimators_likeliest_class_is_the_one_it_predicts():
    estimator, unseen = TextClassifier().fit(*noisy(1000, 0, rare=0.1)), noisy(500, 1)["text"]
    chances = estimator.predict_proba(unseen)
    assert chances.sum(axis=1) == pytest.approx(1)
    assert estimator.classes_[chances.argmax(axis=1)].tolist() == estimator.predict(unseen).tolist()
    assert (np.diff(chances[np.argsort(estimator.decision_function(unseen)), 1]) > -1e-12).all()


def test_scores_by_class_equal_scikit_learns():
    truth, predicted = np.random.default_rng(0).choice(3, (2, 200), p=[0.6, 0.3, 0.1])
    scores = class_scores(confusion_matrix(truth, predicted, 4))
    assert scores["precision"] == [*precision_score(truth, predicted, average=None), None]
    assert scores["recall"] == [*recall_score(truth, predicted, average=None), None]


def test_evaluate_gives_them_in_each_format(run, saved):
    texts = noisy(300, 0, rare=0.3)
    [cell] = evaluate(texts, classifier="nb", folds=3).to_dicts()
    assert np.mean(list(cell["recall"].values())) == pytest.approx(cell["balanced_accuracy"])
    done = run("evaluate", saved(texts), "--classifier", "nb", "--folds", 3, "--format", "csv")
    assert pl.read_csv(done.out)["precision yes"][0] == pytest.approx(cell["precision"]["yes"])
    assert f"yes {cell['precision']['yes']:.1%} and {cell['recall']['yes']:.1%}" in done.err


@pytest.mark.parametrize(
    ("good", "bad", "filler"),
    [
        ("很好", "太差", "这个产品我们今天买了服务"),
        ("すき", "きらい", "このみせのラーメンは"),
        ("ดีมาก", "แย่", "รานอหสงขภ"),
    ],
)
def test_a_script_without_spaces_is_learned(good, bad, filler):
    random = np.random.default_rng(0)
    labels = random.choice([good, bad], 200)
    texts = [
        "".join([*random.choice(list(filler), 5), word, *random.choice(list(filler), 3)]) for word in labels
    ]
    model = train(pl.DataFrame({"text": texts[:150], "label": labels[:150]}))
    assert model.predict(texts[150:]).to_list() == labels[150:].tolist()
