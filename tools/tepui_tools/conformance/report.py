"""The summary and the JUnit XML of a run."""

import re
import xml.etree.ElementTree as ElementTree
from collections import Counter, defaultdict
from pathlib import Path

from .expectations import Expectations
from .results import Result, Status

SHOWN_GROUPS = 40


def tally(results: list[Result]) -> str:
    counts = Counter(result.status for result in results)
    return ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])


def _group_and_leaf(name: str) -> tuple[str, str]:
    group, _, leaf = name.rpartition("@" if "@" in name else ".")
    return group, leaf


def summary(results: list[Result], unexpected: list[Result]) -> str:
    """Unexpected results that share an area, a status and a message take one entry, the largest first."""
    groups = defaultdict(list)
    for result in unexpected:
        area = "@".join(result.name.split("@")[:2]) if "@" in result.name else result.name.split(".")[:4]
        groups[str(area), result.status, result.message].append(result)
    lines = []
    for group in sorted(groups.values(), key=len, reverse=True)[:SHOWN_GROUPS]:
        more = f" and {len(group) - 1} more" if len(group) > 1 else ""
        lines.append(f"Unexpected {group[0].status}: {group[0].name}{more}: {group[0].message[:160]}")
    if len(groups) > SHOWN_GROUPS:
        lines.append(f"... and {len(groups) - SHOWN_GROUPS} more kinds, in unexpected.txt")
    lines.append(f"{len(results)} cases: {tally(results)}; {len(unexpected)} unexpected")
    return "\n".join(lines) + "\n"


def _xml_text(text: str) -> str:
    """XML 1.0 has no way to write most control characters."""
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "\ufffd", text)


def write_junit(path: Path, title: str, results: list[Result], expectations: Expectations) -> None:
    suite = ElementTree.Element("testsuite", name=_xml_text(title), tests=str(len(results)))
    for result in results:
        group, leaf = _group_and_leaf(_xml_text(result.name))
        case = ElementTree.SubElement(suite, "testcase", classname=group, name=leaf, time=str(result.seconds))
        message = _xml_text(f"{result.status}: {result.message}")
        if not expectations.allows(result):
            message += f" (expected {expectations.status_of(result.name)})"
            ElementTree.SubElement(case, "failure", message=message).text = _xml_text(result.output)
        elif result.status not in (Status.PASS, Status.WARN):
            ElementTree.SubElement(case, "skipped", message=message)
    suite.set("failures", str(len(suite.findall("*/failure"))))
    suite.set("skipped", str(len(suite.findall("*/skipped"))))
    ElementTree.ElementTree(suite).write(path, encoding="utf-8", xml_declaration=True)
