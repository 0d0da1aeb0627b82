"""Debian's packages, unpacked into a folder. The system's own are left alone."""

import os
import shutil
from pathlib import Path
from typing import Sequence

from .common import ToolError, output_of

RELEASE = "bookworm"


def _source(suite: str) -> str:
    """A sources.list line for `suite`, on the mirror that this machine uses for its own release."""
    mirrors = output_of(["apt-get", "indextargets", "--format", "$(REPO_URI)", f"Release: {RELEASE}"]).split()
    if not mirrors:
        raise ToolError("apt knows no mirror for Debian 12; run apt-get update")
    return f"deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] {mirrors[0]} {suite} main\n"


def unpack(prefix: Path, suites: Sequence[str], request: Sequence[str], options: Sequence[str] = ()) -> list[str]:
    """Unpacks what apt-get downloads for `request`, and returns the names of those files."""
    work = prefix / "apt"
    (work / "lists/partial").mkdir(parents=True)
    (work / "sources.list").write_text("".join(map(_source, suites)))
    apt = ["apt-get", f"-oDir::Etc::SourceList={work}/sources.list", "-oDir::Etc::SourceParts=-",
           f"-oDir::State::Lists={work}/lists", f"-oDir::Cache={work}", f"-oDir::Cache::Archives={work}",
           "-oDir::State::Status=/dev/null", *options]
    output_of([*apt, "update"])
    output_of([*apt, *request], cwd=work)
    packages = list(work.glob("*.deb"))
    for package in packages:
        output_of(["dpkg", "-x", package, prefix])
    shutil.rmtree(work)
    return [package.name for package in packages]


def _architecture(name: str) -> list[str]:
    return [f"-oAPT::Architecture={name}", f"-oAPT::Architectures={name}"]


def _mend_links(sysroot: Path) -> None:
    """Absolute links would lead into this machine's own libraries."""
    for link in [path for path in sysroot.rglob("*") if path.is_symlink() and path.readlink().is_absolute()]:
        target = os.path.relpath(f"{sysroot}{link.readlink()}", link.parent)
        link.unlink()
        link.symlink_to(target)


def unpack_sysroot(prefix: Path, architecture: str, packages: Sequence[str], suite: str) -> list[str]:
    """With all that they depend on."""
    request = ["install", "--download-only", "--yes", "--no-install-recommends", "-oDebug::NoLocking=1",
               "--target-release", suite, *packages]
    names = unpack(prefix, [suite, RELEASE], request, _architecture(architecture))
    _mend_links(prefix)
    return names


def unpack_foreign(prefix: Path, architecture: str, packages: Sequence[str]) -> None:
    """Just those."""
    unpack(prefix, [RELEASE], ["download", *packages], _architecture(architecture))
    _mend_links(prefix)
