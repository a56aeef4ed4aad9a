"""Which of mrjob's flags each runner acts on. The others are refused, where mrjob would ignore them."""

from typing import Any

from mrjob.compat import translate_jobconf

from actionmine.base.errors import UserError
from mr_jobs.runners.mrjob_private import JobHooks

MAPS, REDUCES = "mapreduce.job.maps", "mapreduce.job.reduces"

_ONE_MACHINE = frozenset({"jobconf", "local_tmp_dir", "num_cores"})
_CLUSTER = _ONE_MACHINE | {
    *("cmdenv", "hadoop_bin", "libjars", "py_files", "python_bin", "task_python_bin", "upload_archives")
}

# By mrjob's names, which are also those of mrjob.conf.
OPTIONS_OF = {
    "inline": _ONE_MACHINE,
    "local": _ONE_MACHINE,
    "hadoop": _CLUSTER
    | {"cleanup", "hadoop_extra_args", "hadoop_streaming_jar", "hadoop_tmp_dir"}
    | {"setup", "sh_bin", "upload_dirs", "upload_files"},
    "spark": _CLUSTER | {"spark_args", "spark_deploy_mode", "spark_master"},
}
_OF_THE_JOB = {"cat_output", "conf_paths", "help", "output_dir", "quiet", "runner", "verbose"}


def runner_options(job: JobHooks, runner: str) -> dict[str, Any]:
    """The runner's options as they were typed."""
    if runner not in OPTIONS_OF:
        raise UserError(f"-r: expected inline, local, hadoop or spark, but got {runner!r}.")
    for name, flag in job.typed_flags().items():
        if name == "label":
            raise UserError("--label is mrjob's name for a job. Name a column with --label-column.")
        if name not in OPTIONS_OF[runner] | _OF_THE_JOB:
            others = " or ".join(f"-r {other}" for other, names in OPTIONS_OF.items() if name in names)
            cure = f"Leave it out, or use {others}" if others else "No runner uses it, so leave it out"
            raise UserError(f"{flag} has no effect with -r {runner}. {cure}.")
    if runner in ("inline", "local"):
        for setting in with_current_names(job.options.jobconf or {}).keys() - {MAPS, REDUCES}:
            raise UserError(
                f"--jobconf {setting} has no effect with -r {runner}, which knows only {MAPS} and {REDUCES}. "
                "Leave it out, or use -r hadoop or -r spark."
            )
    return {name: getattr(job.options, name) for name in OPTIONS_OF[runner]}


def with_current_names(jobconf: dict[str, Any]) -> dict[str, Any]:
    """Hadoop lets a setting's old name, such as mapred.reduce.tasks, win over its new one."""
    return {translate_jobconf(name, "3"): value for name, value in jobconf.items()}


def take_count(jobconf: dict[str, Any], setting: str) -> int:
    """0 if it is not set. No reducers would mean a wrong result, so 0 is also no setting."""
    text = str(jobconf.pop(setting, 0))
    if not text.isdecimal():
        raise UserError(f"--jobconf {setting}: expected a whole number, but got {text!r}.")
    return int(text)
