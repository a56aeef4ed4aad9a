"""Progress on standard error: nothing on a short run, a bar on a terminal, else a line per step."""

import sys
import threading
import time
from typing import Any

from actionmine.base.compiled import when_compiling
from actionmine.flow.engine import Progress

_QUIET_SECONDS = 1.0 if sys.stderr.isatty() else 10.0
_LINE_SECONDS = 20  # between two lines about one step

COMPILING = "Compiling the search for this machine. That takes a few seconds, on the first run only."


class ShownProgress(Progress):
    def __init__(self) -> None:
        self._name, self._done = "start", 0
        self._total: int | None = None
        self._started = self._step_started = time.monotonic()
        self._closed = threading.Event()
        self._has_told_of_compiling = False
        when_compiling(self.compiling)
        # A thread, so that the clock keeps moving through a long task.
        self._thread = threading.Thread(target=self._show, daemon=True)
        self._thread.start()

    def begin(self, name: str, total: int | None = None) -> None:
        self._name, self._total, self._done = name, total, 0
        self._step_started = time.monotonic()

    def advance(self) -> None:
        self._done += 1

    def compiling(self) -> None:
        if not self._has_told_of_compiling:
            self._has_told_of_compiling = True
            print("\r\x1b[K" * sys.stderr.isatty() + COMPILING, file=sys.stderr, flush=True)

    def close(self) -> None:
        when_compiling(None)
        self._closed.set()
        self._thread.join()

    def _show(self) -> None:
        if not self._closed.wait(_QUIET_SECONDS):
            (self._show_bar if sys.stderr.isatty() else self._show_lines)()

    def _show_bar(self) -> None:
        from tqdm import tqdm

        draw: Any = tqdm.status_printer(sys.stderr)
        while not self._closed.wait(0.2):
            elapsed = time.monotonic() - self._step_started
            draw(
                tqdm.format_meter(self._done, self._total, elapsed, ncols=79, prefix=self._name, unit="part")
            )
        draw("")
        sys.stderr.write("\r")

    def _show_lines(self) -> None:
        shown, shown_at = None, 0.0
        while not self._closed.wait(0.5):
            seconds = time.monotonic() - self._started
            if self._name != shown or (self._total and seconds - shown_at >= _LINE_SECONDS):
                shown, shown_at = self._name, seconds
                parts = f", {self._done} of {self._total} parts done" if self._total else ""
                print(f"{seconds:.0f} s: {shown}{parts} ...", file=sys.stderr, flush=True)
