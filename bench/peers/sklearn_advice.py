"""Each object's chance and three best actions, by pandas and a logistic regression, as CSV.

    python bench/peers/sklearn_advice.py fit TABLE RULES MODEL
    python bench/peers/sklearn_advice.py advise OBJECTS MODEL

`fit` is not timed. It takes actionmine's rules, so that both try the same changes on the same objects.
`advise` encodes the objects once, and then only the changed columns of the rows that a rule reaches. It
checks neither for impossible changes nor for unseen values, and writes fewer columns.
"""

import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit


def fit(table, rules, model):
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    import actionmine

    rules, table = actionmine.load_rules(rules), pd.read_csv(table)
    columns = rules.layout.attributes
    cuts = {c.name: ([-np.inf, *c.keys, np.inf], list(c.values)) for c in columns if c.is_binned}
    encoders = {
        c.name: StandardScaler() if c.is_binned else OneHotEncoder(sparse_output=False) for c in columns
    }
    parts = [encoder.fit_transform(table[[name]].to_numpy()) for name, encoder in encoders.items()]
    wanted = table[rules.decision["attribute"]] == rules.decision["to"]
    regression = LogisticRegression().fit(np.hstack(parts), wanted)
    weights = dict(
        zip(encoders, np.split(regression.coef_[0], np.cumsum([p.shape[1] for p in parts])), strict=False)
    )
    # What each value adds to the logit. An interval stands for its median.
    adds, lines = {}, {}
    for name, encoder in encoders.items():
        if name in cuts:
            slope = weights[name][0] / encoder.scale_[0]
            lines[name] = slope, -slope * encoder.mean_[0]
            medians = table[name].groupby(pd.cut(table[name], cuts[name][0], labels=cuts[name][1])).median()
            adds[name] = (slope * medians + lines[name][1]).to_dict()
        else:
            adds[name] = dict(zip(encoder.categories_[0], weights[name], strict=True))
    listed = [(rule.stable, list(map(tuple, rule.changes))) for rule in rules]
    Path(model).write_bytes(pickle.dumps((regression.intercept_[0], adds, lines, cuts, listed)))


def advise(objects, model):
    intercept, adds, lines, cuts, rules = pickle.loads(Path(model).read_bytes())
    types = {name: float if name in cuts else "category" for name in adds}
    objects = pd.read_csv(objects, usecols=list(adds), dtype=types, engine="pyarrow")
    parts = {name: objects[name].map(adds[name]).to_numpy(float) for name in adds.keys() - cuts.keys()}
    for name, (edges, labels) in cuts.items():
        parts[name] = lines[name][0] * objects[name].to_numpy() + lines[name][1]
        objects[name] = pd.cut(objects[name], edges, labels=labels)
    logits = intercept + sum(parts.values())
    chances, found = expit(logits), []
    for number, (stable, changes) in enumerate(rules):
        asked = stable | {name: old for name, old, _ in changes}
        rows = np.flatnonzero(np.all([objects[name] == value for name, value in asked.items()], axis=0))
        then = logits[rows] + sum(adds[name][new] - parts[name][rows] for name, _, new in changes)
        found.append(pd.DataFrame({"row": rows, "rule": number, "effect": expit(then) - chances[rows]}))
    advice = pd.concat(found).query("effect >= 0.01").sort_values(["row", "effect"], ascending=[True, False])
    names = pd.factorize(pd.Series([str([name for name, _, _ in changes]) for _, changes in rules]))[0]
    advice = (
        advice.assign(names=names[advice["rule"]]).drop_duplicates(["row", "names"]).groupby("row").head(3)
    )
    texts = pd.Categorical(
        ["; ".join(f"{n}: {old} → {new}" for n, old, new in changes) for _, changes in rules]
    )
    advice = advice.assign(rank=advice.groupby("row").cumcount() + 1, advice=texts[advice["rule"]])
    every = pd.DataFrame({"row": np.arange(len(objects)), "chance": chances})
    write(every.merge(advice.drop(columns="names"), "left", on="row").round(6))


def write(frame):
    """With Arrow, which is several times quicker at it than pandas."""
    import pyarrow as pa
    from pyarrow import csv

    csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), sys.stdout.buffer)


if __name__ == "__main__":
    {"fit": fit, "advise": advise}[sys.argv[1]](*sys.argv[2:])
