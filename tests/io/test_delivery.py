import os
import resource
import runpy
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from actionmine.base.errors import UserError
from actionmine.flow import Engine
from actionmine.io.atomic import write_whole

SCRIPT = str(Path(__file__).with_name("copying.py"))
Copy = runpy.run_path(SCRIPT)["Copy"]
TABLE = b"a,b\nx,y\n"
COPIED = b'{"a":"x","b":"y"}\n'
EARLIER = {"out/actionmine-copy.csv": b"old", "out/notes.txt": b"mine", "saved": b"old", "report": b"old"}
EVERYTHING = ["in.csv", "-o", "out", "--overwrite", "--save", "saved", "--report", "report"]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_bytes(TABLE)
    Path("tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))


@pytest.fixture
def earlier(save):
    for name, contents in EARLIER.items():
        save(contents, name)
    return tree()


@pytest.fixture
def copy(capsysbinary):
    def run(*arguments):
        status = Copy.main(list(arguments))
        out, err = capsysbinary.readouterr()
        return status, out, err.decode()

    return run


def tree():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def start(*arguments, **details):
    details = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | details
    return subprocess.Popen([sys.executable, SCRIPT, *arguments], **details)


def test_a_result_is_one_file_in_a_new_folder(copy):
    assert copy("in.csv", "-o", "new/out", "--save", "new/out/rules.json")[:2] == (0, b"")
    assert tree() == {
        "in.csv": TABLE,
        "new/out/actionmine-copy.jsonl": COPIED,
        "new/out/rules.json": b"saved",
    }


def test_overwrite_is_needed_and_replaces_only_our_own(copy, earlier):
    status, _, message = copy("in.csv", "-o", "out")
    assert (status, tree()) == (2, earlier)
    assert "--overwrite" in message
    assert copy(*EVERYTHING)[0] == 0
    del earlier["out/actionmine-copy.csv"]
    assert tree() == earlier | {"out/actionmine-copy.jsonl": COPIED, "saved": b"saved", "report": b"report"}


@pytest.mark.parametrize(
    "arguments", [EVERYTHING, ["in.csv"], ["in.csv", "--report", "report"], ["in.csv", "-o", "new/out"]]
)
def test_a_late_failure_writes_nothing(copy, earlier, arguments):
    assert copy(*arguments, "--then", "fail") == (2, b"", "actionmine copy: a late failure\n")
    assert tree() == earlier
    assert not Path("new").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("in.csv --save ./in.csv", "this is an input"),
        ("in.csv --save link", "this is an input"),
        ("in.csv --timings twin", "this is an input"),
        ("*.csv --report in.csv", "this is an input"),
        ("out --save out/notes.txt", "this is an input"),
        ("in.csv --rules saved --save saved", "this is an input"),
        ("out/actionmine-copy.csv -o out --overwrite", "this is an input"),
        ("out -o out/deeper", "part of the input"),
        ("in.csv --save new --report ./new", "the same file"),
        ("in.csv -o new --save new/actionmine-copy.jsonl", "the same file"),
        ("in.csv -o new --save new", "is a folder"),
        ("in.csv --save out", "is a folder"),
        ("in.csv --save in.csv/x", "not a folder"),
        ("in.csv -o in.csv", "Not a directory"),
        ("in.csv -o hdfs:///out", "-r hadoop"),
        ("in.csv --save hdfs:///rules", "only a local path"),
    ],
)
def test_destinations_are_checked_before_the_work(copy, earlier, arguments, cause):
    Path("link").symlink_to("in.csv")
    Path("twin").hardlink_to("in.csv")
    before = tree()
    status, out, message = copy(*arguments.split(), "--then", "fail")
    assert (status, out, tree()) == (2, b"", before)
    assert cause in message


@pytest.mark.parametrize(("stream", "mode", "arguments"), [("stdin", "r", "--save"), ("stdout", "a", "-q")])
def test_a_redirected_input_is_not_destroyed(monkeypatch, stream, mode, arguments):
    with Path("in.csv").open(mode) as file:
        monkeypatch.setattr(sys, stream, file)
        assert Copy.main([arguments, "in.csv", "-"]) == 2
    assert tree() == {"in.csv": TABLE}


@pytest.mark.parametrize(
    ("sent", "runner"), [("SIGINT", "local"), ("SIGTERM", "inline"), ("SIGHUP", "inline")]
)
def test_an_interrupt_leaves_earlier_results_and_nothing_else(earlier, sent, runner):
    with start(*EVERYTHING, "-r", runner, "--then", "hang") as process:
        assert process.stderr.readline() == b"hanging\n"
        workers = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(getattr(signal, sent))
        assert (process.communicate(), process.returncode) == ((b"", b""), 130)
    assert tree() == earlier
    assert not list(Path("tmp").iterdir())
    _, left = psutil.wait_procs(workers, timeout=0.5)
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in left)


def test_a_kill_leaves_earlier_results_and_hinders_no_later_run(copy, earlier):
    with start("in.csv", "-o", "new", "--save", "saved", "--report", "report", "--then", "hang") as process:
        assert process.stderr.readline() == b"hanging\n"
        process.kill()
    assert {name: data for name, data in tree().items() if not Path(name).name.startswith(".")} == earlier
    assert copy("in.csv", "-o", "new")[0] == 0


@pytest.mark.parametrize("flags", [[], ["--overwrite"], ["--format", "csv"]])
def test_a_second_run_on_one_folder_is_refused(copy, flags):
    with start("in.csv", "-o", "new/out", "--then", "hang") as process:
        assert process.stderr.readline() == b"hanging\n"
        status, _, message = copy("in.csv", "-o", "new/out", *flags)
        process.terminate()
    assert (status, "another run is writing there" in message) == (2, True)
    assert not Path("new").exists()


def test_a_full_disk_leaves_earlier_results(earlier):
    Path("in.csv").write_bytes(TABLE + b"x,y\n" * 10_000)
    before = tree()
    with start(
        *EVERYTHING, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999))
    ) as process:
        _, message = process.communicate()
    assert (process.returncode, tree(), message.count(b"\n")) == (1, before, 1)
    assert b"out/actionmine-copy.jsonl" in message


def test_head_ends_it_quietly_with_its_files_saved():
    Path("in.csv").write_bytes(TABLE + b"x,y\n" * 50_000)
    with start("in.csv", "--save", "saved") as process:
        assert process.stdout.readline() == COPIED
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    assert Path("saved").read_bytes() == b"saved"


def test_a_clusters_folder_follows_the_same_rules(copy, monkeypatch):
    class Folder(dict):
        def names(self):
            return list(self)

        def put(self, local, name, overwrite):
            assert overwrite
            self[name] = local.read_bytes()

        def remove(self, name):
            del self[name]

    folder = Folder({"actionmine-copy.csv": b"old", "notes": b"mine"})
    monkeypatch.setattr(Engine, "remote_folder", lambda *_: folder)
    assert "--overwrite" in copy("in.csv", "-o", "hdfs:///out")[2]
    assert "part of the input" in copy("hdfs:///out/*.csv", "-o", "hdfs:///out", "--overwrite")[2]
    assert copy("in.csv", "-o", "hdfs:///out", "--overwrite")[0] == 0
    assert folder == {"actionmine-copy.jsonl": COPIED, "notes": b"mine"}


def test_write_whole_keeps_links_and_permissions_and_survives_a_failure():
    def failing():
        yield b"half"
        raise KeyboardInterrupt

    Path("in.csv").chmod(0o600)
    Path("link").symlink_to("in.csv")
    with pytest.raises(KeyboardInterrupt):
        write_whole("link", failing())
    assert tree() == {"in.csv": TABLE, "link": TABLE}
    write_whole(Path("link"), [b"ne", b"w"])
    assert (Path("in.csv").read_bytes(), Path("in.csv").stat().st_mode & 0o777) == (b"new", 0o600)
    with pytest.raises(UserError, match="is a folder"):
        write_whole("tmp", b"")


def test_a_pipe_is_written_to_and_not_replaced():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_whole("pipe", b"through")
    assert (os.read(reader, 99), Path("pipe").is_fifo()) == (b"through", True)
    os.close(reader)
