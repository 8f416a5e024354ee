"""The shell in ci/templates/, with the built executable, on a machine that shows it no GPU."""

import json
import unittest

from support import FolderTest, Outcome

from ci.lib.script import ROOT

TEMPLATES = ROOT / "ci/templates"
BRIEF = ["--scratch", "1MiB", "--test", "read", "--mode", "sequential", "--samples", "2"]


@unittest.skipUnless((ROOT / "build/bin/scratchmark").exists(), "run ci/test first")
class TemplateTest(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.stand_in("scratchmark", f'exec "{ROOT}/build/bin/scratchmark" "$@"')


class AcceptanceJobTest(TemplateTest):
    def setUp(self) -> None:
        super().setUp()
        log = '"${1#--output=}"'
        self.stand_in("srun", f'until [ "$1" = scratchmark ]; do log={log}; shift; done; exec "$@" >"$log" 2>&1')
        self.host = self.run_program("uname", "-n").stdout.strip()
        self.environment |= {"SLURM_JOB_ID": "7", "SLURM_JOB_NODELIST": self.host, "SCRATCHMARK_DEVICE": "host"}

    def job(self, *options: str) -> Outcome:
        return self.run_program(
            "bash", TEMPLATES / "accept.sbatch", "--scratch", "1MiB", "--duration", "100ms", *options
        )

    def test_a_requeued_job_does_not_pass_on_its_earlier_files(self) -> None:
        self.assertEqual(self.job().returncode, 0)
        self.assertEqual(json.loads((self.folder / "scratchmark-7/fleet.json").read_text())["hosts"], 1)
        self.assertIn("PASS", (self.folder / f"scratchmark-7/certificates/{self.host}.html").read_text())
        self.environment |= {"SLURM_RESTART_COUNT": "1", "SCRATCHMARK_DEVICE": "all"}
        self.environment |= {"CUDA_VISIBLE_DEVICES": "", "ROCR_VISIBLE_DEVICES": "", "SLURM_GPUS_PER_NODE": "h100:8"}
        self.assertEqual(self.job().returncode, 1)
        self.assertEqual((self.folder / "scratchmark-7-1/bad-hosts").read_text(), f"{self.host}\n")

    def test_says_why_no_node_could_start(self) -> None:
        outcome = self.job("--output", "nowhere/more.csv")
        self.assertEqual(outcome.returncode, 3)
        self.assertIn("nowhere/more.csv", outcome.stdout)

    def test_says_why_the_links_between_nodes_were_not_tested(self) -> None:
        self.environment["SLURM_JOB_NUM_NODES"] = "2"
        outcome = self.job()
        self.assertIn("links between the nodes were not tested: collectives run on GPUs", outcome.stderr)
        self.assertEqual(outcome.returncode, 3)
        self.assertEqual(len(self.calls_of("srun")), 1)

    def test_tests_the_links_among_the_nodes_that_passed(self) -> None:
        self.environment |= {"SLURM_JOB_NUM_NODES": "4"}
        self.stand_in("scratchmark", '[ "$1" != fleet ] || echo n2 >scratchmark-7/bad-hosts')
        self.assertEqual(self.job().returncode, 3, "its second step wrote no file")
        links = self.calls_of("srun")[1]
        for part in ("--nodes=3", "--exclude=n2", "collective", "--rendezvous"):
            self.assertIn(part, links)

    def test_bad_usage_blames_no_host(self) -> None:
        self.assert_refused(self.job("--prest", "quick"), "--prest")
        self.assert_refused(self.job("--baseline", "absent.json"), "absent.json")
        self.environment["SCRATCHMARK_MINUTES"] = "1.5"
        self.assert_refused(self.job(), "whole minutes")
        self.assertEqual(self.calls_of("srun") + list(self.folder.glob("scratchmark-7*")), [])


class ApptainerTest(TemplateTest):
    def start(self, *arguments: str) -> Outcome:
        self.environment |= {"CUDA_VISIBLE_DEVICES": "", "ROCR_VISIBLE_DEVICES": ""}
        script = (TEMPLATES / "scratchmark.def").read_text().partition("%runscript")[2]
        return self.run_program("sh", "-c", script, "runscript", *arguments)

    def test_measures_the_host_only_when_asked(self) -> None:
        for arguments in ([], BRIEF, ["run", *BRIEF], ["tune"], ["selftest"], ["check"]):
            self.assertEqual(self.start(*arguments).returncode, 3, arguments)
        for arguments in ([*BRIEF, "--device", "host"], ["run", "-d", "host", *BRIEF], ["--version"], ["list"]):
            self.assertEqual(self.start(*arguments).returncode, 0, arguments)
