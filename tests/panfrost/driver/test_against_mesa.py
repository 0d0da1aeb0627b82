"""test_against_mesa.py FRAMES: the driver's descriptors beside those of Mesa's Panfrost, for the same frames."""

import re
import subprocess
import sys
import unittest
from collections import defaultdict
from fnmatch import fnmatchcase
from pathlib import Path

from tepui_tools.arm64 import gl_program
from tepui_tools.common import ROOT
from tepui_tools.peers import ARM64_PEER
from tepui_tools.simulator import sim_wrapper
from tepui_tools.stacks import find_stack, tepui_stack

FRAMES = sys.argv.pop(1)
EXPLANATIONS = Path(__file__).with_name("descriptor-differences.txt")


def values_by_frame(stack, program, gpu):
    """For each frame, the values that each field has in any of its descriptors."""
    run = subprocess.run(["env", "TEPUI_DEBUG=sim-jobs", "MESA_SHADER_CACHE_DISABLE=true", "PAN_MESA_DEBUG=nocrc",
                          *sim_wrapper([gpu]),
                          *stack.wrapper, *stack.emulator, program, "clear"],
                         capture_output=True, text=True, check=True)
    stack.check(run.stdout)
    frames = []
    for text in run.stderr.split("end of frame\n")[:-1]:
        values = defaultdict(set)
        for name, fields in re.findall(r"^ *([A-Z]\w+)((?: \w+=\S+)*)", text, re.MULTILINE):
            for field in fields.split():
                key, value = field.split("=")
                values[f"{name}.{key}"].add(value)
        frames.append(values)
    return frames


class Descriptors(unittest.TestCase):
    def test_each_difference_from_mesa_is_explained(self):
        mesa = find_stack("mesa-25.0.7-panfrost")
        arm64_frames = gl_program("frames", [ROOT / "tests/native/frames.cpp"], ARM64_PEER.prefix)
        differences = {}
        for gpu in ("mali-t860", "mali-t820"):
            ours = values_by_frame(tepui_stack("panfrost"), FRAMES, gpu)
            theirs = values_by_frame(mesa, arm64_frames, gpu)
            self.assertEqual((len(ours), len(theirs)), (9, 9))
            for frame, (mine, other) in enumerate(zip(ours, theirs)):
                for name in mine.keys() | other.keys():
                    if mine[name] != other[name]:
                        differences.setdefault(name, f"{sorted(mine[name])} and {sorted(other[name])} in frame {frame}")

        patterns = re.sub("#.*", "", EXPLANATIONS.read_text()).split()
        unexplained = [f"{name}: Tepui's and Mesa's are {values}" for name, values in differences.items()
                       if not any(fnmatchcase(name, pattern) for pattern in patterns)]
        self.assertEqual(len(unexplained), 0, "\n" + "\n".join(sorted(unexplained)))
        self.assertEqual([pattern for pattern in patterns
                          if not any(fnmatchcase(name, pattern) for name in differences)], [], "no longer differ")


if __name__ == "__main__":
    unittest.main()
