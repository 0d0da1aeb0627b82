"""bin/conformance, run against a stand-in for dEQP whose cases do what their names say."""

import contextlib
import io
import re
import sys
import tempfile
import unittest
import xml.etree.ElementTree as ElementTree
from pathlib import Path
from unittest import mock

from tepui_tools.common import ToolError
from tepui_tools.conformance import cli
from tepui_tools.conformance.expectations import Expectations
from tepui_tools.conformance.results import Journal, Status
from tepui_tools.conformance.runner import select
from tepui_tools.stacks import Stack, tepui_stack

STAND_IN = r'''
import os, sys, time
options = dict(word.split("=", 1) for word in sys.argv[1:])
names = open(options["--deqp-caselist-file"]).read().split()
for name in names:
    kind = name.split(".")[1]
    if kind == "missing":
        continue
    print(f"Test case '{name}'..", flush=True)
    open("started.txt", "a").write(name + "\n")
    if kind == "crash":
        os.kill(os.getpid(), 9)
    if kind == "hang":
        time.sleep(600)
    if kind == "invalid":
        print("Validation Error: [ SYNC-HAZARD ]")
    failed = kind == "fail" or (kind == "flake" and len(names) > 1)
    verdict = "Fail (a <b> & \x01)" if failed else "NotSupported (no ES 3.2)" if kind == "skip" else "Pass (ok)"
    print("  " + verdict, flush=True)
print("DONE!", flush=True)
if names[-1].endswith("teardown"):
    os.kill(os.getpid(), 9)
'''


class RunTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" with space")))
        self.program = self.folder / "modules/gles2/deqp-gles2"
        self.program.parent.mkdir(parents=True)
        self.program.write_text(f"#!{sys.executable}\n{STAND_IN}")
        self.program.chmod(0o755)
        self.enterContext(mock.patch.object(cli, "find_stack", return_value=Stack("zink", [], "")))
        self.enterContext(mock.patch.object(Stack, "probe", return_value="stand-in"))

    def run_cases(self, cases: list[str], *options: str, expectations: str = "") -> int:
        (self.folder / "cases.txt").write_text("\r\n".join(cases))
        (self.folder / "fails.txt").write_text(expectations)
        with contextlib.redirect_stdout(io.StringIO()):
            return cli.main(["gles2", "-j1", f"--deqp={self.folder}", f"--cases={self.folder}/cases.txt",
                             f"--expectations={self.folder}/fails.txt", f"-o{self.folder}/out", *options])

    def statuses(self) -> dict[str, Status]:
        return {name: result.status for name, result in Journal(self.folder / "out/results.jsonl").results.items()}

    def test_every_kind_of_result_is_told_apart(self) -> None:
        wanted = {"d.flake.a": Status.FLAKE, "d.crash.a": Status.CRASH, "d.pass.a": Status.PASS,
                  "d.fail.a": Status.FAIL, "d.skip.a": Status.SKIP, "d.missing.a": Status.MISSING,
                  "d.invalid.a": Status.FAIL, "d.pass.teardown": Status.CRASH}
        self.assertEqual(self.run_cases(list(wanted)), 1)
        self.assertEqual(self.statuses(), wanted)
        junit = ElementTree.parse(self.folder / "out/junit.xml").getroot()
        self.assertEqual((junit.get("tests"), junit.get("failures")), ("8", "7"))

    def test_a_run_goes_on_after_a_hang(self) -> None:
        self.run_cases(["d.hang.a", "d.pass.a"], "--timeout=3", "--rerun=0")
        self.assertEqual(self.statuses(), {"d.hang.a": Status.TIMEOUT, "d.pass.a": Status.PASS})

    def test_only_expected_results_exit_zero(self) -> None:
        cases = ["d.pass.a", "d.fail.a", "d.skip.a"]
        known = "# cause\nd.fail.a,Fail\nd.skip.*,Skip\n"
        self.assertEqual(self.run_cases(cases, expectations=known), 0)
        self.assertEqual(self.run_cases(cases, expectations="# cause\nd.fail.a,Fail\n"), 1)
        self.assertEqual(self.run_cases(cases, expectations=known + "d.pass.a,Fail\n"), 1)

    def test_suggested_lines_make_the_run_clean(self) -> None:
        cases = ["d.pass.a", "d.fail.a", "d.skip.a", "d.skip.b"]
        self.run_cases(cases)
        suggested = (self.folder / "out/suggested-fails.txt").read_text()
        self.assertIn("# no ES 3.2\nd*,Skip,no ES 3.2\n", suggested)
        self.assertEqual(self.run_cases(cases, expectations=suggested), 0)
        self.assertEqual(self.run_cases(cases, expectations=suggested.replace("3.2", "3.1")), 1)

    def test_resuming_runs_only_what_is_left(self) -> None:
        self.run_cases(["d.pass.a"])
        with (self.folder / "out/results.jsonl").open("a") as journal:
            journal.write('\n{"name": "d.pass.b", "sta')
        self.assertEqual(self.run_cases(["d.pass.a", "d.pass.b"], "--resume"), 0)
        self.assertEqual(self.program.with_name("started.txt").read_text().split(), ["d.pass.a", "d.pass.b"])
        self.assertEqual(list(self.statuses()), ["d.pass.a", "d.pass.b"])

    def test_an_empty_selection_is_an_error(self) -> None:
        with self.assertRaisesRegex(ToolError, "no case"):
            self.run_cases(["d.pass.a"], "-t", "nothing")


class PartsTest(unittest.TestCase):
    def test_shards_divide_a_sample(self) -> None:
        cases = [f"case.{number}" for number in range(2000)]
        sample = select(cases, [], [re.compile("7$")], 10, (1, 1))
        shards = [select(cases, [], [re.compile("7$")], 10, (index, 3)) for index in (1, 2, 3)]
        self.assertEqual(sorted(sum(shards, [])), sorted(sample))
        self.assertAlmostEqual(len(sample), 180, delta=50)

    def test_an_expectation_needs_a_cause_and_a_status(self) -> None:
        for text, line in (("a,Fail", 1), ("# why\na,Fail\n\nb,Fail", 4), ("# why\na,Broken", 2)):
            with self.assertRaisesRegex(ToolError, f"^file:{line}:"):
                Expectations().add(text, "file")

    def test_an_exact_name_beats_a_pattern(self) -> None:
        expectations = Expectations()
        expectations.add("\ufeff# why\r\nspec@a*,Skip\r\nspec@a (x, y),Crash\r\n", "file")
        self.assertEqual([expectations.status_of(name) for name in ("spec@a (x, y)", "spec@ab", "spec@b")],
                         [Status.CRASH, Status.SKIP, Status.PASS])

    def test_another_renderer_is_refused(self) -> None:
        tepui_stack().check("Tepui (Zink on llvmpipe) | OpenGL ES 3.1")
        with self.assertRaisesRegex(ToolError, "renderer"):
            tepui_stack().check("zink (llvmpipe) | OpenGL ES 3.2 Mesa 22.3.6")


if __name__ == "__main__":
    unittest.main()
