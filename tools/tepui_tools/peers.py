"""bin/upstream-mesa: packaged Mesa releases, unpacked into a cache folder. The system's Mesa is left alone."""

import argparse
import json
import os
import shutil
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from . import arm64, debian
from .common import ToolError, cache_dir, output_of
from .simulator import add_sim_option, sim_wrapper

DEBIAN_PACKAGES = ("libegl-mesa0", "libgl1-mesa-dri", "libgbm1", "mesa-vulkan-drivers")
SOFTWARE = {"LIBGL_ALWAYS_SOFTWARE": "1"}
DRIVERS: dict[str, dict[str, str]] = {
    "zink": {**SOFTWARE, "MESA_LOADER_DRIVER_OVERRIDE": "zink", "GALLIUM_DRIVER": "zink"},
    "llvmpipe": {**SOFTWARE, "GALLIUM_DRIVER": "llvmpipe"},
    "softpipe": {**SOFTWARE, "GALLIUM_DRIVER": "softpipe"},
    "panfrost": {},
    # Only what the model of the chip has.
    "radeonsi": {"AMD_DEBUG": ",".join(filter(None, [
        "useaco,nodcc,nohyperz,nofmask,notiling,nongg,nonggc,nodpbb", os.getenv("AMD_DEBUG")]))},
}


@dataclass(frozen=True)
class Peer:
    version: str
    suite: str = ""  # a Debian suite, or empty for conda-forge
    extra_packages: tuple[str, ...] = ()
    has_es: bool = True
    runs_on_system_lavapipe: bool = True
    is_arm64: bool = False  # unpacked with all that it depends on, as a sysroot

    @property
    def prefix(self) -> Path:
        return cache_dir() / f"{self.version}{'-arm64' * self.is_arm64}"

    @property
    def library_dir(self) -> Path:
        triplet = arm64.TRIPLET if self.is_arm64 else sysconfig.get_config_var("MULTIARCH")
        return self.prefix / (f"usr/lib/{triplet}" if self.suite else "lib")

    @property
    def lavapipe_manifest(self) -> Path:
        return self.prefix / "lavapipe.json"

    @property
    def egl_manifest(self) -> Path:
        """Written last, so it also marks a complete unpacking."""
        return self.prefix / "egl.json"

    def fetch(self) -> None:
        if self.egl_manifest.exists():
            return
        print(f"Unpacking Mesa {self.version} into {self.prefix}", file=sys.stderr)
        shutil.rmtree(self.prefix, ignore_errors=True)
        if self.suite:
            self._unpack_debian()
        elif shutil.which("micromamba"):
            output_of(["micromamba", "create", "-y", "-p", self.prefix, "-c", "conda-forge",
                       f"mesalib={self.version}"])
        else:
            raise ToolError(f"Mesa {self.version} comes from conda-forge: put micromamba on PATH")
        for manifest, library in ((self.lavapipe_manifest, "libvulkan_lvp.so"),
                                  (self.egl_manifest, "libEGL_mesa.so.0")):
            write_manifest(manifest, self.library_dir / library)

    def _unpack_debian(self) -> None:
        if self.is_arm64:
            names = debian.unpack_sysroot(self.prefix, "arm64", arm64.PACKAGES, self.suite)
            arm64.add_plain_names(self.prefix)
        else:
            names = debian.unpack(self.prefix, [self.suite], ["download", *DEBIAN_PACKAGES, *self.extra_packages])
        if not any(name.startswith(f"libegl-mesa0_{self.version}-") for name in names):
            raise ToolError(f"{self.suite} no longer holds Mesa {self.version}")

    def wrapper(self, driver: str) -> list[str]:
        """The words to put before a command to run it on this release."""
        self.fetch()
        settings = {
            "__EGL_VENDOR_LIBRARY_FILENAMES": str(self.egl_manifest),
            "LD_LIBRARY_PATH": ":".join(filter(None, [str(self.library_dir), os.getenv("LD_LIBRARY_PATH")])),
            "LIBGL_DRIVERS_PATH": str(self.library_dir / "dri"),
            "GBM_BACKENDS_PATH": str(self.library_dir / "gbm"),
            **DRIVERS[driver],
        }
        vulkan = [] if self.runs_on_system_lavapipe else self.vulkan_wrapper()
        return [*vulkan, "env", *(f"{name}={value}" for name, value in settings.items())]

    def emulator(self) -> list[str]:
        """The words that go after every wrapper. An arm64 program gets the render node of `tepui sim`."""
        return arm64.emulator(self.prefix, arm64.node_library()) if self.is_arm64 else []

    def emulator_on_null_node(self) -> list[str]:
        """Likewise, with this release's own Mali-T860 render node, which executes nothing."""
        self.fetch()
        shim = self.library_dir / "libpanfrost_noop_drm_shim.so"
        return [*arm64.emulator(self.prefix, shim), "-E", "PAN_GPU_ID=860"]

    def null_node_wrapper(self, gpu: str) -> list[str]:
        """The words that give a command this release's own AMD render node, which executes nothing."""
        self.fetch()
        return ["env", f"LD_PRELOAD={self.library_dir / 'libamdgpu_noop_drm_shim.so'}", f"AMDGPU_GPU_ID={gpu}"]

    def vulkan_wrapper(self, manifest: Path | None = None) -> list[str]:
        """The words that give a command this release's lavapipe, or a driver over it, and no other."""
        self.fetch()
        manifest = manifest or self.lavapipe_manifest
        words = ["env", f"VK_DRIVER_FILES={manifest}", f"VK_ICD_FILENAMES={manifest}", "NODEVICE_SELECT=1"]
        # Where the release brings newer copies of these, it fails to load after the system's.
        names = ("libstdc++.so.6", "libdrm.so.2", "libxcb.so.1", "libxcb-dri3.so.0", "libxcb-present.so.0")
        newer = [path for name in names if (path := self.library_dir / name).exists()]
        return [*words, "LD_PRELOAD=" + ":".join(map(str, [*os.getenv("LD_PRELOAD", "").split(), *newer]))]


PEERS = {peer.version: peer for peer in (
    Peer("22.3.6", "bookworm", ("libglapi-mesa",)),
    Peer("25.0.7", "bookworm-backports", ("mesa-libgallium", "mesa-drm-shim", "libdrm2", "libdrm-amdgpu1")),
    Peer("26.2.3", has_es=False, runs_on_system_lavapipe=False),
)}
ARM64_PEER = Peer("25.0.7", "bookworm-backports", is_arm64=True)


def write_manifest(path: Path, library: Path) -> None:
    """libglvnd and the Vulkan loader read the same shape of file."""
    path.write_text(json.dumps({"file_format_version": "1.0.0",
                                "ICD": {"library_path": str(library), "api_version": "1.3.0"}}))


def available_peers(versions: list[str]) -> Iterator[Peer]:
    """Those of `versions` that can be had here; the others are reported and left out."""
    for version in versions:
        try:
            PEERS[version].fetch()
            yield PEERS[version]
        except ToolError as error:
            print(f"Leaving out Mesa {version}: {error}", file=sys.stderr)


def find_peer(version: str, driver: str) -> Peer:
    if driver == "panfrost" and version != ARM64_PEER.version:
        raise ToolError(f"only Mesa {ARM64_PEER.version} has Panfrost")
    return ARM64_PEER if driver == "panfrost" else PEERS[version]


def main() -> int:
    parser = argparse.ArgumentParser(description="Runs a command on a packaged Mesa release, which it unpacks first. "
                                     "On Panfrost the command is an arm64 program, and runs under qemu-user.")
    parser.add_argument("--release", choices=PEERS, default="25.0.7", help="(25.0.7)")
    parser.add_argument("--driver", choices=DRIVERS, help="(the simulated GPU's, or else zink)")
    parser.add_argument("--lavapipe", choices=PEERS, help="take the Vulkan driver from this release")
    add_sim_option(parser.add_argument)
    parser.add_argument("--fetch", action="store_true", help="only unpack every release, and say where")
    parser.add_argument("command", nargs="*", metavar="-- COMMAND")
    args = parser.parse_args()

    if args.fetch:
        for peer in (*PEERS.values(), ARM64_PEER):
            peer.fetch()
            print(f"{peer.version}  {peer.suite or 'conda-forge':20}{peer.prefix}")
        return 0
    if not args.command:
        parser.error("name a command, after --")
    driver = args.driver or ("zink" if not args.sim else "panfrost" if args.sim[0].startswith("mali") else "radeonsi")
    peer = find_peer(args.release, driver)
    vulkan = PEERS[args.lavapipe].vulkan_wrapper() if args.lavapipe else []
    command = [*sim_wrapper(args.sim), *peer.wrapper(driver), *vulkan, *peer.emulator(), *args.command]
    os.execvp(command[0], command)
