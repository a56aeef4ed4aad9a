"""`actionmine NAME ...`, which does what `python -m mr_jobs.NAME ...` does."""

import runpy
import sys

import actionmine
from actionmine.base.errors import unknown

COMMANDS = {
    "arogs": "find action rules in tweets or a table",
    "plan": "choose a few actions, and say what they add up to",
    "lers": "find classification rules",
    "enrich": "turn tweets into the table that arogs mines",
    "recommend": "give each object its best actions",
    "features": "score the terms of labelled text",
    "train": "train a sentiment classifier",
    "predict": "label text with a trained classifier",
    "evaluate": "cross-validate a grid of selectors and classifiers",
    "caaria": "merge labelled texts into fewer rows",
    "cluster": "split text into two sentiment clusters",
    "pack": "pack the dependencies for a cluster's nodes",
}


def main() -> None:
    name = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if name in COMMANDS:
        del sys.argv[1]
        runpy.run_module(f"mr_jobs.{name}", run_name="__main__")
    elif name == "--version":
        print(actionmine.__version__)
    elif name in ("-h", "--help"):
        print("usage: actionmine COMMAND [options] INPUT...\n")
        print(*(f"  {command:<11}{purpose}" for command, purpose in COMMANDS.items()), sep="\n")
        print("\n`actionmine COMMAND --help` shows its options and an example.")
    else:
        print(unknown("command", name, COMMANDS, "actionmine"), file=sys.stderr)
        sys.exit(2)
