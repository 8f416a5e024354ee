"""Checks `scratchmark fleet` against its targets for speed, memory, false alarms and missed outliers."""

import argparse
import json
import random
import tempfile
import uuid
from pathlib import Path
from typing import Any

from ci.lib.analysis_bars import MAX_BYTES, cost_of
from ci.lib.link_bars import MAX_SECONDS, meets_link_bars
from ci.lib.script import ROOT, output_of, run_main

# Eight times the files may take this many times the processor time of the smallest fleet.
MOST_GROWTH = 8 * 1.5
GPUS_PER_HOST = 8
NATURAL_SPREAD = 0.005
PLANTED_DROP = 0.05
PLANTED_SHARE = 0.01

Record = dict[str, Any]


def compact(record: Record) -> str:
    return json.dumps(record, separators=(",", ":"))


class Cluster:
    """Writes files in the program's own layout."""

    def __init__(self, model: Record, seed: int) -> None:
        self.model = model
        self.random = random.Random(seed)
        self.planted: set[str] = set()
        # The segments are nine tenths of a file, and fleet reads only their ratios.
        self.segments = [json.dumps(result["segments"], separators=(",", ":")) for result in model["results"]]

    def results_of(self, device: Record) -> list[str]:
        """Independent noise in each case is the worst for false alarms. Half of the outliers are slow in one case."""
        cases = range(len(self.segments))
        slow: list[int] = []
        if self.random.random() < PLANTED_SHARE:
            self.planted.add(device["uuid"])
            slow = self.random.choice([list(cases), [self.random.choice(cases)]])
        lines = []
        for index, result in enumerate(self.model["results"]):
            factor = self.random.gauss(1, NATURAL_SPREAD) * (1 - PLANTED_DROP if index in slow else 1)
            value = result["value"] * factor
            samples = [value * self.random.gauss(1, 0.0002) for _ in result["samples"]]
            own = {"device": device["id"], "value": value, "samples": samples, "repetitions": [value], "flags": []}
            head = compact({key: field for key, field in (result | own).items() if key != "segments"})
            lines.append(f'{head[:-1]},"segments":{self.segments[index]}}}')
        return lines

    def write_host(self, folder: Path, host: str) -> None:
        devices = [
            self.model["devices"][0]
            | {
                "id": f"cuda:{ordinal}",
                "backend": "cuda",
                "uuid": f"GPU-{uuid.UUID(int=self.random.getrandbits(128))}",
                "pci_address": f"0000:{0x18 + 0x20 * ordinal:02x}:00.0",
            }
            for ordinal in range(GPUS_PER_HOST)
        ]
        between = ",\n  "
        (folder / f"{host}.json").write_text(
            '{"format": "scratchmark-results", "version": 1, "complete": true,\n'
            f' "run": {compact(self.model["run"] | {"host": host})},\n'
            f' "devices": [\n  {between.join(compact(device) for device in devices)}],\n'
            f' "results": [\n  {between.join(line for device in devices for line in self.results_of(device))}],\n'
            ' "findings": []}\n'
        )


def meets_bars(program: Path, cluster: Cluster, folder: Path, answer: Path) -> bool:
    print("| files | MB | wall s | CPU s | peak MB | planted | found | others |\n|--:|--:|--:|--:|--:|--:|--:|--:|")
    exact = True
    written = 0
    processor_times = []
    for files in (125, 250, 500, 1000):
        for number in range(written, files):
            cluster.write_host(folder, f"n{number + 1:04}")
        written = files
        command: list[str | Path] = [program, "fleet", folder, "--expect-hosts", f"n[0001-{files:04}]", "-o", answer]
        wall, processor, peak = min(cost_of(*command, highest_exit_code=1) for _ in range(3))
        named = {problem["uuid"] for problem in json.loads(answer.read_text())["problems"]}
        megabytes = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
        print(
            f"| {files} | {megabytes:.0f} | {wall:.2f} | {processor:.2f} | {peak / 1e6:.0f} | {len(cluster.planted)} "
            f"| {len(named & cluster.planted)} | {len(named - cluster.planted)} |"
        )
        exact = exact and named == cluster.planted
        processor_times.append(processor)
    return exact and wall <= MAX_SECONDS and peak <= MAX_BYTES and processor <= MOST_GROWTH * processor_times[0]


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/scratchmark")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--only", choices=["devices", "links"])
    arguments = parser.parse_args()
    met = True
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary) / "out"
        folder.mkdir()
        answer = Path(temporary) / "fleet.json"
        if arguments.only != "links":
            on_host = ["--device", "host", "--scratch", "70MiB", "--segment-size", "1MiB", "--format", "json"]
            run = [arguments.program, "run", *on_host, "-o", "none"]
            model = arguments.model.read_text() if arguments.model else output_of(*run)
            (folder / "devices").mkdir()
            met = meets_bars(arguments.program, Cluster(json.loads(model), arguments.seed), folder / "devices", answer)
            print()
        if arguments.only != "devices":
            met = meets_link_bars(arguments.program, arguments.seed, folder, answer) and met
    return met


if __name__ == "__main__":
    run_main("fleet-bars", main)
