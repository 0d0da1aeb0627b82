"""Places in the checkout, and how a command ends."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Callable, NoReturn, Sequence

ROOT = Path(__file__).resolve().parents[2]


class ToolError(Exception):
    """A problem that the user can fix; it is shown without a traceback."""


def build_dir() -> Path:
    return Path(os.environ.get("TEPUI_BUILD") or ROOT / "build").resolve()


def cache_dir() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tepui-peers"


def output_of(command: Sequence[str | Path], cwd: Path | None = None, timeout: float | None = None) -> str:
    """Runs a command that has to succeed, and returns what it printed."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, cwd=cwd, capture_output=True, text=True, errors="replace",
                              timeout=timeout)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ToolError(str(error)) from error
    if done.returncode != 0:
        raise ToolError(f"{' '.join(words)} ended with status {done.returncode}:\n"
                        + (done.stdout + done.stderr)[-2000:].strip())
    return done.stdout


def run_main(main: Callable[[], int]) -> NoReturn:
    try:
        sys.exit(main())
    except (ToolError, OSError) as error:
        print(f"{Path(sys.argv[0]).name}: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
