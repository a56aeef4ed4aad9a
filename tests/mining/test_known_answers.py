import re
import subprocess
import sys

import pandas as pd
import pytest

import actionmine

PAPER = "inputs/paper.csv"
EXAMPLE = {"decision": "D", "source": "d1", "target": "d2", "stable": ["C"], "paper": True, "min_support": 1}
DEMOGRAPHICS = "gender,SeniorCitizen,Partner,Dependents"


def test_the_papers_lers_rules(run):
    records = run("lers", PAPER, "--decision", "D", "--to", "d2", "--paper", "--min-support", 1).records
    assert records[0] == {
        "terms": {"A": "a2", "B": "b2"},
        "decision": {"attribute": "D", "value": "d2"},
        "hits": 3,
        "matches": 3,
    }
    assert ["".join(record["terms"].values()) for record in records] == ["a2b2", "a2c2", "b2c1", "b1c2"]


@pytest.mark.parametrize(
    ("algorithm", "expected"),
    [
        ("sargs", ["(A, a1→a2) ∧ (B, b1→b2)", "(A, a3→a2) ∧ (B, b1→b2)"]),
        ("arogs", ["(A, a1→a2) ∧ (B, →b2)", "(A, a3→a2) ∧ (B, →b2)"]),
    ],
)
def test_the_papers_action_rules(algorithm, expected):
    rules = actionmine.mine(pd.read_csv(PAPER), algorithm=algorithm, min_confidence=0.8, **EXAMPLE)
    assert [rule.text for rule in rules] == ["(C, c1) ∧ (B, b1→b2)", *expected, "(C, c2) ∧ (A, a1→a2)"]
    assert (rules[0].support, rules[0].confidence, rules[0].uplift) == (2, 1.0, 0.375)
    assert rules[0].counts == {"from_matches": 3, "from_hits": 3, "to_matches": 2, "to_hits": 2}
    assert rules.to_pandas()["changes"][0] == "B: b1 → b2"


def test_a_tiny_table_is_interpreted_to_the_same_rules():
    script = (
        "import sys, actionmine\n"
        f"actionmine.mine({PAPER!r}, **{EXAMPLE!r}, significance=1, prune=True)\n"
        f"print(actionmine.mine({PAPER!r}, **{EXAMPLE!r}))\n"
        "assert not {'numba', 'pandas'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.endswith(f"{actionmine.mine(PAPER, **EXAMPLE)}\n")


@pytest.mark.parametrize(
    ("table", "decision", "target", "support", "ignore", "count"),
    [
        ("car", "class", "acc", 2, "", 81),
        ("nursery", "class", "priority", 2, "", 309),
        ("mushroom", "class", "e", 2, "", 1604),
        (
            "adult",
            "income",
            ">50K",
            2,
            "age,fnlwgt,education-num,capital-gain,capital-loss,hours-per-week",
            10117,
        ),
        ("telco", "Churn", "No", 10, "customerID,tenure,MonthlyCharges,TotalCharges", 21897),
    ],
)
def test_lers_counts_of_public_tables(public_data, table, decision, target, support, ignore, count):
    path = public_data / "tables" / f"{table}.csv"
    rules = actionmine.lers(
        path, decision=decision, target=target, min_support=support, ignore=ignore, paper=True
    )
    assert len(rules) == count


def test_the_original_spark_programs_rules(run, public_data):
    folder = public_data / "original"
    files = ["--attributes", folder / "attributes.txt", "--parameters", folder / "parameters.txt"]
    ours = [
        (
            sorted(
                [f"{name} = {value}" for name, value in record["stable"].items()]
                + ["{attribute}, {from} -> {to}".format_map(change) for change in record["changes"]]
            ),
            record["support"],
            round(100 * record["confidence"]),
        )
        for record in run("arogs", *files, folder / "data.txt", "--measure", "one-sided").records
    ]
    theirs = [
        (
            sorted(re.findall(r"\((.*?)\)", line.partition("=>")[0])),
            int(re.search(r"Support: (\d+)", line)[1]),
            int(re.search(r"New Confidence: (\d+)", line)[1]),
        )
        for line in (folder / "spark-output.txt").read_text().splitlines()
    ]
    assert len(ours) == 3293
    assert sorted(ours) == sorted(theirs)


def test_telco_gives_its_contract_rule_and_none_from_noise(public_data):
    telco = pd.read_csv(public_data / "tables" / "telco.csv")
    options = {"decision": "Churn", "source": "Yes", "target": "No", "stable": DEMOGRAPHICS}
    assert actionmine.mine(telco, **options)[0].text == "(Contract, Month-to-month→Two year)"
    shuffled = telco.assign(Churn=telco["Churn"].sample(frac=1, random_state=0).to_numpy())
    assert len(actionmine.mine(shuffled, **options)) == 0
