"""How many true rules `--forest` loses, and how many false ones it adds.

python -m bench.accuracy.forest TABLES    # the folder of car.csv, mammographic.csv and telco.csv
"""

import sys
from pathlib import Path

import actionmine

JOBS = {
    "car": {"decision": "class", "source": "unacc", "target": "acc", "stable": "buying,maint,doors"},
    "mammographic": {"decision": "Severity", "source": "1", "target": "0", "stable": "Age"},
    "telco": {
        "decision": "Churn",
        "source": "Yes",
        "target": "No",
        "stable": "gender,SeniorCitizen,Partner,Dependents",
        "ignore": "tenure,MonthlyCharges,TotalCharges",
        "min_support": 10,
    },
}
BASELINES = {"random": "vote", "stratified": "sum"}  # the paper's Hadoop and Spark programs


def rule_texts(path: Path, **options: object) -> set[str]:
    return set(actionmine.mine(path, paper=True, **options).to_polars()["rule"])


def main(tables: Path) -> None:
    print("| Table | True rules | Partitions |", *(f"{s}, {m}: lost | added |" for s, m in BASELINES.items()))
    print("|---" + "|--:" * 6 + "|")
    for name, job in JOBS.items():
        true = rule_texts(tables / f"{name}.csv", **job)
        for count in (2, 4, 8):
            cells = [name, f"{len(true):,}", count]
            for split, merge in BASELINES.items():
                found = rule_texts(tables / f"{name}.csv", forest=count, split=split, merge=merge, **job)
                cells += [f"{len(true - found):,}", f"{len(found - true):,}"]
            print("|", " | ".join(map(str, cells)), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
