from functools import partial
from pathlib import Path

import pytest

import actionmine

INPUTS = Path(__file__).parents[2] / "inputs"
RAW = {"paper": True, "min_support": 2, "certainty": 0.867, "min_confidence": 0, "significance": 0.05}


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


@pytest.fixture(scope="session")
def mine_raw(mine_customers):
    """Rules with raw gains, as version 1 files hold them."""
    return partial(mine_customers, **RAW)


@pytest.fixture
def arogs_raw(arogs_customers):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in RAW.items() if name != "paper"]
    return partial(arogs_customers, "--paper", *flags)


@pytest.fixture
def arogs_customers(run):
    change = ["--decision", "churn", "--from", "yes", "--to", "no", "--stable", "region,months"]
    return lambda *more: run("arogs", INPUTS / "customers.csv", *change, *more)
