"""The result of a case, and the journal that lets a run resume."""

import json
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path


class Status(StrEnum):
    PASS = "Pass"
    WARN = "Warn"
    SKIP = "Skip"
    FAIL = "Fail"
    CRASH = "Crash"
    TIMEOUT = "Timeout"
    MISSING = "Missing"  # listed, but not in the test program
    FLAKE = "Flake"  # failed, then passed when run alone


FAILURES = (Status.FAIL, Status.CRASH, Status.TIMEOUT)


@dataclass(frozen=True)
class Result:
    name: str
    status: Status
    message: str = ""
    seconds: float = 0.0
    output: str = ""  # what a failing case printed


class Journal:
    """One JSON object a line, appended as results come. A later line for a case replaces an earlier one."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.results: dict[str, Result] = {}
        for line in path.read_text(errors="replace").splitlines() if path.exists() else ():
            try:
                fields = json.loads(line)
                fields["status"] = Status(fields["status"])
                self.results[fields["name"]] = Result(**fields)
            except (ValueError, KeyError, TypeError):
                continue  # a line cut short when a run was killed

    def clear(self) -> None:
        self.results.clear()
        self._path.unlink(missing_ok=True)

    def add(self, result: Result) -> None:
        self.results[result.name] = result
        with self._path.open("a") as file:
            file.write("\n" + json.dumps(asdict(result)))  # the newline comes first, to end a cut line
