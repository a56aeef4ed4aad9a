"""Fits the PyPI package `action-rules` on one workload, and prints its figures as JSON.

    python -m venv .bench/action-rules && .bench/action-rules/bin/pip install action-rules==2.1.2
    .bench/action-rules/bin/python bench/peers/action_rules_peer.py TABLES telco-small [--predict CSV]

TABLES is the folder of telco.csv and adult.csv. The package pins an older NumPy, hence its own environment;
`WORKLOADS` can be imported from any.
"""

import argparse
import json
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Workload:
    file: str
    change: tuple[str, str, str]  # the decision, from and to
    stable: str
    min_stable: int
    flexible: str
    support: int
    certainty: float

    def our_options(self):
        """The keywords with which `actionmine.mine` does the same job."""
        return dict(zip(("decision", "source", "target"), self.change, strict=True)) | {
            "algorithm": "apriori",
            "paper": True,
            "stable": self.stable,
            "flexible": self.flexible,
            "min_stable": self.min_stable,
            "min_support": self.support,
            "certainty": self.certainty,
            "from_certainty": self.certainty,
            "min_confidence": 0,
        }


_CHURN = ("Churn", "Yes", "No")
WORKLOADS = {
    "telco-small": Workload(
        "telco.csv",
        _CHURN,
        "gender,SeniorCitizen,Partner",
        2,
        "PhoneService,InternetService,OnlineSecurity,DeviceProtection,TechSupport,StreamingTV",
        20,
        0.6,
    ),
    "telco-wide": Workload(
        "telco.csv",
        _CHURN,
        "gender,SeniorCitizen,Partner,Dependents,PhoneService,MultipleLines",
        2,
        "InternetService,OnlineSecurity,OnlineBackup,DeviceProtection,TechSupport,StreamingTV,"
        "StreamingMovies,Contract,PaperlessBilling,PaymentMethod",
        70,
        0.7,
    ),
    "adult": Workload(
        "adult.csv",
        ("income", "<=50K", ">50K"),
        "age_bin,sex,race,native-country,marital-status",
        1,
        "workclass,education,occupation,hours_bin,has_gain,has_loss",
        50,
        0.7,
    ),
    "synthetic": Workload(
        "synthetic.csv", ("outcome", "lost", "kept"), "c0,c1,c2", 1, "c3,c4,c5,c6,c7", 20, 0.7
    ),
}


def fitted(tables, workload):
    """From the file to the rules, as `actionmine.mine` goes."""
    import pandas as pd
    from action_rules import ActionRules

    job = WORKLOADS[workload]
    stable, flexible = job.stable.split(","), job.flexible.split(",")
    decision, source, target = job.change
    columns = [*stable, *flexible, decision]
    table = pd.read_csv(Path(tables, job.file), dtype=str, usecols=columns, na_values="?")
    miner = ActionRules(job.min_stable, 1, job.support, job.certainty, job.support, job.certainty)
    miner.fit(table, stable, flexible, decision, source, target)
    return miner


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", type=Path)
    parser.add_argument("workload", choices=WORKLOADS)
    parser.add_argument("--rules", type=Path, help="write the rules and their measures here, as JSON")
    parser.add_argument("--predict", type=Path, help="time `predict`, warm, on the objects of this file")
    arguments = parser.parse_args()

    import pandas as pd

    miner = fitted(arguments.tables, arguments.workload)
    figures = {"workload": arguments.workload, "rules": len(miner.get_rules().action_rules)}
    if arguments.rules:
        arguments.rules.write_text(miner.get_rules().get_export_notation())
    if arguments.predict:
        objects = [row for _, row in pd.read_csv(arguments.predict, dtype=str).iterrows()]
        miner.predict(objects[0])
        start = time.perf_counter()
        for row in objects:
            miner.predict(row)
        figures["predict_seconds"] = time.perf_counter() - start
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
