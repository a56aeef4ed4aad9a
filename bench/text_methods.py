"""`features`, `predict` and `evaluate` beside scikit-learn."""

import sys
import tempfile
from pathlib import Path

from bench.harness import Bench
from bench.measuring import ROOT, measure

_PEERS = ROOT / "bench" / "peers"
_PIPELINE = (sys.executable, _PEERS / "sklearn_features.py")
_CHI2 = ("--selector", "chi2", "--top", 1000, "--ngrams", 1, "--remove", "none")
_PAPERS_GRID = ("--selector", "chi2,ig,su,cfs,gr", "--classifier", "nb,knn,svm,reptree", "--ngrams", "1,2")
_TOKENS = {"nltk": "scikit-learn, same tokens", "default": "scikit-learn, its own tokens"}


def run(bench: Bench) -> None:
    count = 20_000 if bench.quick else 1_000_000
    _features(bench, count)
    _predict(bench, count // 4)
    _grid(bench)


def _features(bench: Bench, count: int) -> None:
    case, tweets = f"features, {count:,} tweets", bench.tweets(count, "csv")
    ours = bench.job(case, "actionmine -r local", "features", tweets, *_CHI2, "-r", "local")
    for tokens, name in _TOKENS.items():
        peer = bench.command(case, name, [*_PIPELINE, "features", tweets, tokens])
        if not bench.quick:
            bench.at_least(f"{case}: times faster than {name}", peer.seconds / ours.seconds, 2)
            bench.at_most(f"{case}: share of the memory of {name}", ours.tree_bytes / peer.tree_bytes, 1)


def _predict(bench: Bench, count: int) -> None:
    case, tweets, training = (
        f"predict, {count:,} tweets",
        bench.tweets(count, "csv"),
        bench.tweets(count // 10, "csv"),
    )
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model")
        train = [sys.executable, "-m", "mr_jobs.train", training, "--model", model]
        predict = ("predict", tweets, "--model", model, "-r", "local")
        if not bench.quick:
            measure(train)
            bench.job(case, "actionmine -r local, default model", *predict)
        measure([*train, *_CHI2, "--classifier", "nb"])
        ours = bench.job(case, "actionmine -r local", *predict)
        for tokens, name in _TOKENS.items():
            measure([*_PIPELINE, "train", training, tokens, model])
            peer = bench.command(case, name, [*_PIPELINE, "predict", tweets, tokens, model])
            if not bench.quick:
                bench.at_least(f"{case}: times faster than {name}", peer.seconds / ours.seconds, 2)


def _grid(bench: Bench) -> None:
    """To keep the run short, both sides run the paper's 200 cells over three folds instead of ten."""
    if bench.quick:
        bench.skip("the n-gram paper's grid", "too long for a quick run")
        return
    airline = bench.public("airline.csv")
    tweets, labels = (airline, "airline_sentiment") if airline else (bench.tweets(15_000, "csv"), "label")
    case = f"200 cells, 3 folds, {'airline' if airline else 'synthetic'} tweets"
    grid = (*_PAPERS_GRID, "--top", "10,50,100,200,400", "--remove", "none", "--folds", 3)
    ours = bench.job(
        case, "actionmine -r local", "evaluate", tweets, "--label-column", labels, *grid, "-r", "local"
    )
    peer = bench.command(
        case, "scikit-learn loop", [sys.executable, _PEERS / "sklearn_grid.py", tweets, labels, 3]
    )
    bench.at_least(f"{case}: times faster than a scikit-learn loop", peer.seconds / ours.seconds, 2)
