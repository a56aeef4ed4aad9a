"""The engines of mrjob's inline and local runners."""

import contextlib
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from pathlib import Path
from typing import IO, Any

from mrjob.inline import InlineMRJobRunner
from mrjob.util import save_current_environment

from actionmine.base.errors import UserError
from actionmine.flow import Dataset, Engine, Step
from actionmine.flow.engine import Progress, deal
from actionmine.flow.spool import dumps, file_in
from mr_jobs.runners.protocols import SpoolProtocol
from mr_jobs.runners.step_job import StepJob

Task = Callable[[], None]

# Workers already fill the cores, so their libraries get one thread each.
ONE_THREAD = dict.fromkeys(["POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


def _invoke(args: list[str], stdin: IO[bytes], stdout: IO[bytes], stderr: IO[bytes], *_: Any) -> None:
    StepJob(args).sandbox(stdin, stdout, stderr).execute()


class _Runner(InlineMRJobRunner):
    """mrjob's simulated cluster, with one mapper per input file and one reducer per key."""

    def __init__(self, run_tasks: Callable[[list[Task]], None], **options: Any) -> None:
        super().__init__(mrjob_cls=StepJob, **options)
        self._run_tasks = run_tasks

    def _invoke_task_func(self, task_type: str, step_num: int, task_num: int) -> Callable[..., None]:
        return partial(_invoke, self._args_for_task(step_num, task_type))

    def _run_multiple(self, funcs: Iterable[Task], num_processes: int | None = None) -> None:
        self._run_tasks(list(funcs))

    def _pick_mapper_split_size(self, input_paths: list[str], step_num: int) -> int:
        return sys.maxsize

    def _num_reducers(self, step_num: int) -> int:
        return sys.maxsize

    def _env_for_task(self, *_: Any) -> dict[str, str]:
        return {}  # tasks run in a process that is already started


class InlineEngine(Engine):
    """Runs each step as an mrjob job, one task at a time, in this process."""

    def _launch(self, step: Step, dataset: Dataset) -> Dataset:
        inputs = deal(dataset.records(*step.reads), self.tasks)
        if not inputs:
            return Dataset()
        protocol = SpoolProtocol(self.spool.folder)
        step_file = file_in(self.spool.folder, dumps(step)).path
        arguments = [f"--step-file={step_file}", f"--spool={self.spool.folder}"]
        arguments += ["--shuffles"] * step.shuffles
        # mrjob takes paths for globs, so it gets relative ones, whatever the temporary folder is called.
        with tempfile.TemporaryDirectory(dir=self.spool.folder) as folder, contextlib.chdir(folder):
            for number, records in enumerate(inputs):
                lines = [protocol.write_stored(*record) + b"\n" for record in records]
                Path(f"input-{number}").write_bytes(b"".join(lines))
            runner = _Runner(
                partial(self._run_job_tasks, step.name),
                steps=StepJob(arguments)._steps_desc(),
                mr_job_script=StepJob.mr_job_script(),
                extra_args=arguments,
                input_paths=[f"input-{number}" for number in range(len(inputs))],
                conf_paths=[],
                local_tmp_dir=".",
            )
            runner.run()
            lines = b"".join(runner.cat_output()).splitlines()
        step_file.unlink()
        return self._checked(map(protocol.read, lines))

    def _run_job_tasks(self, name: str, tasks: list[Task]) -> None:
        self.progress.begin(name, len(tasks))
        for task in tasks:
            task()
            self.progress.advance()


def _start_worker() -> None:
    def end_with_driver() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the driver ends its workers itself
    threading.Thread(target=end_with_driver, daemon=True).start()


def _run_in(folder: Path, task: Task) -> None:
    with contextlib.chdir(folder):
        task()


class LocalEngine(InlineEngine):
    """Runs tasks on every core. Workers outlive their tasks, so each pays for its imports once."""

    def __init__(self, tasks: int | None, progress: Progress, temp_parent: str | None) -> None:
        super().__init__(tasks, progress, temp_parent)
        # Spawned, since Polars can deadlock after a fork.
        self._pool = ProcessPoolExecutor(self.tasks, multiprocessing.get_context("spawn"), _start_worker)
        with save_current_environment():
            os.environ.update(ONE_THREAD)
            for _ in range(self.tasks):  # they start while the driver reads
                self._pool.submit(int)

    def _run_job_tasks(self, name: str, tasks: list[Task]) -> None:
        self.progress.begin(name, len(tasks))
        try:
            for done in as_completed([self._pool.submit(_run_in, Path.cwd(), task) for task in tasks]):
                done.result()
                self.progress.advance()
        except BrokenProcessPool:
            raise UserError(
                f"A worker was killed during '{name}', perhaps for lack of memory. Try fewer --num-cores."
            ) from None

    def close(self) -> None:
        for worker in list(self._pool._processes.values()):
            worker.kill()
        self._pool.shutdown(cancel_futures=True)
        super().close()
