from pathlib import Path

import pytest

import actionmine

INPUTS = Path(__file__).parents[2] / "inputs"


@pytest.fixture(scope="session")
def inputs():
    return INPUTS


@pytest.fixture(scope="session")
def mine_customers():
    def mine(data=INPUTS / "customers.csv", **options):
        return actionmine.mine(
            data, decision="churn", source="yes", target="no", stable="region,months", **options
        )

    return mine


@pytest.fixture
def arogs_customers(run):
    change = ["--decision", "churn", "--from", "yes", "--to", "no", "--stable", "region,months"]
    return lambda *more: run("arogs", INPUTS / "customers.csv", *change, *more)
