"""What `job.make_runner()` returns: it runs a command's chain, one mrjob job for each step."""

import contextlib
import io
import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, Any

from actionmine.base.errors import UserError
from actionmine.flow import Engine
from actionmine.flow.engine import Progress
from actionmine.pipelines.calls import open_input
from mr_jobs.arguments import given_options
from mr_jobs.chain import check_chain
from mr_jobs.delivery import Delivery, OutputOptions
from mr_jobs.runners.choice import make_engine
from mr_jobs.runners.flags import OPTIONS_OF, runner_options
from mr_jobs.runners.mrjob_private import ConfiguredRunner
from mr_jobs.runners.urls import check_is_local, with_two_slashes

if TYPE_CHECKING:
    from mr_jobs.command import Command


class ChainRunner(ConfiguredRunner):
    """mrjob's own runners fix every step before the first starts. Ours need the results of earlier ones.

    After `run()`, `summary` holds the lines that the command would print on standard error.
    """

    def __init__(self, job: "Command") -> None:
        name = job.options.runner or "inline"
        given = runner_options(job, name)
        try:
            super().__init__(name, OPTIONS_OF[name], job.options.conf_paths, given)
        except (OSError, ValueError) as error:
            raise UserError(f"mrjob's options: {error}.") from None
        self.job = job
        self.summary: list[str] = []
        self._options = job.make_options(given_options(job.options, job.OPTIONS))
        self._output = job.output_options()
        self._held: IO[bytes] | None = None
        self._counts: dict[str, dict[str, int]] = {}

    def run(self) -> None:
        """Run the chain, write the files that the options name, and keep the result for `cat_output`."""
        if self._held:
            raise ValueError("Job already ran!")
        with contextlib.ExitStack() as on_failure:
            held = on_failure.enter_context(tempfile.TemporaryFile(dir=self.options["local_tmp_dir"]))
            self.run_into(held, Progress(), self._output)
            on_failure.pop_all()
        self._held = held

    def cat_output(self) -> Iterator[bytes]:
        if not self._held:
            raise ValueError("Run the job before streaming output, and inside the `with` block.")
        position = 0
        while chunk := self._read(self._held, position):
            position += len(chunk)
            yield chunk

    def counters(self) -> list[dict[str, dict[str, int]]]:
        """For each of the job's `steps()`, how often it ran and what it counted. Empty if it did not run."""
        names = [step.name for step in self.job.steps()]
        return [{name: self._counts[name]} if name in self._counts else {} for name in names]

    def get_output_dir(self) -> str | None:
        return self.job.options.output_dir and with_two_slashes(self.job.options.output_dir)

    def cleanup(self, mode: Any = None) -> None:
        if self._held:
            self._held.close()
        self._held = None

    def make_engine(self, progress: Progress) -> Engine:
        return make_engine(self.alias, self.options, progress, self.job.OPTIONS.__module__)

    def run_into(self, out: IO[bytes] | None, progress: Progress, output: OutputOptions) -> None:
        """Run the chain, with the result going straight to `out`, and to any --output-dir."""
        job, options = self.job, self._options
        with _as_standard_input(job.stdin), self.make_engine(progress) as engine:
            inputs = [with_two_slashes(name) for name in job.input_names()]
            for name in inputs if self.alias in ("hadoop", "spark") else ():
                check_is_local(name)
            delivery = Delivery(job.NAME, engine, inputs, options, output, self.get_output_dir(), out)
            with delivery.claimed():
                result = job.produce(engine, open_input(inputs, options, engine), options)
                progress.close()
                if output.timings:
                    result.files[output.timings] = lambda: json.dumps(_timings(engine), indent=1).encode()
                delivery.deliver(result)
            steps = [run for run in engine.history if not run.is_reading]
            if job.checks_chain:
                check_chain(job.NAME, job.steps(), steps)
            self._counts = {name: _counts(name, engine) for name in {run.name for run in steps}}
        self.summary = result.summary

    @staticmethod
    def _read(file: IO[bytes], position: int) -> bytes:
        file.seek(position)
        return file.read(1 << 20)


@contextlib.contextmanager
def _as_standard_input(stream: Any) -> Iterator[None]:
    """What `job.sandbox(stdin=...)` was given, a binary file or lines, stands in for standard input."""
    real = sys.stdin
    if stream is getattr(real, "buffer", real):
        yield
        return
    if not hasattr(stream, "read"):
        stream = io.BytesIO(b"".join(line.removesuffix(b"\n") + b"\n" for line in stream))
    sys.stdin = stand_in = io.TextIOWrapper(stream)
    try:
        yield
    finally:
        sys.stdin = real
        stand_in.detach()  # or it would close the caller's file


def _counts(step: str, engine: Engine) -> dict[str, int]:
    runs = [run.reported for run in engine.history if run.name == step]
    counts = sum((reported.tally() for reported in runs if reported.is_at_hand), Counter(runs=len(runs)))
    return dict(counts)


def _timings(engine: Engine) -> list[dict[str, Any]]:
    return [
        {
            "step": run.name,
            "seconds": run.seconds,
            "in_driver": run.in_driver,
            "tasks": [
                {"phase": task.phase, "seconds": task.seconds, "bytes_read": task.bytes_read}
                for task in run.reported.reports()
            ],
        }
        for run in engine.history
    ]
