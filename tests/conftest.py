import json
import subprocess
import sys
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from mr_jobs.command import Command
from mr_jobs.progress import COMPILING

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@dataclass
class Run:
    status: int
    out: bytes
    err: str

    @property
    def records(self):
        assert self.status == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]


def _without_compiling(err):
    """That line hangs on which test came first."""
    return err.decode().replace(COMPILING + "\n", "")


def job_class(name):
    members = vars(import_module(f"mr_jobs.{name}")).values()
    return next(
        member
        for member in members
        if isinstance(member, type) and issubclass(member, Command) and vars(member).get("NAME") == name
    )


@pytest.fixture
def make_job():
    return lambda name, *arguments: job_class(name)(["--no-conf", *map(str, arguments)])


@pytest.fixture
def run_job(make_job):
    """A command's records, by mrjob's own way of running a job."""

    def records(name, *arguments, stdin=None):
        job = make_job(name, *arguments).sandbox(stdin=stdin)
        with job.make_runner() as runner:
            runner.run()
            return [record for _, record in job.parse_output(runner.cat_output())]

    return records


@pytest.fixture
def run(capsysbinary):
    """Run a whole command: in this process, or in a new one when `-r` or `stdin` is given."""

    def run_command(name, *arguments, stdin=None):
        arguments = [str(argument) for argument in arguments]
        if "-r" in arguments or stdin is not None:
            line = [sys.executable, "-m", f"mr_jobs.{name}", *arguments]
            done = subprocess.run(line, input=stdin or b"", capture_output=True)
            return Run(done.returncode, done.stdout, _without_compiling(done.stderr))
        capsysbinary.readouterr()
        status = job_class(name).main(arguments)
        out, err = capsysbinary.readouterr()
        return Run(status, out, _without_compiling(err))

    return run_command


@pytest.fixture
def public_data():
    """The folder of public data sets, which only a few tests need."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not here")
    return folder
