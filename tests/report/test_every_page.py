"""Each command's page, made once, and then read on a phone."""

import re
from pathlib import Path

import polars as pl
import pytest

import actionmine

INPUTS = Path(__file__).parents[2] / "inputs"
CUSTOMERS, LABELLED, TWEETS = (INPUTS / name for name in ("customers.csv", "labelled.csv", "tweets.jsonl"))
CHURN = {"decision": "churn", "source": "yes", "target": "no", "stable": "region,months"}
PRICES = {"meta_actions": INPUTS / "meta_actions.csv", "benefit": 400}
PAPER = {"paper": True, "algorithm": "apriori", "certainty": 0.6, "min_support": 10, "min_confidence": 0}
GRID = {"classifier": "nb,svm", "selector": "ig,chi2", "top": "5,50", "folds": 2, "ngrams": "1"}

# By page: its command, its input, its options, and one of them as a flag.
PAGES = {
    "arogs": ("arogs", CUSTOMERS, CHURN | PRICES, "--meta-actions meta_actions.csv"),
    "paper": ("arogs", CUSTOMERS, CHURN | PAPER, "--certainty 0.6"),
    "topics": ("arogs", TWEETS, {"where": "lang=en"}, "--where lang=en"),
    "plan": ("plan", CUSTOMERS, CHURN | PRICES, "--benefit 400"),
    "recommend": ("recommend", CUSTOMERS, {}, "--rules kept.rules"),
    "lers": ("lers", INPUTS / "paper.csv", {"decision": "D", "paper": True, "target": "d2"}, "--to d2"),
    "enrich": ("enrich", TWEETS, {"bins": 3}, "--bins 3"),
    "features": ("features", LABELLED, {"selector": "chi2"}, "--selector chi2"),
    "evaluate": ("evaluate", LABELLED, GRID, "--top 5,50"),
    "cluster": ("cluster", LABELLED, {"seed": 3}, "--seed 3"),
    "caaria": ("caaria", LABELLED, {"overlap": "40%"}, "--overlap 0.4"),
}
SMALLEST_TEXT = """() => Math.min(...[...document.body.querySelectorAll("*")]
  .filter((e) => e.checkVisibility() && [...e.childNodes].some((n) => n.nodeType === 3 && n.data.trim()))
  .map((e) => parseFloat(getComputedStyle(e).fontSize) * (e.ownerSVGElement?.getScreenCTM().a ?? 1)))"""


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A page's file, and what its command returned."""
    folder, results = tmp_path_factory.mktemp("pages"), {}

    def make(name):
        command, data, options, _ = PAGES[name]
        if name not in results:
            if name == "recommend":
                make("arogs")[1].save(folder / "kept.rules")
                options = {"rules": folder / "kept.rules"}
            function = getattr(actionmine, "mine" if command == "arogs" else command)
            results[name] = function(data, **options, report=folder / f"{name}.html")
        return folder / f"{name}.html", results[name]

    return make


@pytest.mark.parametrize("name", PAGES)
def test_a_page_names_its_run_and_can_be_read_on_a_phone(opened, made, name):
    (command, data, _, flag), (path, _) = PAGES[name], made(name)
    page = opened(path, width=390)
    assert page.inner_text(".product").startswith(f"actionmine {command} · {data.name}")
    assert page.inner_text("footer pre").startswith(f"actionmine {command} {data.name} ")
    assert flag in page.inner_text("footer pre")
    assert not re.search("|".join(re.escape(str(p)) for p in (INPUTS, path.parent)), path.read_text())
    assert page.evaluate("document.documentElement.scrollHeight") < 14_000
    page.evaluate("document.querySelectorAll('details').forEach((part) => part.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.evaluate(SMALLEST_TEXT) >= 12
    assert page.evaluate(
        "[...document.querySelectorAll('.chart')].every((c) => c.scrollWidth <= c.clientWidth)"
    )


def test_evaluation_marks_the_winner_beside_the_right_baselines(opened, made):
    path, cells = made("evaluate")
    page, best = opened(path), cells.row(cells["balanced_accuracy"].arg_max(), named=True)
    classes = pl.read_csv(LABELLED)["label"].n_unique()
    assert page.locator(".facts div").all_inner_texts()[:2] == [
        f"Balanced accuracy (guessing: {1 / classes:.1%})\n{best['balanced_accuracy']:.1%}",
        f"Accuracy (majority rate: {best['majority_rate']:.1%})\n{best['accuracy']:.1%}",
    ]
    assert [row.locator("td").all_inner_texts()[:2] for row in page.locator("tr.best").all()] == [
        [best["classifier"], best["selector"]],
        [best["classifier"], f"{best['balanced_accuracy']:.1%}"],
    ]
    assert page.locator("svg").count() == 2


def test_clustering_says_which_texts_its_scores_cover(made):
    labels = pl.read_csv(LABELLED)["label"]
    scored = labels.is_in(["positive", "negative"]).sum()
    assert f"cover only the {scored:,} of {len(labels):,} texts" in made("cluster")[0].read_text()


def test_features_is_short_and_lists_terms_by_class(opened, made):
    path, terms = made("features")
    page, first = opened(path), terms.row(0, named=True)
    sizes = dict(pl.read_csv(LABELLED)["label"].value_counts().rows())
    name = max(sizes, key=lambda label: first["df"][label] / sizes[label])
    assert page.locator(".of-bars", has_text=f"{name} (").locator("dt").first.inner_text() == first["term"]
    assert page.locator("tbody tr").count() == terms.height > 100
    assert page.evaluate("document.documentElement.scrollHeight") < 3000


def test_the_short_reports(opened, made):
    def cells(name):
        return re.findall(r"<td[^>]*>([^<]*)</td>", made(name)[0].read_text())

    assert cells("lers")[:4] == ["A = a2, B = b2", "3", "3", "100.0%"]
    path, tweets = made("enrich")
    negative = tweets.filter(sentiment="negative").height
    assert f"negative {negative} (" in " ".join(opened(path).locator(".bars").first.inner_text().split())
    best = made("recommend")[1].filter(rank=1)
    action, count = cells("recommend")[:2]
    assert count == f"{best.filter(advice=action).height:,}" != "0"
