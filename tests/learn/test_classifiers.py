import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import balanced_accuracy_score, f1_score, roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from actionmine.pipelines.classifier_estimators import TermClassifier, TextClassifier
from actionmine.pipelines.term_estimators import TermSelector, TermVectorizer
from actionmine.sentiment.learn import fitting
from actionmine.sentiment.learn.fitting import CLASSIFIERS, Examples, fit
from actionmine.sentiment.learn.metrics import auc, confusion_matrix, confusion_scores


def random_rows(seed, classes=3, count=120, terms=9):
    random = np.random.default_rng(seed)
    labels = random.permutation(np.arange(count) % classes)
    return random.random((count, terms)) < random.random((classes, terms))[labels] * 0.7, labels


def scores_of(name, presence, labels, unseen):
    return fit(name, Examples(csr_array(presence), labels)).scores(csr_array(unseen), None)


@pytest.mark.parametrize("seed", range(3))
def test_naive_bayes_equals_scikit_learns(seed):
    presence, labels = random_rows(seed, count=100)
    expected = MultinomialNB().fit(presence, labels).predict_joint_log_proba(presence)
    assert scores_of("nb", presence, labels, presence) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("seed", "count"), [(0, 3), (1, 20), (2, 120), (3, 120)])
def test_neighbours_equal_a_naive_search_that_keeps_ties(seed, count):
    presence, labels = random_rows(seed, count=count)
    unseen = random_rows(seed + 9)[0]
    distances = (unseen[:, None] != presence).sum(axis=2)
    votes = (distances <= np.sort(distances)[:, :5].max(axis=1, keepdims=True)) @ np.eye(3)[labels]
    assert scores_of("knn", presence, labels, unseen) == pytest.approx(votes / votes.sum(axis=1)[:, None])


def test_svm_on_weighted_rows_equals_scikit_learns_on_all():
    presence, labels = random_rows(0, count=600, terms=6)
    expected = LinearSVC().fit(presence, labels).decision_function(presence)
    assert scores_of("svm", presence, labels, presence) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("name", sorted(set(CLASSIFIERS) - {"nbsvm"}))
def test_thousands_of_texts_without_a_term_get_the_commonest_class(name):
    labels = np.repeat([0, 1, 2], [3000, 5000, 4000])
    presence = np.arange(12_000)[:, None] // 20 == [0, 150, 400]
    assert scores_of(name, presence, labels, presence[-1:]).argmax() == 1


def test_igc_counts_votes_and_gives_a_draw_to_the_larger_class():
    presence, labels = np.array([[1, 1, 0], [0, 0, 1], [0, 0, 1]], bool), np.array([0, 1, 1])
    unseen = np.array([[1, 1, 1], [1, 0, 1], [0, 0, 0], [0, 1, 0]], bool)
    assert scores_of("igc", presence, labels, unseen).argmax(axis=1).tolist() == [0, 1, 1, 0]


def test_the_tree_keeps_the_rule_and_prunes_the_noise():
    random = np.random.default_rng(0)
    presence = random.random((1500, 12)) < 0.5
    rule = presence[:, 3] & ~presence[:, 7]
    labels = (rule ^ (random.random(1500) < 0.05)).astype(int)
    tree = fit("reptree", Examples(csr_array(presence), labels))
    assert np.mean(tree.scores(csr_array(presence), None).argmax(axis=1) == rule) > 0.99
    assert len(tree.terms) < 25
    assert tree.counts[0].tolist() == np.bincount(labels).tolist()


def test_neighbours_refuse_too_many_rows(monkeypatch):
    monkeypatch.setattr(fitting, "MOST_NEIGHBOURS", 10)
    with pytest.raises(ValueError, match="limit is 10"):
        TermClassifier("knn").fit(*random_rows(0))


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_classifiers_meet_scikit_learns_contract(name):
    # That check ignores the tag for positive input; test_probabilities.py makes it on texts.
    excused = {"check_decision_proba_consistency": "feeds negative counts"}
    results = check_estimator(TermClassifier(name), on_skip=None, expected_failed_checks=excused)
    assert sum(result["status"] == "passed" for result in results) > 30


def test_a_pipeline_equals_the_text_classifier_and_can_be_searched(synthetic):
    texts, labels = synthetic(150).to_pandas().pipe(lambda frame: (frame["text"], frame["label"]))
    pipeline = make_pipeline(TermVectorizer(), TermSelector("chi2"), TermClassifier("nb"))
    search = GridSearchCV(pipeline, {"termselector__top": [1, 12]}, cv=2).fit(texts, labels)
    assert search.best_params_ == {"termselector__top": 12}
    whole = TextClassifier("nb", "chi2", 12).fit(texts, labels)
    assert whole.decision_function(texts).tolist() == search.decision_function(texts).tolist()
    assert whole.score(texts, labels) > 0.85


def test_measures_equal_scikit_learns():
    truth, predicted, scores = np.random.default_rng(0).choice(3, (3, 200), p=[0.6, 0.3, 0.1])
    assert confusion_scores(confusion_matrix(truth, predicted, 3)) == pytest.approx(
        {
            "accuracy": np.mean(truth == predicted),
            "balanced_accuracy": balanced_accuracy_score(truth, predicted),
            "f1": f1_score(truth, predicted, average="macro"),
            "weighted_f1": f1_score(truth, predicted, average="weighted"),
            "majority_rate": np.mean(truth == 0),
        }
    )
    assert auc(truth == 1, scores) == pytest.approx(roc_auc_score(truth == 1, scores))
