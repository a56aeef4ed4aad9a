"""Polars' threads do not survive a fork, and a child that needs them would wait for ever."""

import os

from actionmine.base.errors import UserError

_users: set[int] = set()  # the process that has started those threads


def refuse_if_forked() -> None:
    """Called where the Python API starts on any work."""
    if _users - {os.getpid()}:
        raise UserError(
            "This process was forked from one that had already used actionmine, whose threads do not "
            'survive a fork. Start workers with multiprocessing.get_context("spawn").Pool(), or pass '
            "that context to ProcessPoolExecutor as mp_context."
        )
    _users.add(os.getpid())
