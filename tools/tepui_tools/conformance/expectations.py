"""Expectations, in the format of Mesa's *-fails.txt: `name,Status` lines.

Two rules are added. A `*` in a name matches any text, and each paragraph opens with a comment that gives
the cause.
"""

import re
from collections import defaultdict
from typing import Iterable, Iterator

from ..common import ToolError
from .results import Result, Status


class Expectations:
    def __init__(self, text: str = "", source: str = "") -> None:
        self._exact: dict[str, Status] = {}
        self._patterns: list[tuple[re.Pattern[str], Status]] = []
        has_cause = False
        for number, line in enumerate(map(str.strip, text.removeprefix("\ufeff").splitlines()), 1):
            if not line or line.startswith("#"):
                has_cause = bool(line)
                continue
            name, _, word = (part.strip() for part in line.rpartition(","))
            if not name or word not in list(Status):
                raise ToolError(f"{source}:{number}: expected NAME,STATUS with one of {', '.join(Status)}")
            if not has_cause:
                raise ToolError(f"{source}:{number}: a comment above this line has to give the cause")
            if "*" in name:
                self._patterns.append((re.compile(".*".join(map(re.escape, name.split("*")))), Status(word)))
            else:
                self._exact[name] = Status(word)

    def status_of(self, name: str) -> Status:
        """An exact name wins over patterns, and an earlier pattern over a later one."""
        if name in self._exact:
            return self._exact[name]
        return next((status for pattern, status in self._patterns if pattern.fullmatch(name)), Status.PASS)

    def allows(self, result: Result) -> bool:
        expected = self.status_of(result.name)
        if expected == Status.FLAKE:
            return result.status not in (Status.SKIP, Status.MISSING)
        return result.status == expected or (result.status, expected) == (Status.WARN, Status.PASS)


def _covering_patterns(name: str) -> Iterator[str]:
    """From the widest to the narrowest: the groups that hold `name`, then its namesakes within them."""
    cuts = [match.end() for match in re.finditer("@" if "@" in name else r"\.", name)]
    yield from (name[:cut] + "*" for cut in cuts)
    yield from (name[:cut] + "*" + name[cuts[-1] - 1:] for cut in cuts[:-1])


def suggest(unexpected: Iterable[Result], results: dict[str, Result], all_cases: Iterable[str]) -> str:
    """Lines that would make `unexpected` expected, under the message of each. Whole groups that skip fold."""
    too_wide = {pattern for name in all_cases if name not in results or results[name].status != Status.SKIP
                for pattern in _covering_patterns(name)}
    causes: dict[str, str] = {}
    for result in unexpected:
        name = result.name
        if result.status == Status.SKIP:
            name = next((pattern for pattern in _covering_patterns(name) if pattern not in too_wide), name)
        if result.status != Status.PASS:
            cause = re.sub(r" at \w+\.[ch]pp:\d+", "", result.message) or "No message"
            causes.setdefault(f"{name},{result.status}", cause)
    paragraphs = defaultdict(list)
    for line, cause in causes.items():
        paragraphs[cause].append(line)
    return "\n".join(f"# {cause}\n" + "".join(line + "\n" for line in sorted(lines))
                     for cause, lines in sorted(paragraphs.items()))
