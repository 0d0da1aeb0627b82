#!/usr/bin/env python3
"""Writes docs/features.md from features.txt, with a column for each device that `tepui info` finds."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

from registry import COMPATIBILITY, CORE, ES, Feature, read_features

ROOT = Path(__file__).resolve().parents[3]
PAGE = ROOT / "docs/features.md"
INTRODUCTION = """\
# Versions and extensions

`src/gl/api/document.py` writes this page from `src/gl/api/features.txt` and from what the drivers report.
`tepui info` gives the list for your own GPU.

A need is a condition on the screen, from `src/gl/api/features.cpp`. Every context gets the highest version that
its screen allows. Each of the three drivers also has OpenGL 3.3, in both profiles.

"""


def title(feature: Feature) -> str:
    if feature.is_version:
        return "OpenGL ES " + feature.name.removeprefix("GL_ES_VERSION_").replace("_", ".")
    return feature.name


def row_start(feature: Feature) -> str:
    apis = ", ".join(name for api, name in ((ES, "ES"), (CORE, "core"), (COMPATIBILITY, "compatibility"))
                     if feature.apis & api)
    return f"| {title(feature)} | {apis} | {f'`{feature.need}`' if feature.need else ''} |"


def offers(report: str, feature: Feature) -> bool:
    if feature.is_version:
        return title(feature) <= str(re.findall(r"Version: +(OpenGL ES \d\.\d)", report)[0])
    return feature.name in report.split()


def device_reports() -> dict[str, str]:
    """What `tepui info` says of each usable device, by driver. Those on DRM run on their models."""
    tepui = str(ROOT / "bin/tepui")
    commands = (["env", "TEPUI_DRIVER=zink", tepui, "info"],
                *([tepui, "sim", "--gpu", gpu, "--", tepui, "info"] for gpu in ("vangogh", "mali-t860")))
    info = "\n\n".join(subprocess.run(command, check=True, capture_output=True, text=True).stdout
                       for command in commands)
    return {name.split()[0]: report for report in info.split("\n\n")
            for name in re.findall(r"Renderer: +Tepui (.*)", report)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only fail if the page's rows are out of date")
    features = [feature for feature in read_features(Path(__file__).with_name("features.txt"))
                if feature.apis & ES or not feature.is_version]
    if parser.parse_args().check:
        rows = re.findall(r"^\| (?:GL_|OpenGL)(?:[^|]*\|){3}", PAGE.read_text(), re.MULTILINE)
        if rows != [row_start(feature) for feature in features]:
            sys.exit(f"{PAGE} is out of date: run {__file__}")
        return

    reports = device_reports()
    rows = ["| Feature | Contexts | Needs | " + " | ".join(reports) + " |", "|---" * (3 + len(reports)) + "|"]
    for feature in features:
        cells = (" yes |" if offers(report, feature) else " no |" for report in reports.values())
        rows.append(row_start(feature) + "".join(cells))
    PAGE.write_text(INTRODUCTION + "\n".join(rows) + "\n")


if __name__ == "__main__":
    main()
