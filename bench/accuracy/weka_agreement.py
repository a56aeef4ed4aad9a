"""Our scores, CFS and tree beside Weka's, on the same matrix and folds. Needs Debian's weka and a JDK.

python bench/accuracy/weka_agreement.py hcr.csv
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline

from actionmine.pipelines.classifier_estimators import TermClassifier
from actionmine.pipelines.term_estimators import TermSelector, TermVectorizer
from actionmine.sentiment.learn.folds import stratified_folds

WEKA = "/usr/share/java/weka.jar"
METHODS = {
    "cfs": make_pipeline(TermSelector("cfs"), TermClassifier("nb")),
    "reptree": TermClassifier("reptree"),
    "knn": TermClassifier("knn"),
    "nb": TermClassifier("nb"),
    "svm": TermClassifier("svm"),
}


def arff(presence, labels):
    lines = ["@relation terms", *(f"@attribute t{term} numeric" for term in range(presence.shape[1]))]
    lines += ["@attribute class {" + ",".join(map(str, np.unique(labels))) + "}", "@data"]
    lines += [",".join(map(str, row)) for row in np.column_stack([presence.toarray(), labels]).astype(int)]
    return "\n".join(lines)


def ask_weka(presence, labels, folds):
    """Each line of its answer is a name, then a number for each term or text."""
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "terms.arff")
        data.write_text(arff(presence, labels))
        program = Path(__file__).with_name("AskWeka.java")
        command = ["java", "-Xmx3g", "-cp", WEKA, program, data, "".join(map(str, folds))]
        answer = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return {name: np.array(numbers, float) for name, *numbers in map(str.split, answer.splitlines())}


def main(path):
    tweets = pl.read_csv(path)
    presence = TermVectorizer(ngrams=1, min_df=5).fit_transform(tweets["text"])
    labels = np.unique(tweets["label"].to_numpy(), return_inverse=True)[1]
    folds = stratified_folds(labels, np.arange(len(labels)), 10, seed=0)
    weka = ask_weka(presence, labels, folds)
    print(f"{presence.shape[0]} texts, {presence.shape[1]} terms")
    for name in ("ig", "chi2", "su", "gr"):
        ours = TermSelector(name, "all").fit(presence, labels)
        print(f"{name}: greatest difference {np.abs(ours.scores_ - weka[name][ours.columns_]).max():.1e}")
    chosen = set(TermSelector("cfs").fit(presence, labels).columns_)
    print(f"cfs: {len(chosen)} terms, Weka {len(weka['subset'])}, both {len(chosen & set(weka['subset']))}")
    for name, method in METHODS.items():
        predicted = cross_val_predict(method, presence, labels, cv=PredefinedSplit(folds))
        print(
            f"{name}: accuracy {np.mean(predicted == labels):.1%}, Weka {np.mean(weka[name] == labels):.1%}"
        )


if __name__ == "__main__":
    main(sys.argv[1])
