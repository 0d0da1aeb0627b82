"""Expectations, in the format of Mesa's *-fails.txt: `name,Status` lines.

Three rules are added. A `*` matches any text. Each paragraph opens with a comment that gives the cause. And
`name,Skip,reason` lets a case skip for that reason, without requiring it to.
"""

import re
from collections import defaultdict
from typing import Iterable

from ..common import ToolError
from .results import Result, Status

LINE = re.compile(rf"(.+?)\s*,\s*({'|'.join(Status)})(?:\s*,\s*(.+))?")


def _glob(text: str) -> re.Pattern[str]:
    return re.compile(".*".join(map(re.escape, text.split("*"))))


def _reason(result: Result) -> str:
    """The message, without the place in dEQP's source."""
    return re.sub(r" at \w+\.\w+:\d+$", "", result.message).strip()


class Expectations:
    def __init__(self) -> None:
        self._exact: dict[str, Status] = {}
        self._patterns: list[tuple[re.Pattern[str], Status]] = []
        self._skip_reasons: list[tuple[re.Pattern[str], re.Pattern[str]]] = []

    def add(self, text: str, source: str) -> None:
        """What was added earlier wins."""
        has_cause = False
        for number, line in enumerate(map(str.strip, text.removeprefix("\ufeff").splitlines()), 1):
            if not line or line.startswith("#"):
                has_cause = bool(line)
                continue
            parts = LINE.fullmatch(line)
            if not parts or (parts[3] and parts[2] != Status.SKIP):
                raise ToolError(f"{source}:{number}: expected NAME,Skip,REASON or NAME,STATUS with one of "
                                + ", ".join(Status))
            if not has_cause:
                raise ToolError(f"{source}:{number}: a comment above this line has to give the cause")
            name, status, reason = parts.groups()
            if reason:
                self._skip_reasons.append((_glob(name), _glob(reason)))
            elif "*" in name:
                self._patterns.append((_glob(name), Status(status)))
            else:
                self._exact.setdefault(name, Status(status))

    def status_of(self, name: str) -> Status:
        """An exact name wins over patterns, and an earlier pattern over a later one."""
        if name in self._exact:
            return self._exact[name]
        return next((status for pattern, status in self._patterns if pattern.fullmatch(name)), Status.PASS)

    def allows(self, result: Result) -> bool:
        expected = self.status_of(result.name)
        if expected == Status.FLAKE:
            return result.status not in (Status.SKIP, Status.MISSING)
        if (result.status, expected) == (Status.SKIP, Status.PASS):
            given = _reason(result)
            return any(name.fullmatch(result.name) and reason.fullmatch(given)
                       for name, reason in self._skip_reasons)
        return result.status == expected or (result.status, expected) == (Status.WARN, Status.PASS)


def suggest(unexpected: Iterable[Result]) -> str:
    """Lines that would make these results expected, under the message of each."""
    paragraphs = defaultdict(set)
    for result in unexpected:
        reason = _reason(result)
        if result.status == Status.SKIP and reason:
            suite = re.split("[.@]", result.name)[0]
            paragraphs[reason].add(f"{suite}*,Skip,{reason}\n")
        elif result.status != Status.PASS:
            paragraphs[reason or "No message"].add(f"{result.name},{result.status}\n")
    return "\n".join(f"# {cause}\n" + "".join(sorted(lines)) for cause, lines in sorted(paragraphs.items()))
