"""Real GLX programs, recorded with apitrace so that any stack can draw the same frames."""

import json
import os
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from .common import ToolError, output_of

LLVMPIPE = ["env", "-u", "__EGL_VENDOR_LIBRARY_FILENAMES", "LIBGL_ALWAYS_SOFTWARE=1", "GALLIUM_DRIVER=llvmpipe"]


@dataclass(frozen=True)
class Client:
    command: list[str]
    frames: int = 6  # enough for its picture to have settled
    # apitrace mixes up framebuffers of one name in two contexts, and only Mesa's names never repeat.
    needs_mesa_names: bool = False


TYPING = "for i in $(seq 2000); do printf '\\033[3%dm%s Tepui ' $((i % 7 + 1)) $i; sleep 0.02; done"
CLIENTS = {
    "glxgears": Client(["glxgears"]),
    "glmark2": Client(["glmark2", "--size=300x300", "--benchmark=jellyfish"]),
    "kitty": Client(["kitty", "--config", "NONE", "-o", "update_check_interval=0", "sh", "-c", TYPING], frames=12),
    "gtk4-gears": Client(["env", "GSK_RENDERER=gl", "GDK_DEBUG=gl-glx", "GTK_A11Y=none", "gtk4-demo", "--run=gears"],
                         needs_mesa_names=True),
    "neverball": Client(["env", "SDL_AUDIODRIVER=dummy", "/usr/games/neverball"], frames=30),
}


def count_frames(trace: Path) -> int:
    report = subprocess.run(["apitrace", "info", trace], capture_output=True, text=True)
    return int(json.loads(report.stdout)["FramesCount"]) if report.returncode == 0 and report.stdout else 0


def record(client: Client, wrapper: Sequence[str], trace: Path, frames: int = 0) -> None:
    """Runs the program until it has drawn enough. `wrapper` names the X server and the stack."""
    frames = frames or client.frames
    whole, log = trace.with_suffix(".whole"), trace.with_suffix(".log")
    command = [*wrapper, "env", f"HOME={trace.parent}", "FLUSH_EVERY_MS=100", "apitrace", "trace",
               f"--output={whole}", *client.command]
    deadline = time.monotonic() + 90
    with log.open("wb") as output, subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                                                    start_new_session=True) as process:
        try:
            while not whole.exists() or count_frames(whole) < frames:
                if process.poll() is not None or time.monotonic() > deadline:
                    raise ToolError(f"{trace.stem} drew too few frames:\n" + log.read_text(errors="replace")[-2000:])
                time.sleep(0.3)
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    output_of(["apitrace", "trim", f"--frames=0-{frames - 1}", f"--output={trace}", whole])
    whole.unlink()


def last_frame(wrapper: Sequence[str], trace: Path, name: str) -> Path:
    """Replays the trace, and returns a PNG file of the last frame."""
    output_of([*wrapper, "glretrace", "--benchmark", f"--snapshot-prefix={trace.parent / name}-", trace],
              timeout=400)
    return max(trace.parent.glob(f"{name}-*.png"))
