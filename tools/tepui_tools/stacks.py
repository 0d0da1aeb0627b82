"""A GL stack to run programs on: one of Tepui's drivers, or a Mesa peer."""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from . import arm64, cross
from .common import ROOT, ToolError, output_of
from .peers import ARM64_PEER, DRIVERS, PEERS, find_peer


@dataclass(frozen=True)
class Stack:
    name: str
    wrapper: list[str]  # the words to put before a command
    identity: str  # what "GL_RENDERER | GL_VERSION" has to match
    api: str = "es"
    emulator: list[str] = field(default_factory=list)  # the words after any wrapper, for arm64 programs

    def check(self, identity: str) -> None:
        """libglvnd falls back to another vendor in silence, so every run is checked."""
        if not re.search(self.identity, identity, re.IGNORECASE):
            raise ToolError(f"asked for {self.name}, but the renderer is {identity!r}")

    def probe(self) -> str:
        command: list[str | Path] = [sys.executable, Path(__file__).with_name("probe.py"), self.api]
        if self.emulator:
            command = [*self.emulator, arm64_gl_bench(), self.api, "null", "start"]
        lines = output_of([*self.wrapper, *command], timeout=120).splitlines()
        identity = next((line.removeprefix("renderer\t") for line in reversed(lines) if " | " in line), "")
        self.check(identity)
        return identity


def arm64_gl_bench() -> Path:
    sources = [ROOT / f"bench/{name}.cpp" for name in
               ("compiles", "draws", "harness", "legacy", "objects", "scene", "transfers")]
    return arm64.gl_program("gl_bench", sources, ARM64_PEER.prefix)


def tepui_stack(driver: str = "zink") -> Stack:
    return Stack(driver, [str(ROOT / "bin/tepui"), "run", "--driver", driver, "--"], f"^Tepui.*{driver}")


def arm64_tepui_stack() -> Stack:
    """Panfrost, as bin/cross builds it. It shares the sysroot of Mesa's, and with it libglvnd."""
    folder = cross.build("aarch64", [cross.LIBRARY, "src/egl/tepui_gbm.so"]) / "src/egl"
    ARM64_PEER.fetch()
    settings = [f"__EGL_VENDOR_LIBRARY_FILENAMES={folder}/uninstalled.json", f"GBM_BACKENDS_PATH={folder}",
                "GBM_BACKEND=tepui"]
    return Stack("panfrost", ["env", *settings], "^Tepui.*panfrost", emulator=ARM64_PEER.emulator())


def find_stack(name: str) -> Stack:
    """`name` is a Tepui driver such as zink, or mesa-VERSION-DRIVER."""
    if not name.startswith("mesa"):
        return tepui_stack(name)
    version, _, driver = name.removeprefix("mesa-").partition("-")
    if version not in PEERS or driver not in DRIVERS:
        raise ToolError(f"a peer is named mesa-{{{','.join(PEERS)}}}-{{{','.join(DRIVERS)}}}")
    peer = find_peer(version, driver)
    return Stack(name, peer.wrapper(driver), rf"(^|\(){driver}.*\|.*Mesa {re.escape(version)}",
                 "es" if peer.has_es else "gl", peer.emulator())
