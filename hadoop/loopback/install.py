"""Lay out a Hadoop home from Maven's jars: launcher, configuration, agent and class archive."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parent
HOME = Path(os.environ.get("ACTIONMINE_HADOOP") or SOURCE.parents[1] / ".hadoop").resolve()
HADOOP = HOME / "bin" / "hadoop"
CLASS_ARCHIVE = HOME / "classes.jsa"
CLASS_LISTS = HOME / "class-lists"
COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"


class ClusterError(Exception):
    """The cluster cannot start; the message says how to mend that."""


def run(*command: str | Path) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        raise ClusterError(f"{Path(command[0]).name} failed:\n{done.stdout[-3000:]}")
    return done.stdout


def find_java() -> tuple[Path, str]:
    """The JDK's folder and version."""
    advice = "the cluster needs a JDK, version 17 to 23 (Debian: apt install openjdk-17-jdk-headless)"
    named = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=named and f"{named}/bin")
    if not java:
        raise ClusterError(f"Java was not found in {named or 'PATH'}: {advice}")
    settings = dict(re.findall(r"(java\.\S+) = (.*)", run(java, "-XshowSettings:properties", "-version")))
    home, version = Path(settings["java.home"]), settings["java.version"]
    if not 17 <= float(settings["java.specification.version"]) <= 23:
        raise ClusterError(f"{java} is Java {version}: {advice}; set JAVA_HOME to choose one")
    if not (home / "bin" / "javac").exists():
        raise ClusterError(f"{home} has no compiler: {advice}")
    return home, version


def install() -> None:
    if not re.fullmatch(r"[\w./+-]+", str(HOME), re.ASCII):
        raise ClusterError(
            f"YARN cannot run from {HOME}, which has a space or symbol in it: "
            "export ACTIONMINE_HADOOP=FOLDER to keep the cluster elsewhere"
        )
    java, version = find_java()
    recipe = (SOURCE.parent / "pom.xml").read_text() + (SOURCE / "LoopbackOnly.java").read_text()
    wanted = hashlib.sha256(f"{recipe}{java}{version}{HOME}".encode()).hexdigest()
    stamp = HOME / "installed"
    if not stamp.exists() or stamp.read_text() != wanted:
        fetch_jars()
        (HOME / "java").unlink(missing_ok=True)
        (HOME / "java").symlink_to(java)
        build_agent()
        CLASS_ARCHIVE.unlink(missing_ok=True)
        stamp.write_text(wanted)
    configure()


def fetch_jars() -> None:
    if not shutil.which("mvn"):
        raise ClusterError("Maven was not found: it fetches Hadoop's jars (Debian: apt install maven)")
    print("Fetching Apache Hadoop through Maven (once)", flush=True)
    shutil.rmtree(HOME / "jars", ignore_errors=True)
    pom, target = SOURCE.parent / "pom.xml", f"-DoutputDirectory={HOME / 'jars'}"
    run("mvn", "-q", "-B", "-f", pom, COPY_JARS, "-DincludeScope=runtime", target)


def build_agent() -> None:
    tools = HOME / "java" / "bin"
    with tempfile.TemporaryDirectory() as folder:
        manifest = Path(folder, "manifest")
        manifest.write_text("Premain-Class: LoopbackOnly\nCan-Redefine-Classes: true\n")
        run(
            tools / "javac", "-proc:none", "-cp", f"{HOME}/jars/*", "-d", folder, SOURCE / "LoopbackOnly.java"
        )
        run(tools / "jar", "cfm", HOME / "loopback-only.jar", manifest, "-C", folder, "LoopbackOnly.class")


def configure() -> None:
    shutil.copytree(SOURCE.parent / "conf", HOME / "conf", dirs_exist_ok=True)
    megabytes = 2048 * ((os.cpu_count() or 1) + 1)  # a task per core, this job's master and the last one's
    place = (SOURCE / "place.xml").read_text()
    place = place.replace("@HOME@", str(HOME)).replace("@MEGABYTES@", str(megabytes))
    place = place.replace("@LARGEST@", str(megabytes - 1024))  # it must fit beside its master
    (HOME / "conf" / "place.xml").write_text(place)
    # HDFS insists on folders for its web pages, which Maven's jars leave out.
    for folder in ("conf/webapps/hdfs", "conf/webapps/datanode", "conf/webapps/static", "bin", "logs"):
        (HOME / folder).mkdir(parents=True, exist_ok=True)
    for name in ("hadoop", "hdfs", "yarn"):
        shutil.copy(SOURCE / "hadoop", HADOOP.with_name(name))
    set_jvm_options(f"-XX:SharedArchiveFile={CLASS_ARCHIVE}" if CLASS_ARCHIVE.exists() else "")


def make_shared_folders() -> None:
    stamp = HOME / "data" / "shared-folders"
    if not stamp.exists():
        run("env", f"HADOOP_HOME={HOME}", SOURCE.parent / "make-folders")
        stamp.touch()


def set_jvm_options(extra: str) -> None:
    (HOME / "jvm.options").write_text(f"{(SOURCE / 'jvm.options').read_text()}{extra}\n")


def archive_classes() -> None:
    """Run one small job and archive the classes it loads, so that later JVMs map them ready parsed."""
    print("Running a first job to archive Hadoop's classes (once)", flush=True)
    shutil.rmtree(CLASS_LISTS, ignore_errors=True)
    CLASS_LISTS.mkdir()
    set_jvm_options(f"-XX:DumpLoadedClassList={CLASS_LISTS}/%p")
    try:
        folder, streaming = f"/tmp/first-job-{os.getpid()}", next(HOME.glob("jars/hadoop-streaming-*"))
        paths = ["-input", (SOURCE / "jvm.options").as_uri(), "-output", folder]
        tasks = ["-mapper", "cat", "-reducer", "cat"]
        run(HADOOP, "jar", streaming, "-D", "mapreduce.job.maps=1", "-files", HADOOP, *paths, *tasks)
        run(HADOOP, "fs", "-rm", "-r", folder)
    finally:
        set_jvm_options("")
    # Each JVM numbers its classes anew, and the last line of one still running may be cut short.
    lines = (line for path in CLASS_LISTS.iterdir() for line in path.read_text().split("\n")[:-1])
    classes = dict.fromkeys(line.split(" id: ")[0] for line in lines if " source: " not in line)
    merged, partial = CLASS_LISTS / "all", CLASS_LISTS / "archive"
    merged.write_text("\n".join(classes) + "\n")
    files = [f"-XX:SharedClassListFile={merged}", f"-XX:SharedArchiveFile={partial}"]
    run(HOME / "java" / "bin" / "java", "-Xshare:dump", *files, "-cp", f"{HOME}/jars/*")
    partial.replace(CLASS_ARCHIVE)
    shutil.rmtree(CLASS_LISTS)
    configure()
