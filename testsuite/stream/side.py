"""Usage: side.py differential|faults PLUGINS POLICY SEED

Runs in a sandbox of its own, for the command "run". Reads the number of an epoch,
plays it and prints the outcome as a line of JSON, until its input ends. Any
other line names a folder, which gets the logs of the last epoch.
"""

import json
import os
import shutil
import sys
from pprint import pformat

import checker
import differential
import faults
import player
from player import CLUSTER


def _check_log() -> None:
    """Coppice recounts its ledger at each refresh, and logs what it had wrong."""
    for line in player.LOG.read_text(errors="replace").splitlines():
        if "coppice: audit:" in line:
            raise player.Failure(line)
    player.sandbox("cluster_check")


def _explain(failure: player.Failure) -> str:
    try:
        player.sandbox("cluster_check")
    except player.Failure as death:
        return f"{failure}\n{death}"
    return f"{failure}\n{player.output('squeue', '--all')}"


def play_differential(seed: int, number: int) -> object:
    entries = []
    try:
        for entry in differential.transcribe(seed, number):
            entries.append(entry)
        _check_log()
        failure = ""
    except player.Failure as error:
        last = f"call {entries[-1].call}: {entries[-1].subject}\n" if entries else ""
        failure = last + _explain(error)
    (CLUSTER / "log/transcript").write_text("".join(f"{entry}\n" for entry in entries))
    return {"entries": entries, "failure": failure}


def play_faults(seed: int, number: int) -> object:
    trial = faults.Trial(seed, number)
    try:
        trial.play()
        failure = "\n".join(checker.check(trial.history)[:10])
        _check_log()
    except player.Failure as error:
        failure = f"call {trial.call}: {_explain(error)}"
    (CLUSTER / "log/journal").write_text("\n".join(trial.journal))
    if failure:
        (CLUSTER / "log/history").write_text(pformat(trial.history, width=400))
    return {"counts": trial.counts, "failure": failure}


def main(test: str, plugins: str, policy: str, seed: str) -> None:
    play = play_differential if test == "differential" else play_faults
    os.environ["SLURM_TIME_FORMAT"] = "%s"
    player.sandbox("site_start", plugins, policy)
    for line in sys.stdin:
        if line.strip().isdigit():
            print(json.dumps(play(int(seed), int(line))), flush=True)
        else:
            shutil.copytree(CLUSTER / "log", line.strip(), dirs_exist_ok=True)
            shutil.copy(CLUSTER / "scratch/diary", line.strip())


if __name__ == "__main__":
    main(*sys.argv[1:])
