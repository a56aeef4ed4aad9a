import ast
from collections import Counter
from pathlib import Path


def test_no_two_public_classes_share_a_name():
    sources = [*Path("lib").rglob("*.py"), *Path("mr_jobs").rglob("*.py")]
    nodes = [node for source in sources for node in ast.parse(source.read_text()).body]
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []
