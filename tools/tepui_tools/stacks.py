"""A GL stack to run programs on: one of Tepui's drivers, or a Mesa peer."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from .common import ROOT, ToolError, output_of
from .peers import DRIVERS, PEERS


@dataclass(frozen=True)
class Stack:
    name: str
    wrapper: list[str]  # the words to put before a command
    identity: str  # what "GL_RENDERER | GL_VERSION" has to match
    api: str = "es"

    def check(self, identity: str) -> None:
        """libglvnd falls back to another vendor in silence, so every run is checked."""
        if not re.search(self.identity, identity, re.IGNORECASE):
            raise ToolError(f"asked for {self.name}, but the renderer is {identity!r}")

    def probe(self) -> str:
        script = Path(__file__).with_name("probe.py")
        lines = output_of([*self.wrapper, sys.executable, script, self.api], timeout=120).splitlines()
        identity = lines[-1] if lines else ""
        self.check(identity)
        return identity


def tepui_stack(driver: str = "zink") -> Stack:
    return Stack(driver, [str(ROOT / "bin/tepui"), "run", "--driver", driver, "--"], f"^Tepui.*{driver}")


def find_stack(name: str) -> Stack:
    """`name` is a Tepui driver such as zink, or mesa-VERSION-DRIVER."""
    if not name.startswith("mesa"):
        return tepui_stack(name)
    version, _, driver = name.removeprefix("mesa-").partition("-")
    if version not in PEERS or driver not in DRIVERS:
        raise ToolError(f"a peer is named mesa-{{{','.join(PEERS)}}}-{{{','.join(DRIVERS)}}}")
    peer = PEERS[version]
    return Stack(name, peer.wrapper(driver), rf"(^|\(){driver}.*\|.*Mesa {re.escape(version)}",
                 "es" if peer.has_es else "gl")
