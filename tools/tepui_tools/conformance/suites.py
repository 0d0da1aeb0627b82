"""The test suites: how each lists its cases, runs them and reports."""

import ast
import gzip
import json
import re
import sysconfig
import tempfile
import xml.etree.ElementTree as ElementTree
from collections import deque
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Iterable, Iterator, Protocol

from ..common import ROOT, ToolError
from .process import Watched
from .results import FAILURES, Result, Status

# Lines from the Vulkan validation layer, a sanitizer or a GPU model fail a case that otherwise passes.
DIAGNOSTIC = re.compile(r"Validation Error|runtime error:|ERROR: \w+Sanitizer|GPU fault:")
KEPT_LINES = 60


@dataclass(frozen=True)
class Launch:
    wrapper: list[str]
    timeout: float
    extra_arguments: list[str]


class Suite(Protocol):
    batch_size: int

    def cases(self) -> list[str]:
        """Every case of the suite, in its own order."""

    def run(self, batch: list[str], launch: Launch, log: Path | None) -> Iterator[Result]:
        """Runs one process, and gives a result for at least one case. A full log may go to `log`."""


def _result(name: str, status: Status, message: str, process: Watched, output: Iterable[str]) -> Result:
    diagnostic = next((line for line in output if DIAGNOSTIC.search(line)), None)
    assertion = next((line for line in output if "Assertion" in line), None)
    if diagnostic and status not in FAILURES:
        status, message = Status.FAIL, diagnostic[:300]
    elif diagnostic and status == Status.CRASH:
        message = diagnostic[:300]
    elif assertion and status == Status.CRASH:
        message = re.sub(r"^\S+ (\S+) .*Assertion", r"\1 Assertion", assertion)
    return Result(name, status, message, process.seconds, "\n".join(output) if status in FAILURES else "")


def read_case_list(path: Path) -> list[str]:
    lines = map(str.strip, path.read_text(encoding="utf-8-sig", errors="replace").splitlines())
    return list(dict.fromkeys(line for line in lines if line and not line.startswith("#")))


class Deqp:
    batch_size = 250
    STATUSES = {"Pass": Status.PASS, "NotSupported": Status.SKIP, "QualityWarning": Status.WARN,
                "CompatibilityWarning": Status.WARN, "Waiver": Status.WARN, "Fail": Status.FAIL,
                "InternalError": Status.FAIL, "ResourceError": Status.FAIL, "Crash": Status.CRASH,
                "Timeout": Status.TIMEOUT}
    OPENING = re.compile(r"Test case '(.+)'\.\.")
    VERDICT = re.compile(rf"  ({'|'.join(STATUSES)}) \((.*?)\)?$")
    DEFAULTS = ("--deqp-surface-type=pbuffer", "--deqp-gl-config-name=rgba8888d24s8ms0",
                "--deqp-surface-width=256", "--deqp-surface-height=256", "--deqp-watchdog=disable")

    def __init__(self, build: Path, module: str, case_list: Path | None) -> None:
        self._build = build.resolve()
        self._module = module
        self._case_list = case_list
        self._program = self._build / "modules" / module / f"deqp-{module}"
        if not self._program.exists():
            raise ToolError(f"{self._program} doesn't exist; point --deqp at a dEQP build folder")

    def cases(self) -> list[str]:
        return read_case_list(self._case_list or self._must_pass_list())

    def _must_pass_list(self) -> Path:
        cache = self._build / "CMakeCache.txt"
        source = cache.exists() and re.search(r"^CMAKE_HOME_DIRECTORY:\w+=(.*)$", cache.read_text(), re.M)
        pattern = f"external/openglcts/data/**/aosp_mustpass/main/{self._module}-ma[si][tn]*.txt"
        found = sorted(Path(source[1]).glob(pattern)) if source else []
        if not found:
            raise ToolError("the build's sources hold no must-pass list; name a list with --cases")
        return found[0]

    def _arguments(self, case_list: str, launch: Launch, log: Path | None) -> list[str]:
        logging = [f"--deqp-log-filename={log}.qpa"] if log else [
            "--deqp-log-filename=/dev/null", "--deqp-log-images=disable", "--deqp-log-flush=disable",
            "--deqp-log-shader-sources=disable"]
        # dEQP refuses an option that is given twice, so the user's replaces ours.
        words = [*self.DEFAULTS, *logging, f"--deqp-caselist-file={case_list}", *launch.extra_arguments]
        return list({word.partition("=")[0]: word for word in words}.values())

    def run(self, batch: list[str], launch: Launch, log: Path | None) -> Iterator[Result]:
        with tempfile.NamedTemporaryFile("w", suffix=".txt") as case_list:
            print(*batch, sep="\n", file=case_list, flush=True)
            command = [*launch.wrapper, str(self._program), *self._arguments(case_list.name, launch, log)]
            yield from self._follow(Watched(command, self._program.parent, launch.timeout), batch)

    def _follow(self, process: Watched, batch: list[str]) -> Iterator[Result]:
        output: deque[str] = deque(maxlen=KEPT_LINES)
        current = last = None
        finished = False
        for line in process.lines():
            if opening := self.OPENING.match(line):
                current = opening[1]
                process.restart_clock()
            elif current and (verdict := self.VERDICT.match(line)):
                yield (last := _result(current, self.STATUSES[verdict[1]], verdict[2], process, output))
                current = None
                output.clear()
            elif line:
                finished |= line == "DONE!"
                output.append(line)

        if current:
            yield _result(current, *process.death(), process, output)
        elif not last:
            status, message = (Status.MISSING, "not in this build") if finished else process.death()
            yield from (_result(name, status, message, process, output) for name in batch)
        elif last.status not in FAILURES:
            # Trouble after the last verdict, as the context is torn down, belongs to the last case.
            status, message = process.death()
            if process.exited_cleanly or (finished and message == "exit status 1"):  # some case failed
                status, message = last.status, last.message
            if (ending := _result(last.name, status, message, process, output)).status != last.status:
                yield ending


def _desktop_groups() -> re.Pattern[str]:
    """piglit's groups for the versions and extensions of Tepui's desktop contexts, and those of no version."""
    rows = (line.split() for line in (ROOT / "src/gl/api/features.txt").read_text().splitlines())
    extensions = [row[0].removeprefix("GL_").lower() for row in rows if len(row) > 1 and re.search("gl|compat", row[1])]
    versions = [r"!opengl [123]\.\d", r"gl-3\.\d", r"glsl-[13]\.\d0(-compat)?"]
    return re.compile(rf"(?!spec@|wgl@)|spec@({'|'.join(versions + extensions)})@")


class Piglit:
    """Cases come from piglit's own profiles. Each is a process, but shader scripts in a row share one."""

    batch_size = 40
    PROFILES = ("opengl", "shader", "glslparser")
    STATUSES = {"pass": Status.PASS, "warn": Status.WARN, "skip": Status.SKIP}
    INSTALLED = Path(f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/piglit")

    def __init__(self, root: Path, scope: str, case_list: Path | None) -> None:
        """`scope` is "es", "gl", or empty for every case."""
        self._root = root.resolve()
        self._case_list = case_list
        self._commands: dict[str, list[str]] = {}
        groups = _desktop_groups() if scope == "gl" else re.compile("")
        for profile in self.PROFILES:
            path = self._root / f"tests/{profile}.xml.gz"
            if not path.exists():
                raise ToolError(f"{path} doesn't exist; install piglit, or point --piglit at it")
            for test in ElementTree.fromstring(gzip.decompress(path.read_bytes())).iter("Test"):
                options = {option.attrib["name"]: option.attrib["value"] for option in test.iter("option")}
                if "command" not in options or not groups.match(test.attrib["name"]):
                    continue
                if not scope or (scope == "es") == bool(re.search("gles[123]|glsl-es", options["command"])):
                    self._commands[test.attrib["name"]] = self._command(test.attrib["type"], options)

    def _command(self, kind: str, options: dict[str, str]) -> list[str]:
        program, *arguments = ast.literal_eval(options["command"])
        if kind == "gl_builtin":
            arguments[0] = f"tests/{arguments[0]}"
        elif kind in ("gl", "shader"):
            arguments += ["-auto", "-fbo"] if options.get("run_concurrent") == "True" else ["-auto"]
        return [str(self._root / "bin" / program), *arguments]

    def cases(self) -> list[str]:
        return read_case_list(self._case_list) if self._case_list else sorted(self._commands)

    def _start(self, command: list[str], launch: Launch) -> Watched:
        return Watched([*launch.wrapper, "env", f"PIGLIT_SOURCE_DIR={self._root}", *command, *launch.extra_arguments],
                       self._root, launch.timeout)

    def _is_script(self, name: str) -> bool:
        command = self._commands.get(name, [""])
        return command[0].endswith("/shader_runner") and command[2:] == ["-auto", "-fbo"]

    def run(self, batch: list[str], launch: Launch, log: Path | None) -> Iterator[Result]:
        scripts = list(takewhile(self._is_script, batch))
        passed = list(self._run_scripts(scripts, launch)) if len(scripts) > 1 else []
        yield from passed
        if len(passed) < max(len(scripts), 1):
            yield self._run_alone(batch[len(passed)], launch)

    def _run_scripts(self, names: list[str], launch: Launch) -> Iterator[Result]:
        """Stops at the first script that neither passes nor skips, which has to be judged alone."""
        commands = [self._commands[name] for name in names]
        process = self._start([commands[0][0], *(command[1] for command in commands), "-auto", "-fbo",
                               "-report-subtests"], launch)
        left, message = deque(names), ""
        for line in process.lines():
            if line.startswith('PIGLIT: {"subtest"'):
                [verdict] = json.loads(line.removeprefix("PIGLIT:"))["subtest"].values()
                if verdict not in self.STATUSES:
                    return
                yield Result(left.popleft(), self.STATUSES[verdict], message, process.seconds)
                process.restart_clock()
                message = ""
            elif DIAGNOSTIC.search(line):
                return
            elif line and not line.startswith("PIGLIT"):
                message = line[:200]

    def _run_alone(self, name: str, launch: Launch) -> Result:
        if name not in self._commands:
            return Result(name, Status.MISSING, "not in piglit's profiles")
        process = self._start(self._commands[name], launch)
        output: deque[str] = deque(maxlen=KEPT_LINES)
        verdict = None
        for line in process.lines():
            if 'PIGLIT: {"result"' in line:  # the test's own last line may have no end
                verdict = json.loads(line.partition("PIGLIT:")[2])["result"]
            elif line and not line.startswith("PIGLIT:"):
                output.append(line)
        status, message = self.STATUSES.get(verdict or "", Status.FAIL), output[-1][:200] if output else ""
        if verdict is None or (status != Status.FAIL and not process.exited_cleanly):
            status, message = process.death()
        return _result(name, status, message, process, output)
