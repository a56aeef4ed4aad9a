"""What every command does around its pipeline: options in, one result and a summary out."""

import atexit
import gc
import json
import logging
import signal
import sys
import time
from typing import Any, ClassVar

from mrjob.job import MRJob

from actionmine.base.errors import UserError
from actionmine.flow import Engine
from actionmine.flow.engine import Progress
from actionmine.io.intake import Intake
from actionmine.io.results import Result
from actionmine.pipelines.calls import open_input
from mr_jobs.arguments import Parser, add_options, given_options
from mr_jobs.delivery import Delivery, OutputOptions
from mr_jobs.progress import ShownProgress
from mr_jobs.runners.choice import make_engine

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


class Command(MRJob):
    """A subclass names its options and calls its pipeline. Its docstring heads `--help`."""

    NAME: ClassVar[str]
    EXAMPLE: ClassVar[str]
    OPTIONS: ClassVar[type[Any]]  # Options with a group `read`

    def produce(self, engine: Engine, intake: Intake, options: Any) -> Result:
        raise NotImplementedError

    @classmethod
    def run(cls) -> None:
        # Nearly all objects are the libraries' own, and tracing them would take a third of a small run.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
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
        if self.options.label:
            raise UserError("--label is mrjob's name for a job. Name a column with --label-column.")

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

    def _print_help(self, options: Any) -> None:
        self._our_parser().print_help()
        if options.runner:
            super()._print_help(options)

    def make_options(self, given: dict[str, Any]) -> Any:
        return self.OPTIONS.from_keywords(given)

    def run_job(self) -> None:
        start = time.perf_counter()
        options = self.make_options(given_options(self.options, self.OPTIONS))
        output = OutputOptions(**given_options(self.options, OutputOptions))
        if not self.options.args and sys.stdin.isatty():
            raise UserError(f"name an input, as in: {self.EXAMPLE}")
        inputs = self.options.args or ["-"]
        if self.options.verbose:
            self.set_up_logging(verbose=True)
        else:
            logging.getLogger("mrjob").addHandler(logging.NullHandler())
        progress = Progress() if self.options.quiet else ShownProgress()
        with make_engine(self, progress) as engine:
            delivery = Delivery(self.NAME, engine, inputs, options, output, self.options.output_dir)
            result = self.produce(engine, open_input(inputs, options, engine), options)
            progress.close()
            if output.timings:
                result.files[output.timings] = lambda: json.dumps(_timings(engine), indent=1).encode()
            delivery.deliver(result)
        if not self.options.quiet:
            print(*result.summary, f"{time.perf_counter() - start:.2f} seconds.", sep="\n", file=sys.stderr)


def _timings(engine: Engine) -> list[dict[str, Any]]:
    return [
        {
            "step": run.name,
            "seconds": run.seconds,
            "in_driver": run.in_driver,
            "tasks": [
                {"phase": task.phase, "seconds": task.seconds, "bytes_read": task.bytes_read}
                for task in run.output.reports()
            ],
        }
        for run in engine.history
    ]
