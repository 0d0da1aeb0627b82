"""test_tiles.py PASSES: a frame loads and stores no more tiles than it must."""

import json
import sys
import tempfile
import unittest

from tepui_tools.common import output_of
from tepui_tools.simulator import sim_wrapper

PROGRAM = sys.argv.pop(1)


def tiles_of(frame):
    with tempfile.NamedTemporaryFile() as stats:
        output_of([*sim_wrapper(["mali-t860"], "--stats", stats.name), PROGRAM, f"--gtest_filter=Frame.{frame}"])
        tiles = json.load(stats).get("tiles", {})
    return tiles.get("loaded", 0), tiles.get("stored", 0)


class Tiles(unittest.TestCase):
    def test_each_frame_moves_the_fewest(self):
        fixture = tiles_of("Nothing")
        for frame, expected in {"TwoTargetsInTurn": (0, 32), "InvalidatedDepth": (0, 16), "OneTileDrawnAgain": (1, 17),
                                "SpriteDrawnAgain": (4, 260), "SpriteOfUnknownPlace": (256, 512),
                                "UploadsBetweenDraws": (0, 16)}.items():
            with self.subTest(frame):
                self.assertEqual(tuple(count - base for count, base in zip(tiles_of(frame), fixture)), expected)


if __name__ == "__main__":
    unittest.main()
