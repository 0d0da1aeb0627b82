"""Private display servers, on local sockets, for as long as a `with` block lasts."""

import os
import subprocess
import tempfile
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, Callable, ContextManager, Iterator, Sequence

from .common import ToolError, output_of

START_SECONDS = 60


@contextmanager
def background(command: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()


@contextmanager
def xvfb() -> Iterator[list[str]]:
    """Yields the words to put before a client's command."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1280x1024x24"]
    with background(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout
        number = server.stdout.readline().decode().strip()
        if not number:
            raise ToolError("Xvfb did not start")
        yield ["env", "-u", "WAYLAND_DISPLAY", f"DISPLAY=:{number}"]


@contextmanager
def weston(wrapper: Sequence[str] = (), options: Sequence[str] = ("--use-pixman",),
           config: Path | None = None) -> Iterator[list[str]]:
    """Yields the words to put before a client's command. `wrapper` goes before weston itself."""
    with tempfile.TemporaryDirectory(prefix="tepui-") as folder:
        socket, log = Path(folder, "wayland"), Path(folder, "log")
        command = [*wrapper, "weston", "--backend=headless-backend.so", f"--socket={socket.name}",
                   "--idle-time=0", f"--config={config}" if config else "--no-config", "--debug", *options]
        with log.open("wb") as output, background(command, env={**os.environ, "XDG_RUNTIME_DIR": folder},
                                                  stdout=output, stderr=output) as server:
            deadline = time.monotonic() + START_SECONDS
            while not socket.exists():
                if server.poll() is not None or time.monotonic() > deadline:
                    raise ToolError("weston did not start:\n" + log.read_text(errors="replace")[-2000:])
                time.sleep(0.02)
            yield ["env", "-u", "DISPLAY", f"XDG_RUNTIME_DIR={folder}", f"WAYLAND_DISPLAY={socket.name}"]


def screenshot(client: Sequence[str], folder: Path) -> bytes:
    """What a private weston shows, as a PNG file's bytes. `folder` is for scratch."""
    output_of([*client, f"XDG_PICTURES_DIR={folder}", "weston-screenshooter"], cwd=folder, timeout=START_SECONDS)
    path = next(folder.glob("wayland-screenshot*.png"))
    picture = path.read_bytes()
    path.unlink()
    return picture


SERVERS: dict[str, Callable[[], ContextManager[list[str]]]] = {"x11": xvfb, "wayland": weston}


def connect(server: str | None) -> ContextManager[list[str]]:
    """A private server of that kind, or else whatever the environment names."""
    return SERVERS[server]() if server else nullcontext([])
