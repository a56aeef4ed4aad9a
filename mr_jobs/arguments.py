"""Turns an options class into command-line flags, beside mrjob's own."""

import argparse
import itertools
from typing import Any, NoReturn

from actionmine.base.errors import UserError, unknown
from actionmine.base.options import Options, boolean, flag_of

_PREFIX = "ours_"  # keeps our values apart from mrjob's in one namespace


class Parser(argparse.ArgumentParser):
    def __init__(self, **details: Any) -> None:
        # With abbreviations, mrjob would take `--sort` for `--sort-bin` and `--reduce` for `--reducer`.
        super().__init__(
            add_help=False,
            allow_abbrev=False,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            **details,
        )

    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized arguments: "):
            flag = message.split()[2].partition("=")[0]
            ours = [name for name, action in self._option_string_actions.items() if is_ours(action)]
            raise unknown("option", flag, ours, "arguments")
        raise UserError(f"{message}. See {self.prog} --help.")


def is_ours(action: argparse.Action) -> bool:
    return action.dest.startswith(_PREFIX)


def add_options(parser: argparse.ArgumentParser, options: type[Options]) -> None:
    """One group of flags per group of options, titled by its docstring."""
    owners: dict[str, tuple[type[Options], Any]] = {}
    for owner, field in options.all_fields():
        owners.setdefault(field.name, (owner, field))
    for owner, pairs in itertools.groupby(owners.values(), lambda pair: pair[0]):
        group = parser.add_argument_group((owner.__doc__ or "").splitlines()[0].rstrip("."))
        for _, field in pairs:
            details = field.metadata
            how: dict[str, Any] = {"metavar": details["metavar"]}
            if details["parse"] is boolean:
                negatable = field.default is None  # its default hangs on other options
                how = {
                    "action": argparse.BooleanOptionalAction if negatable else "store_true",
                    "default": None,
                }
            elif details["repeat"]:
                how["action"] = "append"
            help_text = details["help"].replace("%", "%%")
            group.add_argument(flag_of(field), dest=_PREFIX + field.name, help=help_text, **how)


def given_options(namespace: argparse.Namespace, options: type[Options]) -> dict[str, Any]:
    """What was typed, by field name. A repeated flag's values make one comma list, or else stay a list."""
    given = {}
    for _, field in options.all_fields():
        value = getattr(namespace, _PREFIX + field.name)
        if isinstance(value, list) and not getattr(field.metadata["parse"], "takes_list", False):
            value = ",".join(value)
        if value is not None:
            given[field.name] = value
    return given
