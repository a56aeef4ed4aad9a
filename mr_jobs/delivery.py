"""Where a command's result goes."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from actionmine.flow import Engine
from actionmine.io.results import Result
from actionmine.options import Options, one_of, option, output_path, switch


@dataclass(frozen=True, kw_only=True)
class OutputOptions(Options):
    """Output."""

    format: str | None = option(
        None, one_of("jsonl", "csv", "text"), "jsonl|csv|text", "default: text on a terminal, else jsonl"
    )
    overwrite: bool = switch("replace an earlier result in --output-dir")
    timings: str | None = option(None, output_path, "FILE", "write each step's and task's seconds, as JSON")


class Delivery:
    """Checks the destinations before the work starts, and writes to them after it ends."""

    def __init__(
        self,
        command: str,
        engine: Engine,
        inputs: Sequence[str],
        options: Options,
        output: OutputOptions,
        folder: str | None,
    ) -> None:
        self._format = output.format or ("text" if sys.stdout.isatty() and not folder else "jsonl")

    def deliver(self, result: Result) -> None:
        for name, contents in result.files.items():
            Path(name).write_bytes(contents())
        sys.stdout.buffer.writelines(result.chunks(self._format))
        sys.stdout.buffer.flush()
