"""Exact action rules from tweets and tables."""

import importlib
from typing import Any

__version__ = "0.1.0"

# Imported on first use, since every task of a job imports this package.
_HOMES = {
    "UserError": "errors",
    "mine": "api",
    "lers": "api",
    "enrich": "api",
    "recommend": "api",
    "load_rules": "rules.storage",
    "Rule": "rules.records",
    "RuleSet": "rules.rule_set",
    "features": "learn.api",
    "train": "learn.api",
    "evaluate": "learn.api",
    "load_model": "learn.model_file",
    "Model": "learn.model_file",
    "TermVectorizer": "terms.estimators",
    "TermSelector": "terms.estimators",
    "TermClassifier": "learn.estimators",
    "TextClassifier": "learn.estimators",
    "caaria": "reduction.pipeline",
    "cluster": "clustering.pipeline",
    "Clustering": "clustering.pipeline",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'actionmine' has no attribute {name!r}")
    return getattr(importlib.import_module(f"actionmine.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
