"""Progress on standard error: nothing on a short run, a bar on a terminal, else a line per step."""

import sys
import threading
import time
from typing import Any

from actionmine.flow.engine import Progress

_QUIET_SECONDS = 1.0 if sys.stderr.isatty() else 10.0


class ShownProgress(Progress):
    def __init__(self) -> None:
        self._name, self._done = "start", 0
        self._total: int | None = None
        self._started = self._step_started = time.monotonic()
        self._closed = threading.Event()
        # A thread, so that the clock keeps moving through a long task.
        self._thread = threading.Thread(target=self._show, daemon=True)
        self._thread.start()

    def begin(self, name: str, total: int | None = None) -> None:
        self._name, self._total, self._done = name, total, 0
        self._step_started = time.monotonic()

    def advance(self) -> None:
        self._done += 1

    def close(self) -> None:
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
        shown = None
        while not self._closed.wait(0.5):
            if self._name != shown:
                shown = self._name
                print(f"{time.monotonic() - self._started:.0f} s: {shown} ...", file=sys.stderr, flush=True)
