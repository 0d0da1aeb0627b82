"""Real programs: replays of traces that are recorded once, and glmark2 itself."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

from .. import arm64, debian
from ..common import ToolError, cache_dir, output_of
from ..demo import SCENES
from ..servers import connect, xvfb
from ..stacks import Stack, tepui_stack
from ..traces import CLIENTS, LLVMPIPE, record
from .measure import LESS_FLOOR, Device, Figures, run_counted, vulkan_floor

FRAMES = 200
PROGRAMS_FOR_GL_3_1 = ("glxgears", "glmark2")  # where Mesa's Panfrost stops
PROGRAMS = (*PROGRAMS_FOR_GL_3_1, "kitty", "gtk4-gears")
# With what it loads, beyond the peer's sysroot.
ARM64_PLAYER = ("apitrace", "libwaffle-1-0", "libgl1", "libglx0", "libx11-6", "libpng16-16", "libproc2-0", "libbrotli1",
                "libudev1", "libsystemd0", "libcap2", "libgcrypt20", "libgpg-error0", "liblz4-1")


def recorded(name: str) -> Path:
    trace = cache_dir() / f"{name}.trace"
    if not trace.exists():
        with xvfb() as display, tempfile.TemporaryDirectory(dir=cache_dir()) as folder:
            wrapper = LLVMPIPE if CLIENTS[name].needs_mesa_names else tepui_stack().wrapper
            record(CLIENTS[name], [*display, *wrapper], Path(folder, trace.name), FRAMES)
            Path(folder, trace.name).rename(trace)
    return trace


def player(stack: Stack) -> list[str]:
    if not stack.emulator:
        return ["eglretrace"]
    prefix = cache_dir() / "apitrace-arm64"
    if not (prefix / "usr/bin/eglretrace").exists():
        debian.unpack_foreign(prefix, "arm64", ARM64_PLAYER)
    libraries = ":".join(str(prefix / folder / arm64.TRIPLET) for folder in ("lib", "usr/lib"))
    return [*stack.emulator, "-E", f"LD_LIBRARY_PATH={libraries}", str(prefix / "usr/bin/eglretrace")]


def frame_times(wrapper: list[str], stack: Stack, name: str) -> list[float]:
    """In microseconds by the clock, shortest first. The player waits for each frame."""
    command = [*player(stack), "--benchmark", "--pframe-times", str(recorded(name))]
    output = run_counted(wrapper, command, 60).output
    ends = [int(end) for end in re.findall(r"^rendering_finished (\d+)", output, re.M)]
    if len(ends) < FRAMES:
        raise ToolError(f"{name} stopped after {len(ends)} frames")
    return sorted((end - start) / 1e3 for start, end in zip(ends, ends[1:]))


def measure_replays(device: Device, stack: Stack) -> Figures:
    """The mean is CPU time, with the player's and start-up."""
    wrapper = [*stack.wrapper, *device.wrapper, "env", "WAFFLE_PLATFORM=surfaceless_egl"]
    replace(stack, wrapper=wrapper).probe()
    figures = vulkan_floor(device, 1e3 / FRAMES)
    for name in PROGRAMS_FOR_GL_3_1 if stack.emulator else PROGRAMS:
        times = frame_times(wrapper, stack, name)
        figures[f"{name}, 99th percentile"] = times[len(times) * 99 // 100]
        figures[f"{name}, slowest"] = times[-1]
        usage = run_counted(wrapper, [*player(stack), "--benchmark", str(recorded(name))], 60)
        figures[f"{name}, mean{LESS_FLOOR if device.is_vulkan else ''}"] = usage.cpu_ms * 1e3 / FRAMES
    return figures


def measure_glmark2(device: Device, stack: Stack) -> Figures:
    """With its swaps, in a private weston."""
    with connect("wayland") as client:
        output = output_of([*client, *stack.wrapper, *device.wrapper, "glmark2-es2-wayland",
                            *(f"--benchmark={scene}:duration=1" for scene in SCENES)])
    score = re.search(r"glmark2 Score: ([1-9]\d*)", output)
    if not score:
        raise ToolError("glmark2 gave no score")
    stack.check(" | ".join(re.findall(r"GL_(?:RENDERER|VERSION): +(.*)", output)))
    return {"glmark2, a million over its score": 1e6 / int(score[1])}
