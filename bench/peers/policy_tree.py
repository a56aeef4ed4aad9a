"""EconML's DRPolicyTree. It takes one treatment column, so its own estimates pick the best of them.

python policy_tree.py TABLE.csv STABLE,COLUMNS prints the seconds and that column, and writes each row's
value for it to TABLE.npy.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from econml.policy import DRPolicyTree
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor


def policy(table, stable):
    outcome = (table.pop("outcome") == "good").to_numpy(float)
    groups = pd.get_dummies(table[stable], dtype=float)
    best = None
    for column in table.columns.difference(stable):
        others = pd.get_dummies(table.drop(columns=[*stable, column]), dtype=float)
        held, values = pd.factorize(table[column], sort=True)
        # Boosting, as the confounding is not linear. It is also far quicker than the default's model search.
        tree = DRPolicyTree(
            max_depth=2,
            model_regression=HistGradientBoostingRegressor(),
            model_propensity=HistGradientBoostingClassifier(),
            random_state=0,
        ).fit(outcome, held, X=groups, W=others)
        worths = np.column_stack([np.zeros(len(table)), tree.predict_value(groups)])
        chosen, rows = tree.predict(groups), np.arange(len(table))
        promised = (worths[rows, chosen] - worths[rows, held]).sum()
        if best is None or promised > best[0]:
            best = promised, column, values[chosen].tolist()
    return best[1:]


if __name__ == "__main__":
    path, stable = sys.argv[1], sys.argv[2].split(",")
    policy(pd.read_csv(path, nrows=1000), stable)  # as warm as ours
    start = time.perf_counter()
    column, values = policy(pd.read_csv(path), stable)
    print(json.dumps({"seconds": time.perf_counter() - start, "column": column}))
    np.save(Path(path).with_suffix(".npy"), np.array(values))
