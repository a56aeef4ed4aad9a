"""What Spark is started with. The command line wins over the site's settings, and those over ours."""

import os
import re
import shlex
import sys
from pathlib import Path
from typing import Any

import pyspark

from actionmine.base.errors import UserError
from mr_jobs.runners.containers import SMALL_JVM
from mr_jobs.runners.hdfs import LOOPBACK, find_hadoop

# Nothing needs to listen to the network.
_ONE_MACHINE = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.driver.memory": "2g",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
}
_PYTHON_MEGABYTES = 1536  # for each core of an executor, beside its JVM
_PROPERTY = re.compile(r"^[ \t]*(spark\.[^\s=:]+)[ \t]*[=:]?[ \t]*(.*?)[ \t]*$", re.MULTILINE)


class SparkSettings:
    """`options` are mrjob's."""

    def __init__(self, options: dict[str, Any]) -> None:
        self._options = options
        self._given = {name: str(value) for name, value in options["jobconf"].items()}
        typed = dict(pair.partition("=")[::2] for pair in self._arguments("--conf") + self._arguments("-c"))
        self.chosen = self._of_the_site() | self._given | typed
        masters = [options["spark_master"], *self._arguments("--master"), self.chosen.get("spark.master")]
        # Every core, and four tries for each task.
        self.master: str = next(filter(None, masters), None) or os.environ.get("MASTER") or "local[*,4]"
        modes = [options["spark_deploy_mode"], self._given.get("spark.submit.deployMode")]
        if {*modes, *self._arguments("--deploy-mode")} - {None, "client"}:
            raise UserError("--spark-deploy-mode: this command is the driver, so only `client` will do.")
        self._hadoop_conf = _hadoop_conf(options["hadoop_bin"]) if self.master == "yarn" else None
        self.is_loopback = self._hadoop_conf is not None and self._hadoop_conf.resolve() == LOOPBACK / "conf"
        self.is_local = self.master.partition("[")[0] == "local"
        self.is_one_machine = self.is_loopback or self.is_local

    @property
    def python(self) -> str:
        """The executors' Python."""
        if named := self._options["task_python_bin"] or self._options["python_bin"]:
            return shlex.join(named)
        if named := self._options["cmdenv"].get("PYSPARK_PYTHON") or self._given.get("spark.pyspark.python"):
            return named
        if self.is_one_machine:
            return sys.executable
        return self.chosen.get("spark.pyspark.python") or os.environ.get("PYSPARK_PYTHON") or "python3"

    def environment(self, file_systems: list[str]) -> dict[str, str]:
        """The variables by which pyspark starts its JVM, to read these file systems."""
        settings = {name: value for name, value in self._ours().items() if name not in self.chosen}
        settings |= {f"spark.executorEnv.{name}": value for name, value in self._options["cmdenv"].items()}
        settings |= self._given
        if file_systems:  # Spark fetches delegation tokens only for the default one
            name = "spark.kerberos.access.hadoopFileSystems"
            settings[name] = ",".join(filter(None, [self.chosen.get(name), *file_systems]))
        arguments = ["--master", self.master, "--deploy-mode", "client"]
        for name, value in sorted(settings.items()):
            arguments += ["--conf", f"{name}={value}"]
        for flag, option in (("--jars", "libjars"), ("--py-files", "py_files")):
            arguments += [flag, ",".join(self._options[option])] if self._options[option] else []
        arguments += [*self._options["spark_args"], "pyspark-shell"]
        variables = {"PYSPARK_SUBMIT_ARGS": shlex.join(arguments), "PYSPARK_PYTHON": self.python}
        if self.is_one_machine:
            variables["SPARK_LOCAL_IP"] = "127.0.0.1"
        if self._hadoop_conf:
            variables["HADOOP_CONF_DIR"] = str(self._hadoop_conf)
        return variables

    def _ours(self) -> dict[str, str]:
        ours = {"spark.app.name": "actionmine", "spark.ui.showConsoleProgress": "false"}
        if self.is_one_machine:
            ours |= _ONE_MACHINE
        if self.master == "yarn":
            ours["spark.yarn.am.extraJavaOptions"] = ours["spark.executor.defaultJavaOptions"] = SMALL_JVM
        if self.master == "yarn" and not any("executor.memoryOverhead" in name for name in self.chosen):
            cores = [*self._arguments("--executor-cores"), self.chosen.get("spark.executor.cores", "1")][0]
            count = int(cores) if cores.isdecimal() else 1  # Spark refuses the rest itself
            ours["spark.executor.memoryOverhead"] = f"{_PYTHON_MEGABYTES * count}m"
        if self.is_loopback:
            ours["spark.yarn.jars"] = f"local:{_spark_home()}/jars/*"  # or each run uploads them all
        return ours

    def _arguments(self, flag: str) -> list[str]:
        """This flag's values in --spark-args, the last one first."""
        words = self._options["spark_args"]
        values = [
            word.partition("=")[2] or following
            for word, following in zip(words, [*words[1:], ""], strict=False)
            if word.partition("=")[0] == flag
        ]
        return values[::-1]

    def _of_the_site(self) -> dict[str, str]:
        folder = Path(os.environ.get("SPARK_CONF_DIR") or _spark_home() / "conf")
        file = Path([*self._arguments("--properties-file"), str(folder / "spark-defaults.conf")][0])
        return dict(_PROPERTY.findall(file.read_text(errors="replace"))) if file.is_file() else {}


def _spark_home() -> Path:
    return Path(os.environ.get("SPARK_HOME") or pyspark.__path__[0])


def _hadoop_conf(hadoop_bin: list[str] | None) -> Path | None:
    """The folder that the user names, or else that of the cluster which `-r hadoop` would use."""
    if named := os.environ.get("HADOOP_CONF_DIR") or os.environ.get("YARN_CONF_DIR"):
        return Path(named)
    try:
        home = Path(find_hadoop(hadoop_bin)[0]).resolve().parents[1]
    except UserError:
        return None  # the site's spark-env.sh may name one
    folders = (home / "etc" / "hadoop", home / "conf", Path("/etc/hadoop/conf"))
    return next((folder for folder in folders if (folder / "yarn-site.xml").is_file()), None)
