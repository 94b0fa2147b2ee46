"""Runs the built program for a benchmark."""
import json
import os
import subprocess
from pathlib import Path
from typing import Any

PORTENT = os.environ.get("PORTENT", str(Path(__file__).resolve().parent.parent / "build" / "portent"))


def portent_json(*arguments: object) -> Any:
    return json.loads(subprocess.run([PORTENT, *map(str, arguments), "--format", "json"], stdout=subprocess.PIPE,
                                     check=True).stdout)
