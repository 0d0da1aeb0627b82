"""A progress bar on a terminal; elsewhere, a line now and then."""

import sys
import time


class Progress:
    WIDTH = 24

    def __init__(self, total: int) -> None:
        self._total = total
        self._done = 0
        self._on_terminal = sys.stderr.isatty()
        self._start = self._shown = time.monotonic()

    def step(self, note: str = "") -> None:
        self._done += 1
        now = time.monotonic()
        if now - self._shown < (0.1 if self._on_terminal else 30):
            return
        self._shown = now
        left = round((now - self._start) * (self._total - self._done) / self._done)
        bar = "#" * (self.WIDTH * self._done // self._total)
        line = f"[{bar:{self.WIDTH}}] {self._done}/{self._total}, {left // 60}:{left % 60:02} left  {note}"
        sys.stderr.write(f"\r{line}\033[K" if self._on_terminal else line + "\n")
        sys.stderr.flush()

    def close(self) -> None:
        if self._on_terminal:
            sys.stderr.write("\r\033[K")
