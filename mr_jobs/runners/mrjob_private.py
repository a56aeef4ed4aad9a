"""Every use of mrjob's private names, which is why its version is pinned. A test keeps them here."""

import argparse
import io
import sys
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import IO, Any

from mrjob.inline import InlineMRJobRunner
from mrjob.job import MRJob
from mrjob.options import _print_help_for_runner
from mrjob.runner import MRJobRunner

Task = Callable[[], None]


class JobHooks(MRJob):
    """A job that prints its own help, and knows which of mrjob's flags it was given."""

    def print_help(self, runner: str | None) -> None:
        raise NotImplementedError

    def print_runner_help(self, names: Collection[str]) -> None:
        _print_help_for_runner(names)

    def typed_flags(self) -> dict[str, str]:
        """Those of mrjob's own flags that were given, by option name."""
        typed = {argument.partition("=")[0] for argument in self._cl_args}
        actions = [action for action in self.arg_parser._actions if not self.is_ours(action)]
        actions.sort(key=lambda action: not typed.isdisjoint(action.option_strings))  # --no-x over --x
        return {
            action.dest: max(action.option_strings, key=lambda flag: flag in typed)
            for action in actions
            if action.option_strings and getattr(self.options, action.dest) != action.default
        }

    def is_ours(self, action: argparse.Action) -> bool:
        raise NotImplementedError

    def _print_help(self, options: argparse.Namespace) -> None:
        self.print_help(options.runner)


class ConfiguredRunner(MRJobRunner):
    """Has `options`: those given, on top of mrjob.conf's for this runner, on top of the defaults."""

    def __init__(
        self, alias: str, names: Collection[str], conf_paths: list[str] | None, given: dict[str, Any]
    ) -> None:
        self.alias, self.OPT_NAMES = alias, MRJobRunner.OPT_NAMES | set(names)
        super().__init__(conf_paths=conf_paths, stdin=io.BytesIO(), **given)
        self.options: dict[str, Any] = {name: self._opts[name] for name in names}


class SimulatedCluster(InlineMRJobRunner):
    """mrjob's simulation of a job, with one mapper per input file, and tasks that `run_tasks` runs.

    A task calls `invoke(arguments, stdin, stdout, stderr)`. With no number of `reducers`, each key has one.
    """

    def __init__(
        self,
        invoke: Callable[[list[str], IO[bytes], IO[bytes], IO[bytes]], None],
        run_tasks: Callable[[list[Task]], None],
        reducers: int,
        **options: Any,
    ) -> None:
        super().__init__(conf_paths=[], stdin=io.BytesIO(), **options)
        self.invoke, self.run_tasks, self.reducers = invoke, run_tasks, reducers

    def _invoke_task_func(self, task_type: str, step_num: int, task_num: int) -> Callable[..., None]:
        return partial(_without_folder_and_environment, self.invoke, self._args_for_task(step_num, task_type))

    def _run_multiple(self, funcs: Iterable[Task], num_processes: int | None = None) -> None:
        self.run_tasks(list(funcs))

    def _pick_mapper_split_size(self, input_paths: list[str], step_num: int) -> int:
        return sys.maxsize

    def _num_reducers(self, step_num: int) -> float:
        return self.reducers / 2 or sys.maxsize  # mrjob makes two tasks for each

    def _env_for_task(self, *_: Any) -> dict[str, str]:
        return {}  # tasks run in a process that is already started


def _without_folder_and_environment(invoke: Callable[..., None], *arguments: Any) -> None:
    invoke(*arguments[:-2])


class StreamingHooks:
    """For a subclass of HadoopJobRunner, which is not imported here because that loads pyspark."""

    def streaming_command(self: Any) -> list[str]:
        """The `hadoop jar` line of the one step, whose input and script are on the cluster already."""
        self._upload_mgr = None
        self._create_dir_archives()
        self._create_setup_wrapper_scripts()
        return self._args_for_step(0)

    def _dest_in_wd_mirror(self, path: str, name: str) -> None:
        """Streaming itself uploads any file that is still local."""
