import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from actionmine import evaluate, train
from actionmine.base.errors import UserError
from actionmine.sentiment.learn.fitting import CLASSIFIERS
from actionmine.sentiment.learn.folds import stratified_folds
from actionmine.sentiment.ngrams.selection import SELECTORS

TWO = ("negative", "positive")


def shuffled(texts, seed=0):
    return texts.with_columns(label=np.random.default_rng(seed).permutation(texts["label"].to_list()))


def test_shuffled_labels_score_at_chance_in_every_cell(synthetic):
    grid = {"selector": [*SELECTORS, "none"], "top": 60, "classifier": CLASSIFIERS, "folds": 2}
    runs = [evaluate(shuffled(synthetic(400, TWO), seed), **grid) for seed in range(4)]
    means = np.mean([cells.select("balanced_accuracy", "auc").to_numpy() for cells in runs], axis=0)
    assert means.shape == (9 * 6, 2)
    assert np.abs(means - 0.5).max() < 0.05


def test_retweets_do_not_give_each_other_away(synthetic):
    texts = shuffled(synthetic(300, TWO))
    retweets = texts.with_columns(
        text=pl.format("RT @ann: {} http://t.co/1", pl.col("text").str.to_uppercase())
    )
    assert evaluate(pl.concat([texts, retweets]), classifier="nb")["accuracy"][0] < 0.58


@pytest.mark.parametrize("selector", ["none", "chi2", "cfs"])
def test_a_cell_scores_as_train_and_predict_do(selector, synthetic, saved):
    seen, unseen = synthetic(150, TWO), synthetic(80, TWO, seed=1)
    grid = evaluate(
        seen, test=saved(unseen), selector=selector, top="4,30", classifier=CLASSIFIERS, ngrams="1,2"
    )
    for cell in grid.iter_rows(named=True):
        model = train(seen, **{name: cell[name] for name in ("selector", "top", "classifier", "ngrams")})
        assert cell["terms"] == len(model.terms)
        assert cell["accuracy"] == pytest.approx((model.predict(unseen["text"]) == unseen["label"]).mean())
        lead = np.diff(model.scores(unseen["text"]))[:, 0]
        assert cell["auc"] == pytest.approx(roc_auc_score(unseen["label"] == "positive", lead))


def test_a_fold_column_scores_as_its_folds_do_one_by_one(synthetic, saved):
    texts = synthetic(120).with_columns(fold=pl.int_range(pl.len()) % 2)
    first, second = texts.partition_by("fold")
    halves = [
        evaluate(a, test=saved(b), top=20)["accuracy"][0] for a, b in [(first, second), (second, first)]
    ]
    assert evaluate(texts, fold_column="fold", top=20)["accuracy"][0] == pytest.approx(np.mean(halves))


def test_folds_are_stratified_and_follow_the_seed():
    labels = np.repeat([0, 1, 2], [50, 23, 7])
    folds = stratified_folds(labels, np.arange(80), 5, seed=0)
    for members in (labels == 0, labels == 1, labels == 2, labels >= 0):
        assert np.ptp(np.bincount(folds[members], minlength=5)) <= 1
    assert (folds != stratified_folds(labels, np.arange(80), 5, seed=1)).any()


@pytest.mark.parametrize("texts", [["a", "b", "c"], ["!", "?", "."]])
def test_folds_may_lack_a_class_or_any_term(texts):
    frame = pl.DataFrame({"text": texts, "label": ["x", "x", "y"]})
    cells = evaluate(frame, folds=3, classifier=CLASSIFIERS, selector="none,chi2,cfs", remove="punctuation")
    assert cells["accuracy"].max() <= 2 / 3
    assert cells["auc"].is_null().all()


def test_caaria_merges_only_the_training_rows(synthetic):
    cells = evaluate(synthetic(200), reduce="none,caaria", overlap=0.25, ngrams=1, folds=4)
    assert cells["training_rows"][0] == 150 > cells["training_rows"][1]
    assert cells["majority_rate"].n_unique() == 1
    assert cells["accuracy"].min() > 0.7


def test_a_test_file_must_share_the_classes(synthetic, saved):
    with pytest.raises(UserError, match="Label both files alike"):
        evaluate(synthetic(30), test=saved(synthetic(30, ("0", "1"))))


def test_the_default_classifier_on_tweets(public_data):
    folder = public_data / "labelled"
    assert evaluate(folder / "hcr.csv", folds=3)["balanced_accuracy"][0] > 0.6
