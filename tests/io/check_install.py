"""Installs the last commit as a wheel and from git, and runs the main job from outside the checkout.

    python tests/io/check_install.py python3.11 python3.12 python3.13

It fetches every dependency for each Python, so pytest does not run it.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAPER = "paper.csv --paper --decision D --from d1 --to d2 --stable C --min-support 1 --min-confidence 0.8"
TWEETS = "tweets.jsonl --report report.html"


def output(*command: object, folder: Path) -> bytes:
    return subprocess.run(list(map(str, command)), cwd=folder, check=True, stdout=subprocess.PIPE).stdout


def mined(programs: Path, folder: Path) -> set[tuple[bytes, ...]]:
    """The different results that the two ways to start it and the two runners give."""
    inline = [programs / "python", "-m", "mr_jobs.arogs", "-q", "-r", "inline"]
    local = [programs / "actionmine", "arogs", "-q", "-r", "local"]
    return {
        tuple(output(*command, *job.split(), folder=folder) for job in (PAPER, TWEETS))
        for command in (inline, local)
    }


def main(pythons: list[str]) -> None:
    results = set()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(ROOT / "inputs" / "paper.csv", folder)
        shutil.copy(ROOT / "inputs" / "tweets.jsonl", folder)
        output("git", "clone", "-q", ROOT, "clone", folder=folder)
        output(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "./clone", folder=folder)
        sources = {"wheel": next(folder.glob("*.whl")), "git": f"git+file://{folder}/clone"}
        programs = folder / "venv" / "bin"
        for python in pythons:
            output(python, "-m", "venv", "--clear", "venv", folder=folder)
            for way, source in sources.items():
                output(programs / "pip", "install", "-q", "--no-compile", source, folder=folder)
                results |= mined(programs, folder)
                output(programs / "pip", "uninstall", "-q", "-y", "actionmine", folder=folder)
                assert len(results) == 1, f"{python}, {way}: the rules differ"
                [(paper, tweets)] = results
                assert (paper.count(b"\n"), bool(tweets)) == (4, True)
                print(f"{python}, {way}: the same rules on inline and local", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or [sys.executable])
