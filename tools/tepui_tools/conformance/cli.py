"""The command line of bin/conformance."""

import argparse
import os
import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

from ..common import ROOT, ToolError, build_dir
from ..peers import PEERS
from ..progress import Progress
from ..servers import SERVERS, connect
from ..simulator import add_sim_option, sim_wrapper
from ..stacks import Stack, find_stack
from . import report
from .expectations import Expectations, suggest
from .results import FAILURES, Journal, Result, Status
from .runner import log_name, run_cases, select
from .suites import Deqp, Launch, Piglit, Suite

DEFAULT_SETTINGS = {
    "LP_NUM_THREADS": "0",  # the jobs already fill the cores
    "GALLIVM_PERF": "nopt",  # optimising in lavapipe takes longer than the drawing that it saves
    "NODEVICE_SELECT": "1",  # Mesa's device-selection layer prints errors outside a desktop session
    "TEPUI_CACHE": "off",
    "MESA_SHADER_CACHE_DISABLE": "true",
}
VALIDATION = ["VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation",
              "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"]


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def shard(text: str) -> tuple[int, int]:
    index, count = map(positive, text.split("/"))
    if index > count:
        raise ValueError(text)
    return index, count


def regex(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"{text!r}: {error}") from error


def parse_arguments(argv: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Runs dEQP or piglit, and compares with expectations. "
                                     "Exits 1 on any unexpected result.")
    parser.add_argument("suite", choices=("gles2", "gles3", "gles31", "egl", "piglit", "piglit-es", "piglit-gl"))
    add = parser.add_argument_group("what runs").add_argument
    add("--deqp", type=Path, default=os.getenv("DEQP_BUILD"), metavar="DIR", help="dEQP build ($DEQP_BUILD)")
    add("--piglit", type=Path, default=Piglit.INSTALLED, metavar="DIR", help="piglit (Debian's package)")
    add("--cases", type=Path, metavar="FILE", help="one name a line (dEQP's must-pass list)")
    add("-t", "--include", type=regex, action="append", default=[], metavar="REGEX")
    add("-x", "--exclude", type=regex, action="append", default=[], metavar="REGEX")
    add("--sample", type=positive, default=1, metavar="N", help="about one case in N")
    add("--shard", type=shard, default=(1, 1), metavar="I/N", help="part I of N, from 1")
    add("--resume", action="store_true", help="keep the last run's results, and run the rest")
    add("--failed", action="store_true", help="run the last run's unexpected cases again")
    add = parser.add_argument_group("where it runs").add_argument
    add("--driver", default="zink", help="a Tepui driver (zink), or a peer such as mesa-22.3.6-zink")
    add_sim_option(add)
    add("--lavapipe", choices=PEERS, help="take the Vulkan driver from this Mesa release")
    add("--validation", action="store_true", help="Vulkan validation with synchronisation; errors fail")
    add("--server", choices=[*SERVERS, "glx"], help="start a private Xvfb or weston; glx is Xvfb, through GLX")
    add("--wrapper", type=shlex.split, default=[], metavar="CMD", help="put before each test program")
    add("--argument", action="append", default=[], metavar="ARG", help="pass on, as --argument=--name=value")
    add = parser.add_argument_group("how it runs").add_argument
    add("-j", "--jobs", type=positive, default=len(os.sched_getaffinity(0)))
    add("--timeout", type=positive, default=120, metavar="SECONDS", help="for one case (120)")
    add("--rerun", type=int, default=20, metavar="N", help="run up to N failures again, alone (20)")
    add("--expectations", type=Path, metavar="FILE",
        help="(DRIVER-fails.txt of tests/conformance, and tepui-fails.txt for Tepui)")
    add("-o", "--output", type=Path, metavar="DIR", help="(build/conformance/DRIVER[-GPU]-SUITE)")
    return parser.parse_args(argv)


def open_suite(args: argparse.Namespace) -> Suite:
    if args.suite.startswith("piglit"):
        return Piglit(args.piglit, args.suite.partition("-")[2], args.cases)
    if not args.deqp:
        raise ToolError("name a dEQP build folder with --deqp or $DEQP_BUILD")
    return Deqp(args.deqp, args.suite, args.cases)


def load_expectations(args: argparse.Namespace) -> Expectations:
    owners = [args.driver] if args.driver.startswith("mesa") else [args.driver, "tepui"]
    known = [path for owner in owners if (path := ROOT / f"tests/conformance/{owner}-fails.txt").exists()]
    expectations = Expectations()
    for path in [args.expectations] if args.expectations else known:
        expectations.add(path.read_text(encoding="utf-8", errors="replace"), str(path))
    return expectations


def configure(stack: Stack, args: argparse.Namespace) -> Stack:
    platform = {None: ("surfaceless", "surfaceless_egl"), "x11": ("x11", "x11_egl"),
                "glx": ("x11", "glx"), "wayland": ("wayland", "wayland")}[args.server]
    settings = [f"EGL_PLATFORM={platform[0]}", f"PIGLIT_PLATFORM={platform[1]}",
                *(f"{name}={os.getenv(name, value)}" for name, value in DEFAULT_SETTINGS.items()),
                *(VALIDATION if args.validation else [])]
    vulkan = PEERS[args.lavapipe].vulkan_wrapper() if args.lavapipe else []
    # A fault ends the program at once, so that it is laid to the right case.
    sim = sim_wrapper(args.sim, "--kill-on-fault")
    return replace(stack, wrapper=["env", *settings, *sim, *stack.wrapper, *vulkan, *args.wrapper])


def execute(suite: Suite, cases: list[str], launch: Launch, args: argparse.Namespace, journal: Journal,
            expectations: Expectations, logs: Path) -> None:
    progress = Progress(len(cases))
    failures: list[str] = []

    def record(result: Result) -> None:
        journal.add(result)
        if result.status in FAILURES and not expectations.allows(result):
            failures.append(result.name)
            if result.output:
                (logs / f"{log_name(result.name)}.txt").write_text(result.output + "\n")
        progress.step(f"{len(failures)} failed")

    run_cases(suite, cases, launch, args.jobs, record)
    progress.close()

    again: dict[str, Result] = {}
    spread = failures[::max(1, len(failures) // max(1, args.rerun))][:max(0, args.rerun)]
    run_cases(suite, spread, launch, args.jobs, lambda result: again.update({result.name: result}), logs)
    for name, result in again.items():
        if result.status not in FAILURES:
            first = journal.results[name]
            journal.add(replace(first, status=Status.FLAKE, message=f"{first.status}: {first.message}"))


def main(argv: list[str] | None = None) -> int:
    args = parse_arguments(argv)
    suite, expectations = open_suite(args), load_expectations(args)
    cases = select(suite.cases(), args.include, args.exclude, args.sample, args.shard)
    run_name = "-".join([args.driver, *args.sim[:1], args.suite])
    output = (args.output or build_dir() / "conformance" / run_name).resolve()
    journal = Journal(output / "results.jsonl")
    if args.failed:
        cases = [name for name in cases if name in journal.results]
    if not cases:
        raise ToolError("no case is selected")

    stack = configure(find_stack(args.driver), args)
    renderer = stack.probe()
    print(f"Renderer: {renderer}", flush=True)
    if not args.resume and not args.failed:
        journal.clear()
        shutil.rmtree(output / "logs", ignore_errors=True)
    (output / "logs").mkdir(parents=True, exist_ok=True)
    pending = [name for name in cases if name not in journal.results
               or (args.failed and not expectations.allows(journal.results[name]))]
    with connect("x11" if args.server == "glx" else args.server) as client:
        launch = Launch([*client, *stack.wrapper, *stack.emulator], args.timeout, args.argument)
        execute(suite, pending, launch, args, journal, expectations, output / "logs")

    results = [journal.results[name] for name in cases]
    unexpected = [result for result in results if not expectations.allows(result)]
    summary = report.summary(results, unexpected)
    report.write_junit(output / "junit.xml", f"{args.suite} on {renderer}", results, expectations)
    (output / "summary.txt").write_text(f"Renderer: {renderer}\n{summary}")
    (output / "unexpected.txt").write_text("".join(f"{r.name},{r.status},{r.message}\n" for r in unexpected))
    (output / "suggested-fails.txt").write_text(suggest(unexpected))
    print(f"{summary}Details: {output}")
    return 1 if unexpected else 0
