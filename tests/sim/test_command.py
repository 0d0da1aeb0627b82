"""`tepui sim`, as a user runs it. The arguments are the tepui command and node_test."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

TEPUI, NODE_TEST = sys.argv[1:3]


def simulate(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([TEPUI, "sim", "--gpu", "vangogh", *arguments], capture_output=True, text=True)


def node_test(name: str, *switches: str) -> subprocess.CompletedProcess[str]:
    return simulate(*switches, "--", NODE_TEST, f"--gtest_filter={name}")


class Command(unittest.TestCase):
    def test_ends_as_the_command_does(self) -> None:
        self.assertEqual(simulate("--", "sh", "-c", "exit 7").returncode, 7)
        self.assertEqual(simulate("--", "sh", "-c", "kill -TERM $$").returncode, -signal.SIGTERM)
        self.assertEqual(simulate("--", "/no/such/program").returncode, 127)

    def test_passes_a_signal_on_and_cleans_up(self) -> None:
        script = "echo $TEPUI_SIM_ROOT; exec sleep 600"
        with subprocess.Popen([TEPUI, "run", "--sim", "navi21", "--", "sh", "-c", script],
                              stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout
            root = process.stdout.readline().strip()
            self.assertTrue(os.path.isdir(root))
            process.terminate()
        self.assertEqual(process.returncode, -signal.SIGTERM)
        self.assertFalse(os.path.exists(root))

    def test_removes_what_a_killed_server_left(self) -> None:
        with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, TMPDIR=folder):
            simulate("--", "sh", "-c", "kill -KILL $PPID")
            self.assertEqual(len(os.listdir(folder)), 1)
            nested = f'"{TEPUI}" sim --gpu navi21 true && test -d "$TEPUI_SIM_ROOT"'
            self.assertEqual(simulate("--", "sh", "-c", nested).returncode, 0)
            self.assertEqual(os.listdir(folder), [])

    def test_explains_bad_arguments(self) -> None:
        for arguments, hint in ((["--gpu", "tahiti", "true"], "vangogh, navi21"), ([], "name a command"),
                                (["--timeout", "soon", "true"], "'soon'"), (["--fast", "true"], "--help"),
                                (["--stats", "/no/such/folder/file", "true"], "can't write")):
            done = simulate(*arguments)
            self.assertEqual(done.returncode, 1)
            self.assertIn(hint, done.stderr)

    def test_injects(self) -> None:
        for name, switch in (("ResetAtSecondJob", "--reset-at=2"), ("NothingExecutes", "--noop"),
                             ("SecondAllocationFails", "--fail-allocation=2")):
            self.assertIn("PASSED  ] 1 test", node_test(f"Injected.{name}", switch).stdout)

    def test_kills_on_a_fault(self) -> None:
        done = node_test("Node.ResetsOnly*", "--kill-on-fault")
        self.assertEqual(done.returncode, -signal.SIGKILL)
        self.assertIn("GPU fault: 0x12345678 is not the header", done.stderr)

    def test_appends_a_line_of_statistics_for_each_run(self) -> None:
        stats = Path(self.enterContext(tempfile.TemporaryDirectory())) / "stats.jsonl"
        for _ in range(2):
            node_test("Node.ShowsAMissingWait", "--delay=600", f"--stats={stats}")
        runs = [json.loads(line) for line in stats.read_text().splitlines()]
        self.assertEqual([run["packets"]["WRITE_DATA"] for run in runs], [1, 1])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
