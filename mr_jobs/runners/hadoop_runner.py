"""mrjob's Hadoop runner, for files that are in HDFS already and a job that must end with the driver."""

import logging
import re
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mrjob.hadoop import HadoopJobRunner
from mrjob.logs.step import _interpret_hadoop_jar_command_stderr

from mr_jobs.runners.hdfs import ClusterError, Hdfs, literal
from mr_jobs.runners.shipping import refuse_unfit_nodes

log = logging.getLogger("mrjob.hadoop")

Counters = dict[str, dict[str, int]]

_JOB = re.compile(r"Running job: job_(\w+)")
_PROGRESS = re.compile(r"map (\d+)% reduce (\d+)%")
_TRACEBACK = re.compile(r"^Traceback .*\n(?: .*\n)+.*", re.MULTILINE)
_SUBMIT_SECONDS = 60


class StreamingRunner(HadoopJobRunner):
    """Starts one JVM for a job, where mrjob would start one more for each file, folder and check."""

    def get_hadoop_version(self) -> str:
        return "3"  # only picks the names of settings, which have not changed since version 2

    def _dest_in_wd_mirror(self, path: str, name: str) -> None:
        """Streaming itself uploads any file that is still local."""

    def run_step(self, hdfs: Hdfs, on_progress: Callable[[int, int], None]) -> Counters:
        """Run the job and return its counters, which Hadoop may have lost."""
        self._upload_mgr = None
        try:
            self._create_dir_archives()
            self._create_setup_wrapper_scripts()
            client = _Client(self._args_for_step(0), on_progress)
            try:
                status = client.wait()
            except BaseException:
                client.kill_job(hdfs)
                raise
        finally:
            self._cleanup_local_tmp()
        # With no history server, the client can crash when a job ends between two of its questions.
        if status and not (client.job and hdfs.list(f"{literal(self._output_dir)}/_SUCCESS")):
            raise self._failure(client)
        outcome: dict[str, Any] = _interpret_hadoop_jar_command_stderr(client.lines)
        return outcome.get("counters", {})

    def _failure(self, client: "_Client") -> ClusterError:
        refuse_unfit_nodes("".join(client.lines))
        causes = [line.strip() for line in client.lines if re.search(r"ERROR|Error|Exception|failed", line)]
        message = "\n".join(list(dict.fromkeys(causes))[-5:] or client.lines[-5:])
        if not client.job:
            return ClusterError(f"Hadoop did not take the job:\n{message}")
        application = f"application_{client.job}"
        cause = self._task_traceback(application) or message
        return ClusterError(f"The job failed; see the logs of {application}.\n{cause}")

    def _task_traceback(self, application: str) -> str | None:
        """From --hadoop-log-dirs on this machine. Each of mrjob's other guesses would cost a JVM."""
        for folder in self._opts["hadoop_log_dirs"]:
            for path in Path(folder).glob(f"userlogs/{application}/*/stderr"):
                if found := _TRACEBACK.search(path.read_text(errors="replace")):
                    return found[0]
        return None


class _Client:
    """A running `hadoop jar`. Ending it does not end its job."""

    def __init__(self, command: list[str], on_progress: Callable[[int, int], None]) -> None:
        self.job = ""
        self.lines: list[str] = []
        self._on_progress = on_progress
        self._submitted_or_ended = threading.Event()
        log.debug("> %s", command)
        # In a session of its own, so that Ctrl-C cannot end it before it has named its job.
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            start_new_session=True,
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                log.info("  %s", line.rstrip())
                self.lines.append(line)
                if job := _JOB.search(line):
                    self.job = job[1]
                    self._submitted_or_ended.set()
                elif progress := _PROGRESS.search(line):
                    self._on_progress(int(progress[1]), int(progress[2]))
        self._submitted_or_ended.set()

    def wait(self) -> int:
        status = self._process.wait()
        self._reader.join()
        return status

    def kill_job(self, hdfs: Hdfs) -> None:
        try:
            self._submitted_or_ended.wait(_SUBMIT_SECONDS)
        finally:
            self._process.terminate()
            if self.job:
                hdfs.clean_up("job", "-kill", f"job_{self.job}")
            self._process.wait()
