"""The CAARIA paper's Table 4 and, with --seconds, its Figure 2.

python -m bench.accuracy.caaria sts_test.csv ss_tweet.csv hcr.csv [--seconds]
"""

import argparse
from pathlib import Path

import polars as pl

from actionmine import evaluate
from actionmine.pipelines.caaria import CaariaOptions

PAPER = {"ngrams": "1", "remove": CaariaOptions().words.remove, "classifier": "nb,svm"}
TOP = 1000  # the paper does not say how many terms it kept
REDUCTIONS = {
    "none": {"selector": "none"},
    f"IG, {TOP:,} terms": {"selector": "ig", "top": TOP},
    f"Pearson, {TOP:,} terms": {"selector": "pearson", "top": TOP},
    "CAARIA": {"selector": "none", "reduce": "caaria"},
    "CAARIA, paper's n/2": {"selector": "none", "reduce": "caaria", "overlap_of": "vocabulary"},
}


def polar_tweets(path):
    return pl.read_csv(path).filter(pl.col("label") != "neutral")


def parse_arguments(description, **extra):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("files", nargs="+", type=Path, help="with the columns text and label")
    parser.add_argument("--seconds", action="store_true", help="add times; wants an idle machine")
    for name, help in extra.items():
        parser.add_argument(f"--{name}", help=help)
    return parser.parse_args()


def print_table(rows):
    for cells in (list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)):
        print("|", " | ".join(cells), "|")


def main():
    arguments = parse_arguments(__doc__)
    rows = []
    for path in arguments.files:
        for name, options in REDUCTIONS.items():
            cells = evaluate(polar_tweets(path), **PAPER, **options).to_dicts()
            row = {"Data": path.stem, "Reduction": name, "Training rows": f"{cells[0]['training_rows']:,.0f}"}
            for cell in cells:
                classifier = cell["classifier"].upper()
                row[f"{classifier}: AUC (F)"] = f"{cell['auc']:.3f} ({cell['weighted_f1']:.3f})"
                if arguments.seconds:
                    row[f"{classifier}: ms, ten fits"] = f"{1000 * cell['train_seconds']:.1f}"
            rows.append(row)
    print_table(rows)


if __name__ == "__main__":
    main()
