"""The command line of bin/bench, its sections and their tables."""

import argparse
import json
import sys
import tempfile
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Callable, Iterable

from ..common import ToolError, build_dir, output_of
from ..peers import PEERS, available_peers
from ..progress import Progress
from ..servers import xvfb
from ..simulator import sim_wrapper
from ..stacks import Stack, arm64_tepui_stack, find_stack, tepui_stack
from .chart import draw_chart
from .measure import (FLOOR, LESS_FLOOR, MESA_SETTINGS, Device, Figures, gl_bench, glmark2_programs, mesa_contenders,
                      null_device, null_radeon, on_null_mali, on_one_core, radeonsi_contenders, read_figures,
                      real_device, vulkan_floor)
from .replays import measure_glmark2, measure_replays

ES2_DRAW_CASES = ["none", "uniform", "texture", "vertex array", "blend", "program", "orphan a buffer"]
DRAW_CASES = [*ES2_DRAW_CASES, "block range"]

Measure = Callable[[Stack], Figures]


@dataclass(frozen=True)
class Row:
    case: str
    tepui: float
    mesa: float
    fastest_mesa: str

    @property
    def ratio(self) -> float:
        return self.mesa / self.tepui


def compare(tepui: Stack, peers: list[Stack], measure: Measure, rounds: int) -> list[Row]:
    """Each stack's lowest figure counts. Rounds take the stacks in turn, so that drift falls on all alike.

    Mesa has a try with each setting, so Tepui has one beside each release.
    """
    best: dict[str, Figures] = {}
    step = len(MESA_SETTINGS)
    stacks = [stack for first in range(0, len(peers), step) for stack in (tepui, *peers[first:first + step])]
    progress = Progress(rounds * len(stacks))
    for _ in range(rounds):
        for stack in list(stacks):
            try:
                figures = measure(stack)
            except ToolError as error:
                if stack is tepui:
                    raise
                print(f"Leaving out Mesa {stack.name}: {error}", file=sys.stderr)
                stacks.remove(stack)
                continue
            known = best.setdefault(stack.name, figures)
            known.update({case: min(value, known[case]) for case, value in figures.items()})
            progress.step(stack.name)
    progress.close()
    floor = min(figures.pop(FLOOR, 0) for figures in best.values())
    for figures in best.values():
        figures.update({case: max(value - floor, 0.1) for case, value in figures.items() if case.endswith(LESS_FLOOR)})
    ours = best.pop(tepui.name)
    if not best:
        raise ToolError("no Mesa release ran")
    return [Row(case, value, *min((figures[case], name) for name, figures in best.items()))
            for case, value in ours.items()]


def print_table(title: str, rows: list[Row]) -> None:
    print(f"\n{title:42}{'Tepui':>14}{'Mesa':>14}{'ratio':>8}  fastest Mesa")
    for row in sorted(rows, key=lambda row: row.ratio):
        print(f"  {row.case:40}{row.tepui:14,.1f}{row.mesa:14,.1f}{row.ratio:7.2f}x  {row.fastest_mesa}")
    ratios = {row.case: row.ratio for row in rows}
    for name, cases in (("ES 2.0's draw cases", ES2_DRAW_CASES), ("all eight draw cases", DRAW_CASES)):
        if all(case in ratios for case in cases):
            print(f"  {'geometric mean of ' + name:68}{geometric_mean(ratios[case] for case in cases):7.2f}x")
    sys.stdout.flush()


def measure_cases(device: Device, group: str, stack: Stack) -> Figures:
    with on_one_core(device):
        return gl_bench(stack, device, [group])[0]


def measure_swaps(device: Device, in_window: bool, stack: Stack) -> Figures:
    """lavapipe has no GBM, and Mesa's own render node shares no buffers."""
    with on_one_core(device), xvfb() if in_window else nullcontext(sim_wrapper(["vangogh"], "--noop")) as server:
        output = output_of([*server, *stack.wrapper, *(device.wrapper if in_window else []),
                            build_dir() / "bench/swaps", "x11" if in_window else "gbm"], timeout=60)
    return read_figures(stack, output)


def measure_compiles(device: Device, name: str, files: list[str], is_cached: bool, stack: Stack) -> Figures:
    """Only glmark2's shaders are all for OpenGL ES."""
    stack = stack if name == "glmark2" else replace(stack, api="gl")
    with tempfile.TemporaryDirectory() as cache:
        if is_cached:
            settings = ["env", "-u", "MESA_SHADER_CACHE_DISABLE", "-u", "TEPUI_CACHE", f"XDG_CACHE_HOME={cache}"]
            device = replace(device, wrapper=[*device.wrapper, *settings])
            gl_bench(stack, device, ["compile", *files])
        figures, usage = gl_bench(stack, device, ["compile", *files])
    case = f"{name}, {len(files)} programs"
    if is_cached:
        return {case + ", cached": figures["compile"]}
    results = {case: figures["compile"], case + ", peak MiB": usage.peak_mib}
    if stack.emulator:  # which translates code when it first runs
        results[case + ", again"] = gl_bench(stack, device, ["recompile", *files])[0]["compile"]
    return results


def measure_start(device: Device, stack: Stack) -> Figures:
    usage = gl_bench(stack, device, ["start"])[1]
    return {"start-up, CPU ms": usage.cpu_ms, "peak MiB": usage.peak_mib, **vulkan_floor(device),
            **({"start-up" + LESS_FLOOR: usage.cpu_ms} if device.is_vulkan else {})}


def shader_tests(paths: Iterable[Path]) -> list[str]:
    files = [str(file) for path in paths for file in (sorted(path.rglob("*.shader_test")) if path.is_dir() else [path])]
    if not files:
        raise ToolError("--shaders names no .shader_test file")
    return files


def plan(args: argparse.Namespace, device: Device, tepui: Stack) -> Iterable[tuple[str, Measure, int]]:
    """The title, the measure and the number of rounds of each table."""
    for group in ("draws", "transfers", "objects"):
        if group in args.only:
            yield f"{group.capitalize()}, CPU ns", partial(measure_cases, device, group), args.rounds
    if "swaps" in args.only and args.driver != "panfrost":  # whose swaps are Radeon's, in src/wsi
        yield "Swaps, CPU ns", partial(measure_swaps, device, args.driver == "zink"), args.rounds
    if "compile" in args.only:
        title, programs = "GLSL to first draw, CPU ms", glmark2_programs()
        for is_cached in (False, True):
            yield title, partial(measure_compiles, device, "glmark2", programs, is_cached), args.rounds
        for path in args.shaders or []:
            yield title, partial(measure_compiles, device, path.name, shader_tests([path]), False), args.rounds
    if "replays" in args.only:
        yield "Replays, µs a frame", partial(measure_replays, device), 3 * args.rounds
    if "glmark2" in args.only and device.kind == "real":
        yield "Frames by the clock, µs", partial(measure_glmark2, device), 1
    if "start" in args.only:
        yield "Process start to first pixel", partial(measure_start, device), 5 * args.rounds


def parse_arguments() -> argparse.Namespace:
    sections = ("draws", "transfers", "objects", "swaps", "compile", "replays", "glmark2", "start")
    parser = argparse.ArgumentParser(description="Measures Tepui's CPU cost against the fastest Mesa, "
                                     "on a device that executes nothing.")
    parser.add_argument("--driver", choices=("zink", "radeon", "panfrost"), default="zink",
                        help="against Mesa's Zink, its radeonsi, or under qemu-user its Panfrost")
    parser.add_argument("--only", nargs="+", choices=sections, default=sections)
    parser.add_argument("--shaders", nargs="+", type=Path, metavar="PATH",
                        help="also compile these .shader_test files, or folders of them")
    parser.add_argument("--end-to-end", action="store_true", help="also measure on lavapipe itself")
    parser.add_argument("--mesa", nargs="+", choices=PEERS, default=list(PEERS), help="the releases to run")
    parser.add_argument("--lavapipe", choices=PEERS, default="25.0.7",
                        help="the Vulkan driver under every stack (25.0.7, which they all run on)")
    parser.add_argument("--rounds", type=int, choices=range(1, 21), default=2, metavar="N")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="also draw the ratios, as SVG")
    return parser.parse_args()


def choose_contest(args: argparse.Namespace) -> tuple[list[Stack], dict[str, Device]]:
    """Mesa's contenders, and the devices by their headings."""
    if args.driver == "panfrost":
        return ([on_null_mali(find_stack("mesa-25.0.7-panfrost"))],
                {"A render node that executes nothing, under qemu-user": Device("null", [])})
    if args.driver == "radeon":
        peer = PEERS["25.0.7"]  # the one with ACO and a render node
        return radeonsi_contenders(peer), {"A render node that executes nothing": null_radeon(peer)}
    devices = {"A device that executes nothing": null_device(PEERS[args.lavapipe])}
    if args.end_to_end:
        devices["End to end on lavapipe"] = real_device(PEERS[args.lavapipe])
    return mesa_contenders(list(available_peers(args.mesa))), devices


def main() -> int:
    args = parse_arguments()
    options = build_dir() / "meson-info/intro-buildoptions.json"
    if not (build_dir() / "bench/gl_bench").exists():
        raise ToolError("not built yet; run bin/setup")
    if {option["name"]: option["value"] for option in json.loads(options.read_text())}["b_ndebug"] == "false":
        print("This build has assertions on, so Tepui's figures are too high.", file=sys.stderr)

    tepui = on_null_mali(arm64_tepui_stack()) if args.driver == "panfrost" else tepui_stack(args.driver)
    peers, devices = choose_contest(args)
    results = []
    charted: list[Row] = []
    for heading, device in devices.items():
        print(f"\n== {heading} ==\n{replace(tepui, wrapper=[*tepui.wrapper, *device.wrapper]).probe()}")
        for title, measure, rounds in plan(args, device, tepui):
            rows = compare(tepui, peers, measure, rounds if device.kind == "null" else 1)
            print_table(title, rows)
            charted += [row for row in rows if device.kind == "null" and "MiB" not in row.case]
            results += [{"device": device.kind, "table": title, **asdict(row), "ratio": row.ratio} for row in rows]
    if args.json:
        args.json.write_text(json.dumps(results, indent=1) + "\n")
    if args.chart:
        ratios = sorted((row.ratio, row.case) for row in charted)
        args.chart.write_text(draw_chart(f"Tepui's {args.driver} driver: times as fast as the fastest Mesa",
                                         [(case, ratio) for ratio, case in ratios]))
    return 0
