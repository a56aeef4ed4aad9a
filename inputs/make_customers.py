"""Writes customers.csv: synthetic subscribers whose churn hangs on a few planted causes."""

import csv
import random
from pathlib import Path

ROWS = 1500


def customer(number, rng):
    row = {
        "customer": f"C{number:04d}",
        "region": rng.choice(["north", "south", "west"]),
        "months": rng.randint(1, 72),
        "contract": rng.choices(["monthly", "yearly"], [3, 2])[0],
        "support": rng.choices(["basic", "premium"], [2, 1])[0],
        "payment": rng.choice(["invoice", "card", "debit"]),
        "fee": round(rng.uniform(15, 90), 2),
    }
    risk = 0.03
    if row["contract"] == "monthly":
        risk += 0.3 if row["support"] == "basic" else 0.04
        risk += 0.25 * (row["payment"] == "invoice") + 0.2 * (row["fee"] > 60)
    return row | {"churn": "yes" if rng.random() < risk else "no"}


def main():
    rng = random.Random(0)
    rows = [customer(number + 1, rng) for number in range(ROWS)]
    with Path(__file__).with_name("customers.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
