"""Measures the whole-process time and peak memory of a command. Needs GNU time."""

import os
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

REPOSITORY_ROOT = Path(__file__).resolve().parent.parent
RELEASE_BINARY = REPOSITORY_ROOT / "target" / "release" / "punchboard"


@dataclass
class Measurement:
    seconds: float
    peak_mb: float
    output_mb: float


def run_command(command: list[str], directory: Path) -> Measurement:
    """Runs `command` in `directory`, after emptying its output directory `out`."""
    output_directory = directory / "out"
    peak_memory_file = directory / "peak"
    shutil.rmtree(output_directory, ignore_errors=True)
    output_directory.mkdir()
    start = time.perf_counter()
    timed_command = ["/usr/bin/time", "-f", "%M", "-o", str(peak_memory_file), *command]
    # The image cache would make every run after the first faster.
    environment = {**os.environ, "PUNCHBOARD_CACHE": ""}
    process = subprocess.run(
        timed_command, cwd=directory, env=environment, capture_output=True, text=True, check=False
    )
    seconds = time.perf_counter() - start
    if process.returncode != 0:
        raise SystemExit(f"{' '.join(command)} failed:\n{process.stderr}")
    # Typst's PNG deck has no backs, so they are excluded from the output size.
    files = (file for file in output_directory.rglob("*") if file.is_file() and ".back." not in file.name)
    output_bytes = sum(file.stat().st_size for file in files)
    return Measurement(seconds, int(peak_memory_file.read_text()) / 1024, output_bytes / 1e6)


def measure_commands(commands: list[list[str]], directory: Path, run_count: int) -> list[Measurement]:
    """Returns each command's medians. Runs are interleaved, so that system load affects all equally."""
    rounds = [[run_command(command, directory) for command in commands] for _ in range(run_count)]
    return [
        Measurement(
            statistics.median(run.seconds for run in samples),
            statistics.median(run.peak_mb for run in samples),
            samples[0].output_mb,
        )
        for samples in zip(*rounds, strict=True)
    ]
