"""Usage: planner_jobs.py ordinary|all SEED COUNT

Sends COUNT seeded jobs to the 64 nodes of planner_diff.bats, by sbatch, most
of them with --test-only. Meanwhile jobs are cancelled and get other limits, so
that the cluster stays full and backfill has a line to plan.
"""

import os
import re
import subprocess
import sys
import time
from random import Random
from typing import TextIO

WAITING = 20
JOBS_A_ROUND = 100


def run(*words: str) -> list[str]:
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    return done.stdout.split()


def size(pick: Random) -> list[str]:
    nodes = pick.choice([1, 1, 1, 2, 2, 3, 4, 8])
    return pick.choice([
        [],
        [f"-N{nodes}"],
        [f"-N{nodes}"],
        [f"-N{nodes}-{nodes + pick.randint(1, 4)}"],
        [f"-n{pick.choice([1, 2, 3, 4, 8, 13, 24, 60])}"],
        [f"-N{nodes}", f"-n{nodes * pick.randint(1, 5) + pick.randint(0, 1)}"],
        [f"-N{nodes}", f"--ntasks-per-node={pick.randint(1, 6)}"],
        [f"-n{nodes * 3}", f"--ntasks-per-node={pick.randint(2, 4)}"],
    ])


def gpus(pick: Random) -> list[str]:
    kind = pick.choice(["", "", "", "a100:", "t4:"])
    return pick.choice([
        [f"--gres=gpu:{kind}{pick.randint(1, 4)}"],
        [f"--gpus-per-node={kind}{pick.randint(1, 2)}"],
        [f"--gpus={kind}{pick.choice([1, 2, 3, 4, 6, 8, 12])}"],
        [f"--gpus-per-task={kind}{pick.randint(1, 2)}"],
        [f"--gres=gpu:{pick.randint(1, 2)},nic:1"],
        ["--gres=nic:1"],
    ])


def ordinary(pick: Random) -> list[str]:
    words = size(pick)
    with_gpus = pick.random() < 0.5
    if with_gpus:
        words += gpus(pick)
    cpus: list[list[str]] = [[], [], [f"-c{pick.choice([1, 2, 2, 3, 4, 8])}"]]
    memory: list[list[str]] = [
        [], [], [f"--mem={pick.choice([0, 500, 2000, 3000, 5000])}"],
        [f"--mem-per-cpu={pick.choice([100, 300, 700, 1500])}"]]
    if with_gpus:
        if "nic" not in words[-1]:
            cpus.append([f"--cpus-per-gpu={pick.randint(1, 4)}"])
        memory.append([f"--mem-per-gpu={pick.choice([300, 1000, 2500])}"])
    words += pick.choice(cpus) + pick.choice(memory)
    if pick.random() < 0.5:
        return words
    return words + pick.choice([
        ["--exclusive"], ["--exclusive"], ["--hint=nomultithread"],
        [f"--nodelist=n{pick.randint(1, 60)}"], ["--exclude=n[1-20]"],
        ["--constraint=big"], ["--partition=half,main"], ["--array=1-3"],
        ["--exclusive=user"], ["--partition=whole"], ["--time-min=20"],
    ])


def unusual(pick: Random) -> list[str]:
    return pick.choice([
        ["--contiguous"], ["--spread-job"], ["--switches=1@60"], ["-O"],
        ["--licenses=solver:2"], ["--ntasks-per-socket=2"], ["--mincpus=6"],
        ["--ntasks-per-core=1"], ["--ntasks-per-core=2"], ["-m", "plane=2"],
        ["--gres-flags=enforce-binding"], ["--sockets-per-node=2"],
        ["--ntasks-per-gpu=2"], ["--gpus-per-socket=1", "--sockets-per-node=1"],
        ["--partition=every"], ["--partition=shared"], ["--partition=capped"],
        ["--constraint=[big*1&small*1]"], ["--prefer=big"], ["-N2-8:2"],
        [":", "-N2", "--time=90"], ["--reservation=cores", "--partition=every"],
    ])


def draw(pick: Random, kind: str) -> list[str]:
    words = [f"--time={pick.randint(30, 900)}"]
    if pick.random() < 0.6:
        words.append("--test-only")
    words += ordinary(pick)
    if kind == "all" and pick.random() < 0.3:
        words += unusual(pick)
    return words


def jobs_in(states: str) -> list[str]:
    return run("squeue", "--noheader", f"--states={states}", "--format=%A")


def count_cycles() -> str:
    text = " ".join(run("sdiag"))
    return text.split("Backfilling stats")[1].split("Total cycles:")[1].split()[0]


def wait_for_backfill() -> None:
    before = count_cycles()
    while jobs_in("PD") and count_cycles() == before:
        time.sleep(0.1)


def churn(pick: Random) -> None:
    running, waiting = jobs_in("CF,R"), jobs_in("PD")
    pick.shuffle(running)
    for job in running[-3:]:
        run("scontrol", "update", f"JobId={job}",
            f"TimeLimit={pick.randint(30, 900)}")
    doomed = running[:len(running) // 5 if len(waiting) > WAITING else 2]
    doomed += sorted(waiting, key=int)[:-WAITING]
    if doomed:
        run("scancel", *doomed)


def show_news(log: TextIO, options: dict[str, list[str]], last: list[str]) -> None:
    """Prints what the planner got wrong, once for each job."""
    for line in log.readlines():
        found = re.search(r"JobId=(\d+).*the planner (?!says|leaves.*: [^o])", line)
        if found and (words := options.get(found[1], last)):
            print(line.split("] ", 1)[1].strip(), "<-", *words)
            options[found[1]] = []


def main() -> None:
    kind, seed, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    pick = Random(seed)
    options: dict[str, list[str]] = {}
    with open(os.environ["CLUSTER_LOG"], encoding="utf-8") as log:
        for number in range(1, count + 1):
            words = draw(pick, kind)
            for job in run("sbatch", "--parsable", "--output=/dev/null", *words,
                           "--wrap=true"):
                options[job] = words
            if number % JOBS_A_ROUND == 0:
                wait_for_backfill()
                churn(pick)
            show_news(log, options, words)


main()
