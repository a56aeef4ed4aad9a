"""Exact action rules from tweets and tables."""

import importlib
from typing import Any

__version__ = "0.2.0"

# Imported on first use, since every task of a job imports this package.
_HOMES = {
    "UserError": "base.errors",
    "mine": "pipelines.arogs",
    "plan": "pipelines.plan",
    "lers": "pipelines.lers",
    "enrich": "pipelines.enrich",
    "recommend": "pipelines.recommend",
    "load_rules": "pipelines.rule_set",
    "Rule": "rules.records",
    "RuleSet": "pipelines.rule_set",
    "features": "pipelines.features",
    "train": "pipelines.train",
    "evaluate": "pipelines.evaluate",
    "load_model": "sentiment.learn.model_file",
    "Model": "sentiment.learn.model_file",
    "TermVectorizer": "pipelines.term_estimators",
    "TermSelector": "pipelines.term_estimators",
    "TermClassifier": "pipelines.classifier_estimators",
    "TextClassifier": "pipelines.classifier_estimators",
    "caaria": "pipelines.caaria",
    "cluster": "pipelines.cluster",
    "Clustering": "pipelines.cluster",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'actionmine' has no attribute {name!r}")
    return getattr(importlib.import_module(f"actionmine.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
