"""Cause models that never saw some of the projects."""
import csv
import io
import subprocess
from pathlib import Path

from program import PORTENT

FOLDS = 5


def train_fold(data: Path, fold: int, scratch: Path) -> tuple[str, list[dict[str, str]]]:
    """The model's file, and a row for each log that was left out of it."""
    model = str(scratch / f"fold{fold}.model")
    command = [PORTENT, "retrain", "cause", str(data), "--fold", f"{fold}/{FOLDS}", "-o", model, "--format", "csv"]
    listing = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return model, list(csv.DictReader(io.StringIO(listing)))
