"""The --sim option of the tools."""

import shlex
from typing import Callable

from .common import ROOT


def add_sim_option(add_argument: Callable[..., object]) -> None:
    add_argument("--sim", type=shlex.split, default=[], metavar="GPU",
                 help="run on a simulated GPU; switches of tepui sim may follow, as in 'vangogh --noop'")


def sim_wrapper(sim: list[str], *switches: str) -> list[str]:
    """The words to put before a command; none without a GPU."""
    return [str(ROOT / "bin/tepui"), "sim", "--gpu", *sim, *switches, "--"] if sim else []
