"""The one error that users are meant to see."""

import difflib
from collections.abc import Iterable


class UserError(ValueError):
    """A mistake in the input or options. The message says what is wrong, where, and how to mend it."""


class ClusterError(OSError):
    """The cluster failed, through no mistake in the input or options."""


def unknown(kind: str, name: str, known: Iterable[str], where: str) -> UserError:
    """Refuse `name`, offering the nearest of the `known` names."""
    by_key = {candidate.lower(): candidate for candidate in sorted(known)}
    nearest = difflib.get_close_matches(name.lower(), by_key, n=3, cutoff=0.6)
    if nearest:
        hint = f"Did you mean {' or '.join(repr(by_key[key]) for key in nearest)}?"
    else:
        shown = [repr(candidate) for candidate in list(by_key.values())[:20]]
        hint = f"Choose from {', '.join(shown) or 'nothing'}{', ...' if len(by_key) > 20 else '.'}"
    return UserError(f"{where}: there is no {kind} {name!r}. {hint}")
