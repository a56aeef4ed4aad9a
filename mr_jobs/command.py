"""What every command does around its pipeline: options in, one result and a summary out."""

import argparse
import atexit
import gc
import logging
import signal
import sys
import time
from dataclasses import replace
from typing import Any, ClassVar

from mrjob.protocol import StandardJSONValueProtocol, TextValueProtocol

from actionmine.base.errors import UserError
from actionmine.flow import Engine
from actionmine.flow.engine import Progress
from actionmine.io.intake import Intake
from actionmine.io.results import Result
from mr_jobs.arguments import Parser, add_options, given_options, is_ours
from mr_jobs.chain import ChainStep
from mr_jobs.delivery import OutputOptions
from mr_jobs.progress import ShownProgress
from mr_jobs.runners.chain_runner import ChainRunner
from mr_jobs.runners.flags import OPTIONS_OF
from mr_jobs.runners.mrjob_private import JobHooks

logging.getLogger("mrjob").addHandler(logging.NullHandler())

_RUNNER_HELP = """\
Running:
  -r inline|local|hadoop|spark
                        one core (default), all cores, or a cluster
  --num-cores N         tasks at once
  -o DIR, --output-dir DIR
                        write the result to one file in DIR
  -q, --quiet           no progress or summary
  -v, --verbose         also show mrjob's log
mrjob's options for a runner, such as --jobconf, are listed by --help -r RUNNER."""


class Command(JobHooks):
    """A subclass names its options, lists its steps and calls its pipeline. Its docstring heads `--help`."""

    NAME: ClassVar[str]
    EXAMPLE: ClassVar[str]
    OPTIONS: ClassVar[type[Any]]  # Options with a group `read`
    checks_chain: ClassVar[bool] = True  # against what ran; the command line saves the time

    def steps(self) -> list[ChainStep]:
        """Every step that the pipeline may run, in order. A run skips those that it does not need."""
        return []

    def produce(self, engine: Engine, intake: Intake, options: Any) -> Result:
        raise NotImplementedError

    @classmethod
    def run(cls) -> None:
        # Nearly all objects are the libraries' own, and tracing them would take a third of a small run.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        cls.checks_chain = False
        sys.exit(cls.main(sys.argv[1:]))

    @classmethod
    def main(cls, arguments: list[str]) -> int:
        """Run the command, and return its exit status."""
        ending = [
            sign for sign in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(sign) == signal.SIG_DFL
        ]
        for sign in ending:
            signal.signal(sign, signal.default_int_handler)  # clean up as after Ctrl-C
        try:
            cls(arguments).run_job()
        except UserError as error:
            print(f"actionmine {cls.NAME}: {error}", file=sys.stderr)
            return 2
        except KeyboardInterrupt:
            return 130
        except BrokenPipeError:  # as after `| head`
            return 0
        except OSError as error:  # a full disk, say
            print(f"actionmine {cls.NAME}: {error}", file=sys.stderr)
            return 1
        finally:
            for sign in ending:
                signal.signal(sign, signal.SIG_DFL)
        return 0

    def configure_args(self) -> None:
        self.arg_parser = self._our_parser()
        super().configure_args()

    def load_args(self, args: list[str]) -> None:
        del self.arg_parser.error  # mrjob's stand-in, which raises a bare ValueError
        super().load_args(args)

    def _our_parser(self) -> Parser:
        parser = Parser(
            prog=f"actionmine {self.NAME}",
            usage="%(prog)s [options] INPUT...",
            description=f"{self.__doc__}\n\nExample:\n  {self.EXAMPLE}",
            epilog=_RUNNER_HELP,
        )
        add_options(parser, self.OPTIONS)
        add_options(parser, OutputOptions)
        return parser

    def is_ours(self, action: argparse.Action) -> bool:
        return is_ours(action)

    def print_help(self, runner: str | None) -> None:
        self._our_parser().print_help()
        if runner in OPTIONS_OF:
            self.print_runner_help(OPTIONS_OF[runner])

    def make_options(self, given: dict[str, Any]) -> Any:
        return self.OPTIONS.from_keywords(given)

    def output_options(self) -> OutputOptions:
        return OutputOptions(**given_options(self.options, OutputOptions))

    def input_names(self) -> list[str]:
        if not self.options.args and sys.stdin.isatty():
            raise UserError(f"name an input, as in: {self.EXAMPLE}")
        return self.options.args or ["-"]

    def make_runner(self) -> ChainRunner:
        return ChainRunner(self)

    def output_protocol(self) -> Any:
        """`parse_output` yields (None, record), or (None, line) with --format csv or text."""
        is_json = self.output_options().format in (None, "jsonl")
        return StandardJSONValueProtocol() if is_json else TextValueProtocol()

    def execute(self) -> None:
        self.run_job()  # a task is a StepJob, and never a command

    def run_job(self) -> None:
        start = time.perf_counter()
        flags, output = self.options, self.output_options()
        if flags.verbose:
            self.set_up_logging(verbose=True)
        prints = not flags.output_dir if flags.cat_output is None else flags.cat_output
        if not (output.format or flags.output_dir) and self.stdout.isatty():
            output = replace(output, format="text")
        with self.make_runner() as runner:
            progress = Progress() if flags.quiet else ShownProgress()
            runner.run_into(self.stdout if prints else None, progress, output)
        if not flags.quiet:
            lines = [*runner.summary, f"{time.perf_counter() - start:.2f} seconds.\n"]
            self._tell("\n".join(lines))

    def _tell(self, text: str) -> None:
        if self.stderr is getattr(sys.stderr, "buffer", sys.stderr):
            print(text, end="", file=sys.stderr)  # in the terminal's encoding
        else:
            self.stderr.write(text.encode(errors="backslashreplace"))
