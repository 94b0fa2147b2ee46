"""Runs the built program for a benchmark."""
import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any

PORTENT = os.environ.get("PORTENT", str(Path(__file__).resolve().parent.parent / "build" / "portent"))


def portent_json(*arguments: object) -> Any:
    return json.loads(subprocess.run([PORTENT, *map(str, arguments), "--format", "json"], stdout=subprocess.PIPE,
                                     check=True).stdout)


def peak_megabytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) // 1024


def cpu_milliseconds(pid: int) -> float:
    """Linux numbers a process's CPU clock so, and Python has no clock_getcpuclockid."""
    return 1000 * time.clock_gettime(~pid << 3 | 2)
