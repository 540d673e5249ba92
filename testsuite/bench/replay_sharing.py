"""Usage: replay_sharing.py COPPICE TRACE FOLDER

Part of the benchmark replay: what teams gain and lose by sharing their nodes.
TRACE is the stem of .converted.sacct, .slurm.conf, .static.conf and
.shared.conf. FOLDER is for scratch files.
"""
import csv
import json
import subprocess
import sys
from datetime import datetime, timedelta
from random import Random
from statistics import median
from typing import NamedTuple

COPPICE, TRACE, FOLDER = sys.argv[1:]
SHIFTS = 9
LATE = 600  # seconds


class Result(NamedTuple):
    delay: float
    lost: float  # percent of the GPU hours used
    ends: dict[str, int]


def shift_teams(path: str, seed: int) -> str:
    """Each team's jobs come up to a week later, at about the same hour."""
    with open(path) as file:
        jobs = list(csv.DictReader(file, delimiter="|"))
    pick = Random(seed)
    shifts = {team: timedelta(days=pick.randrange(7), seconds=pick.randrange(3600))
              for team in sorted({job["Account"] for job in jobs})}
    for job in jobs:
        submit = datetime.fromisoformat(job["Submit"]) + shifts[job["Account"]]
        job["Submit"] = submit.isoformat()
    jobs.sort(key=lambda job: job["Submit"])
    with open(f"{FOLDER}/shifted.sacct", "w") as file:
        for fields in [jobs[0].keys()] + [job.values() for job in jobs]:
            print(*fields, sep="|", file=file)
    return file.name


def play(history: str, policy: str, *options: str) -> Result:
    runs = f"{FOLDER}/runs.csv"
    run = json.loads(subprocess.check_output(
        [COPPICE, "replay", "--json", "--runs", runs, *options,
         "--cluster", f"{TRACE}.slurm.conf", "-f", f"{TRACE}.{policy}.conf",
         history]))["runs"][0]
    with open(runs) as file:
        ends = {row["job"]: int(row["end"]) for row in csv.DictReader(file)
                if row["outcome"] == "finished"}
    return Result(run["mean_delay"],
                  100 * run["lost"]["gres/gpu"] / run["used"]["gres/gpu"], ends)


def measure(history: str) -> list[float]:
    static, shared = play(history, "static"), play(history, "shared")
    saving = play(history, "shared", "--checkpoint", "01:00:00")
    late = sum(job not in shared.ends or shared.ends[job] > end + LATE
               for job, end in static.ends.items())
    return [shared.delay / static.delay, shared.lost, saving.lost,
            100 * late / len(static.ends)]


def print_row(title: str, figures: list[float]) -> None:
    delay, lost, saving, late = figures
    print(f"| {title} | {delay:.3f} | {lost:.2f}% | {saving:.3f}% | {late:.2f}% |",
          flush=True)


def main() -> None:
    history = f"{TRACE}.converted.sacct"
    print("| History | Mean delay, to static | Work lost | With checkpoints | Late jobs |")
    print("|---|--:|--:|--:|--:|")
    print_row("The aim", [0.1, 0.25, 0.05, 0.3])
    print_row("As recorded", measure(history))
    rows = [measure(shift_teams(history, seed)) for seed in range(1, SHIFTS + 1)]
    columns = [sorted(column) for column in zip(*rows)]
    print_row("Teams shifted: best", [column[0] for column in columns])
    print_row("median", [median(column) for column in columns])
    print_row("worst", [column[-1] for column in columns])


main()
