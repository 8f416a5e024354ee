"""Simulates `collective --test pairs` on a cluster with planted faults, and checks that `fleet` names exactly those."""

import json
import random
import statistics
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from ci.lib.analysis_bars import MAX_BYTES, cost_of

MAX_SECONDS = 10
HOSTS = 128
GPUS = 8
RANKS = HOSTS * GPUS
HOSTS_PER_LEAF = 16
NATURAL_SPREAD = 0.015
SAMPLED_ROUNDS = 63
FAULTS_OF_EACH_KIND = 3
SIZE = 2**30

# GB/s between two ranks.
Wiring = Callable[[int, int], float]


class Suspect(NamedTuple):
    """As in the `problems` of fleet's JSON."""

    suspect: str | None
    host: str | None
    device: str | None = None
    peer_host: str | None = None
    peer_device: str | None = None


def host_of(rank: int) -> str:
    return f"n{rank // GPUS + 1:03}"


def device_of(rank: int) -> str:
    return f"cuda:{rank % GPUS}"


def even(first: int, second: int) -> float:
    return 370 if first // GPUS == second // GPUS else 48


def uneven(first: int, second: int) -> float:
    """Bridged pairs on two sockets, and a network in which both the rail and the leaf matter."""
    if first // GPUS == second // GPUS:
        return 250 if first // 2 == second // 2 else 24 if first // 4 == second // 4 else 17
    same_leaf = first // GPUS // HOSTS_PER_LEAF == second // GPUS // HOSTS_PER_LEAF
    return (48 if same_leaf else 36) * (1 if first % GPUS == second % GPUS else 0.8)


class Job:
    def __init__(self, wiring: Wiring, sampled: bool, seed: int) -> None:
        self.random = random.Random(seed)
        self.links: list[dict[int, float]] = [{} for _ in range(RANKS)]
        self.planted: set[Suspect] = set()
        for first, second in self.schedule(sampled):
            self.links[first][second] = self.links[second][first] = wiring(first, second) * self.random.gauss(
                1, NATURAL_SPREAD
            )

    def schedule(self, sampled: bool) -> set[tuple[int, int]]:
        """A sample has every pair within a node, and random partners in its other rounds."""
        pairs = {
            (first, second)
            for first in range(RANKS)
            for second in range(first + 1, (first // GPUS + 1) * GPUS if sampled else RANKS)
        }
        for _ in range(SAMPLED_ROUNDS - (GPUS - 1) if sampled else 0):
            seats = self.random.sample(range(RANKS), RANKS)
            pairs |= {(min(pair), max(pair)) for pair in zip(seats[::2], seats[1::2], strict=True)}
        return pairs

    def peers(self, rank: int, within: bool) -> list[int]:
        return sorted(peer for peer in self.links[rank] if (peer // GPUS == rank // GPUS) == within)

    def slow_down(self, pairs: set[tuple[int, int]]) -> None:
        factor = self.random.uniform(0.3, 0.8)
        for first, second in {(min(pair), max(pair)) for pair in pairs}:
            self.links[first][second] = self.links[second][first] = factor * self.links[first][second]

    def plant(self) -> None:
        """Links, GPUs and nodes, within nodes and between them, each on hosts of its own and 20 to 70% slower."""
        free = self.random.sample(range(HOSTS), HOSTS)
        for within in [True, False] * FAULTS_OF_EACH_KIND:
            node = range((start := GPUS * free.pop()), start + GPUS)
            self.slow_down({(rank, peer) for rank in node for peer in self.peers(rank, within)})
            self.planted.add(Suspect("node", host_of(start)))

            gpu = GPUS * free.pop() + self.random.randrange(GPUS)
            self.slow_down({(gpu, peer) for peer in self.peers(gpu, within)})
            self.planted.add(Suspect("gpu", host_of(gpu), device_of(gpu)))

            end = GPUS * free.pop() + self.random.randrange(GPUS)
            peer = self.random.choice([peer for peer in self.peers(end, within) if within or peer // GPUS in free])
            free = [host for host in free if host != peer // GPUS]
            first, second = sorted((end, peer))
            self.slow_down({(first, second)})
            self.planted.add(Suspect("link", host_of(first), device_of(first), host_of(second), device_of(second)))

    def result_of(self, rank: int) -> dict[str, object]:
        by_host: dict[str, list[int]] = {}
        for peer in sorted(self.links[rank]):
            by_host.setdefault(host_of(peer), []).append(peer)
        return {
            "name": "collective/test:pairs/size:1GiB",
            "benchmark": "collective",
            "device": device_of(rank),
            "axes": {"test": "pairs", "size": SIZE},
            "resolved": {"rank": rank, "ranks": RANKS, "job": "simulated"},
            "status": "ok",
            "verified": True,
            "unit": "GB/s",
            "value": statistics.median(self.links[rank].values()),
            "links": [
                {
                    "host": host,
                    "ranks": peers,
                    "devices": [device_of(peer) for peer in peers],
                    "values": [round(self.links[rank][peer], 4) for peer in peers],
                }
                for host, peers in by_host.items()
            ],
        }

    def write(self, folder: Path, gpus_per_file: int) -> None:
        folder.mkdir()
        for start in range(0, RANKS, gpus_per_file):
            ranks = range(start, start + gpus_per_file)
            record = {
                "format": "scratchmark-results",
                "version": 1,
                "complete": True,
                "run": {"host": host_of(start), "started": "2026-01-01T00:00:00Z", "rank": start // gpus_per_file},
                "devices": [
                    {
                        "id": device_of(rank),
                        "backend": "cuda",
                        "name": "Simulated GPU",
                        "uuid": f"GPU-{rank}",
                        "pci_address": f"0000:{0x18 + 0x20 * (rank % GPUS):02x}:00.0",
                    }
                    for rank in ranks
                ],
                "results": [self.result_of(rank) for rank in ranks],
            }
            (folder / f"rank{start}.json").write_text(json.dumps(record, separators=(",", ":")))


class Scenario(NamedTuple):
    wiring: Wiring
    sampled: bool
    faulty: bool
    gpus_per_file: int


SCENARIOS = [
    Scenario(even, sampled=False, faulty=True, gpus_per_file=GPUS),
    Scenario(uneven, sampled=False, faulty=True, gpus_per_file=1),
    Scenario(uneven, sampled=True, faulty=True, gpus_per_file=GPUS),
    Scenario(uneven, sampled=False, faulty=False, gpus_per_file=GPUS),
    Scenario(uneven, sampled=True, faulty=False, gpus_per_file=1),
]


def simulate(scenario: Scenario, seed: int, folder: Path) -> set[Suspect]:
    job = Job(scenario.wiring, scenario.sampled, seed)
    if scenario.faulty:
        job.plant()
    job.write(folder, scenario.gpus_per_file)
    return job.planted


def meets_link_bars(program: Path, seed: int, parent: Path, answer: Path) -> bool:
    print("| wiring | rounds | files | MB | wall s | CPU s | peak MB | planted | found | others |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|")
    met = True
    for number, scenario in enumerate(SCENARIOS):
        folder = parent / f"pairs-{number + 1}"
        # In a process of its own, since a child's peak memory starts at its parent's.
        with ProcessPoolExecutor(1) as pool:
            planted = pool.submit(simulate, scenario, seed + number, folder).result()
        wall, processor, peak = min(
            cost_of(program, "fleet", folder, "-o", answer, highest_exit_code=3) for _ in range(3)
        )
        problems = json.loads(answer.read_text())["problems"]
        named = {Suspect(*(problem[field] for field in Suspect._fields)) for problem in problems}
        found = len(named & planted)
        files = list(folder.iterdir())
        print(
            f"| {scenario.wiring.__name__} | {SAMPLED_ROUNDS if scenario.sampled else RANKS - 1} | {len(files)} "
            f"| {sum(path.stat().st_size for path in files) / 1e6:.0f} | {wall:.2f} | {processor:.2f} "
            f"| {peak / 1e6:.0f} | {len(planted)} | {found} | {len(problems) - found} |"
        )
        is_exact = found == len(planted) == len(problems) and all(one["verdict"] == "outlier" for one in problems)
        met = met and is_exact and wall <= MAX_SECONDS and peak <= MAX_BYTES
    return met
