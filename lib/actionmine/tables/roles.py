"""Which columns are the decision, stable, flexible or unused."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from actionmine.base.errors import UserError
from actionmine.tables.options import ColumnOptions

FindColumn = Callable[[str, str], str]  # from a name as typed, and its flag, to a column

MOST_ATTRIBUTES = 2000

# Without a separator or a capital, "id" ends too many words (paid, liquid) to count after just anything.
_OWNERS = "account|case|client|cust|customer|emp|employee|g?u|item|member|order|passenger|patient|product"
_ID_NAME = re.compile(
    rf"(?i:(^|[\W_])(id|id_str|({_OWNERS}|record|row|session|store|student|transaction|tweet|user)id)$"
    r"|^(id[\W_]|(unnamed: 0|row.?number)$))|[a-z]I[Dd]$"
)


@dataclass(frozen=True)
class ColumnRequest:
    """What the user asked of one column."""

    name: str
    is_stable: bool = False
    is_named: bool = False
    is_categorical: bool = False
    cuts: tuple[float, ...] = ()
    is_named_flexible: bool = False
    is_declared: bool = False  # as categories, by the input's format

    @property
    def is_id(self) -> bool:
        return bool(_ID_NAME.search(self.name))


@dataclass(frozen=True)
class Roles:
    decision: ColumnRequest
    attributes: tuple[ColumnRequest, ...]  # the stable ones, then the flexible ones, each by name

    @property
    def requests(self) -> tuple[ColumnRequest, ...]:
        return (self.decision, *self.attributes)

    @property
    def names(self) -> list[str]:
        return [request.name for request in self.requests]


def assign_roles(
    options: ColumnOptions,
    decision: str,
    find: FindColumn,
    candidates: Sequence[str],
    always_stable: Sequence[str] = (),
) -> Roles:
    """`candidates` are flexible unless the options say otherwise."""

    def columns(typed: tuple[str, ...], flag: str) -> set[str]:
        return {find(name, flag) for name in typed if not _means_all(name, flag, candidates)}

    def has_all(typed: tuple[str, ...], flag: str) -> bool:
        return any(_means_all(name, flag, candidates) for name in typed)

    named = {"--decision": {find(decision, "--decision")}}
    for flag, typed in [
        ("--stable", options.stable),
        ("--flexible", options.flexible),
        ("--ignore", options.ignore),
    ]:
        chosen = columns(typed, flag)
        for other, taken in named.items():
            if both := chosen & taken:
                raise UserError(f"{min(both)!r} is in both {other} and {flag}. Give it one role.")
        named[flag] = chosen
    [decision] = named["--decision"]
    taken = set().union(*named.values())
    stable = named["--stable"] | (set(always_stable) - taken)
    flexible = set(named["--flexible"])
    if not options.flexible or has_all(options.flexible, "--flexible"):
        flexible |= set(candidates) - taken - stable
    if len(stable | flexible) > MOST_ATTRIBUTES:
        raise UserError(
            f"{len(stable | flexible):,} columns would be mined, and the limit is {MOST_ATTRIBUTES:,}. "
            "Name fewer with --stable and --flexible."
        )
    cuts = {find(name, "--cuts"): points for name, points in options.cuts}
    categorical = columns(options.categorical, "--categorical")
    if both := categorical & set(cuts):
        raise UserError(f"{min(both)!r} is in both --cuts and --categorical. Choose one.")
    all_categorical = has_all(options.categorical, "--categorical")

    def request(name: str) -> ColumnRequest:
        is_named = name in taken or name in stable or name in categorical or name in cuts
        return ColumnRequest(
            name,
            name in stable,
            is_named,
            all_categorical or name in categorical,
            cuts.get(name, ()),
            name in named["--flexible"],
        )

    return Roles(request(decision), tuple(map(request, [*sorted(stable), *sorted(flexible)])))


def _means_all(name: str, flag: str, columns: Sequence[str]) -> bool:
    return flag in ("--flexible", "--categorical") and name.lower() == "all" and name not in columns
