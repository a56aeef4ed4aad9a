"""What the benchmarks need, checked before any of it is imported."""

import importlib.util
import sys

# The modules that the harness and the peers import, and that an installation without extras may lack.
_MODULES = ("actionmine", "mr_jobs", "psutil", "polars", "numba", "sklearn", "nltk", "matplotlib", "jinja2")


def check_installed() -> None:
    if missing := [name for name in _MODULES if not importlib.util.find_spec(name)]:
        sys.exit(
            f"python -m bench: {sys.executable} lacks {', '.join(missing)}. In the project's folder, run "
            f"`make bench`, or first `{sys.executable} -m pip install -e '.[dev]'`."
        )
