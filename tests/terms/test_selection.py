import itertools

import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score
from sklearn.utils.estimator_checks import check_estimator

from actionmine import features
from actionmine.base.errors import UserError
from actionmine.pipelines.term_estimators import TermSelector
from actionmine.sentiment.ngrams.selection import Selection


def naive_merit(presence, labels, subset):
    def su(a, b):
        return 2 * mutual_info_score(a, b) / (entropy(np.bincount(a)) + entropy(np.bincount(b)))

    k, columns = len(subset), presence.T[subset]
    with_class = np.mean([su(column, labels) for column in columns])
    with_others = np.mean([su(*pair) for pair in itertools.combinations(columns, 2)] or [0])
    return k * with_class / np.sqrt(k + k * (k - 1) * with_others)


@pytest.mark.parametrize("seed", range(4))
def test_cfs_equals_a_naive_search(seed):
    random = np.random.default_rng(seed)
    labels = random.integers(3, size=80)
    presence = (random.random((80, 6)) < random.random((3, 6))[labels]).astype(int)
    chosen, merits = [], []
    while others := [term for term in range(6) if term not in chosen]:
        merit, best = max((naive_merit(presence, labels, [*chosen, term]), term) for term in others)
        chosen.append(best)
        merits.append(merit)
    ranked = TermSelector("cfs", top=6).fit(presence, labels)
    assert ranked.columns_.tolist() == chosen
    assert ranked.scores_ == pytest.approx(merits)
    size = next((k for k in range(1, 6) if merits[k] <= merits[k - 1]), 6)
    assert TermSelector("cfs").fit(presence, labels).columns_.tolist() == chosen[:size]


def test_cfs_passes_over_a_copy_that_a_ranking_takes():
    labels = np.repeat([0, 1], 8)
    strong, weak = np.isin(range(16), range(5)), np.isin(range(16), range(4, 8))
    presence = np.stack([strong, strong, weak], axis=1)
    assert TermSelector("su", 2).fit(presence, labels).columns_.tolist() == [0, 1]
    assert TermSelector("cfs", 2).fit(presence, labels).columns_.tolist() == [0, 2]


def test_cfs_refuses_more_terms_than_it_searches():
    with pytest.raises(UserError, match="2,000 terms"):
        Selection.given("cfs", 2001, 1)


def test_the_selector_meets_scikit_learns_contract():
    results = check_estimator(TermSelector(top=2), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 30


@pytest.fixture
def reviews(tmp_path):
    path = tmp_path / "reviews.csv"
    rows = [
        "good film,pos",
        "good fun,Pos",
        "good plot, pos",
        "bad film,neg",
        "bad dull,neg",
        ",neg",
        "good,?",
    ]
    path.write_text("\n".join(["Text,Label", *rows]))
    return path


def test_features_come_best_first_with_ties_by_code_point(run, reviews):
    done = run("features", reviews, "--ngrams", 1, "--top", 4)
    assert [record["term"] for record in done.records] == ["good", "bad", "dull", "fun"]
    assert done.records[0] == {"term": "good", "score": 1.0, "df": {"neg": 0, "pos": 3}}
    assert "Skipped rows with no label: 1." in done.err


def test_igdffs_keeps_the_frequent_terms_of_one_class(reviews):
    assert features(reviews, selector="igdffs", min_df=2)["term"].to_list() == ["good", "bad"]


@pytest.mark.parametrize("selector", ["ig", "chi2", "cfs"])
def test_no_term_is_an_empty_result(run, reviews, selector, tmp_path):
    arguments = ["features", reviews, "--min-df", 9, "--selector", selector]
    assert run(*arguments, "--report", tmp_path / "terms.html").records == []
    assert run(*arguments, "--format", "csv").out.splitlines() == [b"term,score,df neg,df pos"]


def test_too_many_terms_by_classes_are_refused(reviews, monkeypatch):
    monkeypatch.setattr("actionmine.sentiment.ngrams.counting.MOST_CELLS", 1)
    with pytest.raises(UserError, match="terms in 2 classes need more"):
        features(reviews, ngrams=1)
