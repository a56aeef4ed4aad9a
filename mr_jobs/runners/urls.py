"""Paths as users of Hadoop type them."""

import os
import re

from actionmine.base.errors import UserError
from actionmine.io import files


def with_two_slashes(name: str) -> str:
    """Hadoop reads hdfs:/data as hdfs:///data."""
    return name if os.path.lexists(name) else re.sub(r"^([a-z][a-z0-9+.-]+):/(?!/)", r"\1:///", name)


def check_is_local(name: str) -> None:
    """`hadoop fs` takes a bare path to be on the cluster, and we take it to be on this machine."""
    if name != "-" and "://" not in name and not files.matching_paths(name):
        url = f"hdfs://{name}" if name.startswith("/") else f"hdfs:///user/NAME/{name}"
        raise UserError(
            f"{name}: there is no such file or folder on this machine. For one in HDFS, write {url}."
        )
