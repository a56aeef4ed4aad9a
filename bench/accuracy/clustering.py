"""The clustering paper's Tables 6 and 7 and, with --seconds, its Table 8.

    python -m bench.accuracy.clustering sts_test.csv ss_tweet.csv hcr.csv [--lexicon FOLDER] [--seconds]

Each cell is accuracy / balanced accuracy / AUC. The lexicon is used for `polarity` only.
"""

import time

from actionmine import evaluate
from actionmine.pipelines.cluster import cluster
from actionmine.sentiment.clustering.features import FEATURES
from actionmine.sentiment.clustering.methods import METHODS
from bench.accuracy.caaria import PAPER, parse_arguments, polar_tweets, print_table


def main():
    arguments = parse_arguments(__doc__, lexicon="Hu and Liu's opinion words, as in the paper")
    data = {path.stem: polar_tweets(path) for path in arguments.files}
    rows, majority = [], {"Features": "none", "Method": "largest class"}

    def cell(scores, seconds):
        figures = " / ".join(f"{scores[name]:.3f}" for name in ("accuracy", "balanced_accuracy", "auc"))
        return f"{figures}, {seconds:.2f} s" if arguments.seconds else figures

    cluster(next(iter(data.values())).head(9), method="kmeans")  # imports are no part of any time
    for features in FEATURES:
        lexicon = arguments.lexicon if features == "polarity" else None
        for method in METHODS:
            rows.append({"Features": features, "Method": method})
            for name, tweets in data.items():
                start = time.perf_counter()
                scores = cluster(tweets, features=features, method=method, lexicon=lexicon).scores
                rows[-1][name] = cell(scores, time.perf_counter() - start)
                majority[name] = f"{scores['majority_rate']:.3f} / 0.500 / 0.500"
    for classifier in ("nb", "svm"):
        rows.append({"Features": "unigram", "Method": f"{classifier}, trained over ten folds"})
        for name, tweets in data.items():
            scores = evaluate(tweets, **PAPER | {"classifier": classifier, "selector": "none"}).to_dicts()[0]
            rows[-1][name] = cell(scores, scores["seconds"])
    print_table([majority, *rows])


if __name__ == "__main__":
    main()
