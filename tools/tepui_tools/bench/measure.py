"""The stacks that compete, and the measuring of one of them."""

import os
import signal
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Iterator

from ..common import ToolError, build_dir, cache_dir, output_of
from ..peers import ARM64_PEER, PEERS, Peer, write_manifest
from ..servers import weston
from ..stacks import Stack, arm64_gl_bench, find_stack

Figures = dict[str, float]

MESA_SETTINGS: tuple[list[str], ...] = ([], ["GALLIUM_THREAD=0"], ["GALLIUM_THREAD=0", "ZINK_DESCRIPTORS=lazy"])
# The lowest figure of this name is taken off each whose name has that ending.
FLOOR, LESS_FLOOR = "Vulkan's start", ", less Vulkan's"
NO_CACHES = ["env", "TEPUI_CACHE=off", "MESA_SHADER_CACHE_DISABLE=true"]


def mesa_contenders(peers: list[Peer]) -> list[Stack]:
    stacks = [find_stack(f"mesa-{peer.version}-zink") for peer in peers]
    return [replace(stack, name=" ".join([peer.version, *settings]), wrapper=[*stack.wrapper, "env", *settings])
            for peer, stack in zip(peers, stacks) for settings in MESA_SETTINGS]


def radeonsi_contenders(peer: Peer) -> list[Stack]:
    """With ACO, and none of the flags that the model of the chip needs."""
    stack = find_stack(f"mesa-{peer.version}-radeonsi")
    return [replace(stack, name=" ".join([peer.version, "radeonsi", *settings]),
                    wrapper=[*stack.wrapper, "env", "AMD_DEBUG=useaco", *settings]) for settings in MESA_SETTINGS[:2]]


def on_null_mali(stack: Stack) -> Stack:
    return replace(stack, emulator=ARM64_PEER.emulator_on_null_node())


@dataclass(frozen=True)
class Device:
    """The Vulkan device or render node that every stack runs on."""

    kind: str  # null or real, as gl_bench takes it
    wrapper: list[str]
    is_vulkan: bool = False


def null_device(lavapipe: Peer) -> Device:
    manifest = build_dir() / "bench/null_vulkan.json"
    write_manifest(manifest, manifest.with_name("libnull_vulkan.so"))
    return Device("null", [*lavapipe.vulkan_wrapper(manifest),
                           f"TEPUI_BENCH_LAVAPIPE={lavapipe.library_dir / 'libvulkan_lvp.so'}"], True)


def null_radeon(peer: Peer) -> Device:
    return Device("null", peer.null_node_wrapper("vangogh"))


def real_device(lavapipe: Peer) -> Device:
    return Device("real", lavapipe.vulkan_wrapper(), True)


@dataclass(frozen=True)
class Usage:
    output: str
    cpu_ms: float  # of all threads
    peak_mib: float = 0  # the program's own report, since the kernel's count includes its parent's memory


def run_counted(wrapper: list[str], command: list[str], most_seconds: int = 600) -> Usage:
    """The wrapper only sets the environment, so it runs beforehand and its own cost isn't counted."""
    settings = output_of([*NO_CACHES, *wrapper, "env", "-0"]).split("\0")
    environment = dict(setting.split("=", 1) for setting in settings if setting)
    with tempfile.TemporaryFile("w+", errors="replace") as output, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=errors)
        # A Mesa release may spin for ever. RLIMIT_CPU would make the process's CPU clock step in whole ticks.
        watchdog = threading.Timer(most_seconds, os.kill, (process.pid, signal.SIGKILL))
        watchdog.daemon = True
        watchdog.start()
        _, status, usage = os.wait4(process.pid, 0)
        watchdog.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            raise ToolError(f"{Path(command[0]).name} ended with status {process.returncode}: "
                            + errors.read().decode(errors="replace")[-1000:].strip())
        return Usage(output.read(), (usage.ru_utime + usage.ru_stime) * 1000)


def vulkan_floor(device: Device, units_a_ms: float = 1) -> Figures:
    """The CPU time of a bare Vulkan program, if there is Vulkan."""
    if not device.is_vulkan:
        return {}
    return {FLOOR: run_counted(device.wrapper, [str(build_dir() / "bench/vulkan_start")]).cpu_ms * units_a_ms}


@contextmanager
def on_one_core(device: Device) -> Iterator[None]:
    """Waking a do-nothing device's thread costs three times as much if it happens to be on another core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)} if device.kind == "null" else cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def read_figures(stack: Stack, output: str) -> Figures:
    """Of a benchmark's lines of a name, a tab and a number. One more names the renderer, which must be the stack's."""
    lines = dict(line.split("\t", 1) for line in output.splitlines() if "\t" in line)
    stack.check(lines.pop("renderer", ""))
    return {name: float(value.removesuffix(" kB")) for name, value in lines.items()}


def gl_bench(stack: Stack, device: Device, arguments: list[str]) -> tuple[Figures, Usage]:
    program = arm64_gl_bench() if stack.emulator else build_dir() / "bench/gl_bench"
    is_slow = stack.emulator or arguments[0].endswith("compile") or device.kind != "null"
    usage = run_counted([*stack.wrapper, *device.wrapper],
                        [*stack.emulator, str(program), stack.api, device.kind, *arguments], 600 if is_slow else 20)
    figures = read_figures(stack, usage.output)
    return figures, replace(usage, peak_mib=figures.pop("VmHWM:") / 1024)


def glmark2_programs() -> list[str]:
    """The distinct programs that glmark2's scenes build, as Mesa's shader capture records them."""
    folder = cache_dir() / "glmark2-shaders"
    if not folder.exists():
        wrapper = PEERS["22.3.6"].wrapper("llvmpipe")
        with weston() as client, tempfile.TemporaryDirectory(dir=cache_dir()) as scratch:
            captured = Path(scratch, "captured")
            captured.mkdir()
            output_of([*client, *wrapper, f"MESA_SHADER_CAPTURE_PATH={captured}", "glmark2-es2-wayland",
                       "--validate", "--size", "64x64"])
            captured.rename(folder)
    return list({path.read_bytes(): str(path) for path in sorted(folder.glob("*.shader_test"))}.values())
