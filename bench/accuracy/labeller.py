"""The built-in labeller beside VADER, and how well its probabilities are borne out.

    python bench/accuracy/labeller.py tweeteval_val.csv hcr.csv airline.csv:airline_sentiment ...

Each file has the columns text and label, or the label column that follows its name.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import recall_score

from actionmine.sentiment.labeller import built_in_labeller, vader_labels
from actionmine.text.cleaning import clean
from actionmine.text.vader import sentiment_labels, vader_compound


def balanced_accuracy(truth: pl.Series, predicted: pl.Series) -> float:
    return recall_score(truth, predicted.fill_null(""), labels=truth.unique().to_list(), average="macro")


def calibration_error(is_right: np.ndarray, probability: np.ndarray) -> float:
    """The mean gap between the share right and the mean probability, over ten bins of equal size."""
    bins = np.array_split(np.argsort(probability), 10)
    return float(np.mean([abs(is_right[rows].mean() - probability[rows].mean()) for rows in bins]))


def main(names: list[str]) -> None:
    print("| Set | Built-in | VADER | VADER, uncleaned | Calibration error |\n|---|---|---|---|---|")
    for name in names:
        path, _, column = name.partition(":")
        table = pl.read_csv(path, infer_schema=False).drop_nulls("text")
        texts, truth = table["text"], table[column or "label"]
        predicted, probability = built_in_labeller().verdicts(texts)
        labellers = (predicted, vader_labels(clean(texts), 3), sentiment_labels(vader_compound(texts), 3))
        figures = [balanced_accuracy(truth, labels) for labels in labellers]
        figures.append(calibration_error((predicted == truth).to_numpy(), probability.to_numpy()))
        print(f"| {Path(path).name} |", " | ".join(f"{figure:.3f}" for figure in figures), "|")


if __name__ == "__main__":
    main(sys.argv[1:])
