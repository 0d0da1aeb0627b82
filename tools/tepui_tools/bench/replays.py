"""Real programs: replays of traces that are recorded once, and glmark2 itself."""

import re
import tempfile
from pathlib import Path

from ..common import ToolError, cache_dir, output_of
from ..demo import SCENES
from ..servers import connect, xvfb
from ..stacks import Stack, tepui_stack
from ..traces import CLIENTS, LLVMPIPE, record
from .measure import Device, Figures, run_counted

FRAMES = 200
PROGRAMS = ("glxgears", "glmark2", "kitty", "gtk4-gears")


def recorded(name: str, display: list[str]) -> Path:
    trace = cache_dir() / f"{name}.trace"
    if not trace.exists():
        with tempfile.TemporaryDirectory(dir=cache_dir()) as folder:
            wrapper = LLVMPIPE if CLIENTS[name].needs_mesa_names else tepui_stack().wrapper
            record(CLIENTS[name], [*display, *wrapper], Path(folder, trace.name), FRAMES)
            Path(folder, trace.name).rename(trace)
    return trace


def measure_replays(device: Device, stack: Stack) -> Figures:
    """The mean is CPU time, with the player's and start-up's. The percentile is by the clock."""
    figures = {}
    with xvfb() as display:
        for name in PROGRAMS:
            usage = run_counted([*display, *stack.wrapper, *device.wrapper],
                                ["glretrace", "--benchmark", "--pframe-times", str(recorded(name, display))])
            ends = [int(end) for end in re.findall(r"^rendering_finished (\d+)", usage.output, re.M)]
            times = sorted((end - start) / 1e6 for start, end in zip(ends, ends[1:]))
            figures[f"{name}, mean"] = usage.cpu_ms / FRAMES
            figures[f"{name}, 99th percentile"] = times[len(times) * 99 // 100]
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
