"""A test program whose output is read line by line, and that is killed when it stalls."""

import os
import select
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Iterator, Sequence

from .results import Status


class Watched:
    def __init__(self, command: Sequence[str], cwd: Path, timeout: float) -> None:
        self._timeout = timeout
        self._timed_out = False
        self.restart_clock()
        self._process = subprocess.Popen(command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                         stderr=subprocess.STDOUT, start_new_session=True)

    def restart_clock(self) -> None:
        self._since = time.monotonic()

    @property
    def seconds(self) -> float:
        return round(time.monotonic() - self._since, 3)

    def lines(self) -> Iterator[str]:
        """Ends when the program does, or when the clock passes the time limit."""
        assert self._process.stdout
        pending = b""
        with self._process:
            try:
                while True:
                    left = self._timeout - self.seconds
                    if left <= 0 or not select.select([self._process.stdout], [], [], left)[0]:
                        self._timed_out = True
                        break
                    chunk = os.read(self._process.stdout.fileno(), 1 << 16)
                    if not chunk:
                        with suppress(subprocess.TimeoutExpired):
                            self._process.wait(left)
                        break
                    *complete, pending = (pending + chunk).split(b"\n")
                    yield from (line.decode(errors="replace") for line in complete)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(self._process.pid, signal.SIGKILL)
        if pending:
            yield pending.decode(errors="replace")

    @property
    def exited_cleanly(self) -> bool:
        return not self._timed_out and self._process.returncode == 0

    def death(self) -> tuple[Status, str]:
        """What to say of a case that the program didn't finish."""
        if self._timed_out:
            return Status.TIMEOUT, f"no result in {self._timeout:g} s"
        code = self._process.returncode
        return Status.CRASH, f"exit status {code}" if code >= 0 else signal.strsignal(-code) or "killed"
