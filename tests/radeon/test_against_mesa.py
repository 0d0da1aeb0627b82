"""test_against_mesa.py FRAMES: the driver on a render node of Mesa's, and its registers beside radeonsi's."""

import re
import subprocess
import sys
import unittest
from collections import defaultdict
from fnmatch import fnmatchcase
from pathlib import Path

from tepui_tools.common import ROOT, output_of
from tepui_tools.peers import PEERS
from tepui_tools.simulator import sim_wrapper
from tepui_tools.stacks import Stack, find_stack, tepui_stack

FRAMES = sys.argv.pop(1)
MESA = PEERS["25.0.7"]
EXPLANATIONS = Path(__file__).with_name("register-differences.txt")


class MesasNode(unittest.TestCase):
    def test_frames_are_drawn_without_an_error(self) -> None:
        tepui = tepui_stack("radeon")
        tepui.check(output_of([*tepui.wrapper, *MESA.null_node_wrapper("vangogh"), FRAMES]))

    def test_an_older_chip_is_declined_with_a_reason(self) -> None:
        info = subprocess.run([*MESA.null_node_wrapper("renoir"), ROOT / "bin/tepui", "info"],
                              capture_output=True, text=True)
        self.assertIn("only GFX10.3 (RDNA2) is supported", info.stdout)


def registers_by_frame(stack: Stack, gpu: str) -> dict[int, dict[str, str]]:
    """The fields that aren't zero at each of the program's draws, by its number of vertices."""
    run = subprocess.run(["env", "TEPUI_DEBUG=sim-registers", *sim_wrapper([gpu]), *stack.wrapper, FRAMES],
                         capture_output=True, text=True, check=True)
    stack.check(run.stdout)
    return {int(count): dict(field.split("=") for field in fields.split())
            for count, fields in re.findall(r"^draw (\d\d+) (.*)", run.stderr, re.MULTILINE)}


class Registers(unittest.TestCase):
    def test_each_difference_from_radeonsi_is_explained(self) -> None:
        differences = defaultdict(set)
        for gpu in ("vangogh", "navi21"):
            ours = registers_by_frame(tepui_stack("radeon"), gpu)
            theirs = registers_by_frame(find_stack(f"mesa-{MESA.version}-radeonsi"), gpu)
            self.assertEqual((len(ours), ours.keys()), (9, theirs.keys()))
            for frame in ours:
                for name in ours[frame].keys() | theirs[frame].keys():
                    pair = ours[frame].get(name, "0"), theirs[frame].get(name, "0")
                    if pair[0] != pair[1]:
                        differences[re.sub(r"\[\d+\]", "", name)].add(pair)

        patterns = re.sub("#.*", "", EXPLANATIONS.read_text()).split()
        unexplained = [f"{name}: Tepui's and radeonsi's are {sorted(pairs)[:4]}" for name, pairs in differences.items()
                       if not any(fnmatchcase(name, pattern) for pattern in patterns)]
        self.assertEqual(len(unexplained), 0, "\n" + "\n".join(sorted(unexplained)))
        self.assertEqual([pattern for pattern in patterns
                          if not any(fnmatchcase(name, pattern) for name in differences)], [], "no longer differ")


if __name__ == "__main__":
    unittest.main()
