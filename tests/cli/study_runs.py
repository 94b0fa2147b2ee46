"""A job whose failures show early only in a number, which the built-in model masks."""
import random


def log_of(doomed, seed=0):
    choose = random.Random(seed)
    lines = [f"step {choose.choice(['fetch', 'link', 'pack'])} done" for _ in range(40)]
    lines[5] = f"using worker pool {7 if doomed else 3}"
    return "".join(f"2024-03-01T10:00:{second:02}.0000000Z {line}\n" for second, line in enumerate(lines))


def write_runs(folder, count, fails=lambda run: run % 3 == 1, doomed=None):
    rows = ["job,run,outcome,path"]
    for run in range(count):
        (folder / f"{run}.log").write_text(log_of((doomed or fails)(run), run))
        rows.append(f"build,{run},{'fail' if fails(run) else 'pass'},{run}.log")
    (folder / "runs.csv").write_text("\n".join(rows) + "\n")
    return folder / "runs.csv"
