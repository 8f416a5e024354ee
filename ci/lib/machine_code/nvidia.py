"""Reads NVIDIA machine code with cuobjdump."""

import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ci.lib.machine_code.arithmetic import Instruction
from ci.lib.machine_code.kernel import ENTRY_POINT_PREFIX, Access, Direction, Kernel, Kind, Targets
from ci.lib.script import CORES, output_of

INSTRUCTION = re.compile(r"/\*([0-9a-f]{4,})\*/\s+(@!?U?P\w+ )?([\w.]+)([^;]*);")
ENCODING = re.compile(r"/\* 0x([0-9a-f]{16}) \*/")
REGISTER = re.compile(r"\bR(\d+)")
RESOURCES = re.compile(rf"Function {ENTRY_POINT_PREFIX}(\w+):\n.* STACK:(\d+) .* LOCAL:(\d+)")
CUBIN_NAME = re.compile(r"ELF file +\d+: (.*)")
CUBIN_ARCHITECTURE = re.compile(r"Fatbin elf code:\n=+\narch = (\w+)")
WIDTHS = {"U8": 1, "S8": 1, "U16": 2, "S16": 2, "64": 8, "128": 16, "256": 32}
EVICT_FIRST = "EF"
KINDS = {
    Kind.LOAD: re.compile(r"LDG\b"),
    Kind.STORE: re.compile(r"STG\b"),
    Kind.ATOMIC: re.compile(r"(ATOM|RED)G?\b"),
    Kind.SHARED_LOAD: re.compile(r"LDSM?\b"),
    Kind.SHARED_STORE: re.compile(r"STSM?\b"),
    Kind.BARRIER: re.compile(r"BAR\b"),
    Kind.SLEEP: re.compile(r"NANOSLEEP\b"),
}


def access_of(opcode: str) -> Access | None:
    operation, *modifiers = opcode.split(".")
    if operation not in {"LD", "LDG", "ST", "STG"}:
        return None
    return Access(
        instruction=opcode,
        direction=Direction.LOAD if operation.startswith("LD") else Direction.STORE,
        bytes=next((WIDTHS[modifier] for modifier in modifiers if modifier in WIDTHS), 4),
        streaming=EVICT_FIRST in modifiers,
        generic=not operation.endswith("G"),
    )


def parse_kernel(name: str, listing: str) -> Kernel:
    kernel = Kernel(name, encoding=ENCODING.findall(listing))
    # The registers that each load in flight will fill. The first instruction to name one of them waits for it.
    in_flight: list[range] = []
    for address, condition, opcode, operands in INSTRUCTION.findall(listing):
        # Never executed. Volta's code has such shuffles as padding.
        if condition == "@!PT ":
            continue
        target = int(operands.split("0x")[-1], 16) if opcode.startswith("BRA") else None
        kernel.add_instruction(Instruction(int(address, 16), opcode, operands, target), KINDS)
        access = access_of(opcode)
        if opcode.startswith(("BRA", "EXIT")) and not condition:
            in_flight = []
        if not in_flight and not access:
            continue
        registers = [int(number) for number in REGISTER.findall(operands)]
        in_flight = [filled for filled in in_flight if not any(register in filled for register in registers)]
        if access:
            kernel.accesses.append(access)
            if access.direction is Direction.LOAD and not access.generic:
                in_flight.append(range(registers[0], registers[0] + (access.bytes + 3) // 4))
                kernel.loads_in_flight = max(kernel.loads_in_flight, len(in_flight))
    return kernel


def read_cubin(cubin: Path) -> dict[str, Kernel]:
    _, *parts = re.split(rf"Function : {ENTRY_POINT_PREFIX}(\w+)", output_of("cuobjdump", "--dump-sass", cubin))
    kernels = {name: parse_kernel(name, listing) for name, listing in zip(parts[::2], parts[1::2], strict=True)}
    resources = {name: sizes for name, *sizes in RESOURCES.findall(output_of("cuobjdump", "-res-usage", cubin))}
    for name, kernel in kernels.items():
        if local_bytes := sum(map(int, resources[name])):
            kernel.spills.append(f"{local_bytes} bytes of local memory")
    return kernels


def read_targets(file: Path) -> Targets:
    """The kernels in an object file or executable that nvcc has contributed to."""
    targets: Targets = {}
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(CORES) as pool:
        output_of("cuobjdump", "--extract-elf", "all", file.resolve(), cwd=Path(folder))
        cubins = [Path(folder, name) for name in CUBIN_NAME.findall(output_of("cuobjdump", "--list-elf", file))]
        # Only the fatbin's headers tell sm_90a from sm_90.
        architectures = CUBIN_ARCHITECTURE.findall(output_of("cuobjdump", "-res-usage", file))
        for architecture, kernels in zip(architectures, pool.map(read_cubin, cubins), strict=True):
            targets.setdefault(architecture, {}).update(kernels)
    return targets
