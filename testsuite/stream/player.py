"""Makes the stream's calls on the cluster of this sandbox."""

import fcntl
import os
import pwd
import re
import shlex
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Callable

from calls import CRONTAB, RESIDENT_SCRIPTS, SCRIPT, Call, Effect

HERE = Path(__file__).parent
CLUSTER = Path("/run/sandbox/cluster")
SCRATCH = CLUSTER / "scratch"
DIARY = SCRATCH / "diary"
LOG = CLUSTER / "log/slurmctld.log"

PATIENCE = 180  # seconds, for anything that must come about
IDS_PER_EPOCH = 10000
SCHEDULING = "SchedulerParameters=enable_user_top,bf_continue,batch_sched_delay=0,"
SCHEDULERS_ON = SCHEDULING + "sched_interval=1,bf_interval=1,bf_max_time=60"
SCHEDULERS_OFF = SCHEDULING + "sched_interval=-1,bf_interval=-1"
ACTIVE = {"RUNNING", "SUSPENDED", "COMPLETING", "CONFIGURING", "SIGNALING"}

Row = dict[str, str]


class Failure(Exception):
    pass


@dataclass
class Result:
    user: str
    words: list[str]
    status: int
    error: str
    targets: list[str]  # the jobs that it names
    job: str  # the id of the job that it submitted, if any

    def __str__(self) -> str:
        return f"{self.user}: {shlex.join(self.words)}"


def output(*words: str) -> str:
    """Runs a command that must succeed, as root."""
    done = subprocess.run(words, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise Failure(f"{shlex.join(words)} failed: {done.stderr}")
    return done.stdout


def sandbox(*words: str) -> None:
    """Runs a function of site.sh or of the sandbox."""
    output("bash", "-c", '. "$0" && "$@"', str(HERE / "site.sh"), *words)


def squeue(fields: str, *filters: str) -> list[Row]:
    names = fields.split()
    layout = ",".join(f"{name}:\t" for name in names)
    text = output("squeue", "--all", "--noheader", f"--Format={layout}", *filters)
    return [dict(zip(names, line.split("\t"))) for line in text.splitlines()]


def job_ids(*filters: str) -> list[str]:
    return [row["JobID"] for row in squeue("JobID", *filters)]


def wait_for(what: str, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    pause = 0.02
    while not condition():
        if time.monotonic() > deadline:
            raise Failure(f"waited {PATIENCE} s in vain until {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.5)


def nodes_answer() -> bool:
    states = output("sinfo", "--all", "--noheader", "--Format=StateComplete:")
    return not any(
        "unknown" in state or ("not_responding" in state and "down" not in state)
        for state in states.lower().split()
    )


def _unfinished_jobs() -> list[Row]:
    return squeue("JobArrayID State RestartCnt", "--array", "--sort=i")


def _is_idle() -> bool:
    """No job runs, and none waits out the pause after a requeue."""
    soon = time.time() + 600
    return not any(
        row["State"] in ACTIVE
        or row["EligibleTime"].isdigit()
        and time.time() - 1 < int(row["EligibleTime"]) < soon
        for row in squeue("State EligibleTime")
    )


def _stranded_components() -> list[str]:
    """From 25.11, Slurm leaves these running when their leader's node fails."""
    rows = squeue("JobID JobArrayID HetJobID State", "--sort=i")
    leaders = {row["JobID"] for row in rows if row["State"] == "PENDING"}
    return [
        row["JobArrayID"]
        for row in rows
        if row["State"] == "RUNNING" and row["HetJobID"] in leaders
    ]


def _let_backfill_pass() -> None:
    """Two whole passes, each of which a change to a partition brings about"""

    def passes() -> int:
        return LOG.read_bytes().count(b"_attempt_backfill: beginning")

    def have_passed() -> bool:
        output("scontrol", "update", "PartitionName=main", "Hidden=NO")
        return passes() >= before + 3

    before = passes()
    wait_for("backfill has passed", have_passed)


def _has_come_to_rest() -> bool:
    if not _is_idle():
        return False
    before = _unfinished_jobs()
    _let_backfill_pass()
    return _is_idle() and _unfinished_jobs() == before


class Epoch:
    """One epoch of the stream, on a controller that starts with no state."""

    def __init__(self, seed: int, number: int) -> None:
        self.first_id = (number + 1) * IDS_PER_EPOCH
        self.rng = Random(f"targets {seed} {number}")
        self.owners: dict[str, str] = {}
        self.having: dict[str, list[str]] = {"_": [], "+": []}  # tasks, components
        self.at_rest: list[Row] = []  # the jobs that waited on the idle cluster
        sandbox("site_reset", SCHEDULERS_ON, f"FirstJobId={self.first_id}")
        DIARY.write_text("")
        DIARY.chmod(0o666)
        self.gate = open(SCRATCH / "gate", "w")
        fcntl.flock(self.gate, fcntl.LOCK_EX)
        wait_for("the nodes answer", nodes_answer)

    def _target(self, suffix: str) -> str:
        """Any job may be meant, but the latest are likelier still to wait."""
        jobs = self.having.get(suffix) or list(self.owners) or ["1"]
        jobs = jobs[-self.rng.choice([3, 8, 1000]) :]
        return jobs[int(self.rng.random() * len(jobs))]

    def _fill_in(self, text: str, targets: list[str]) -> str:
        def target(match: re.Match[str]) -> str:
            targets.append(self._target(match[1]))
            return targets[-1] + match[1]

        text = text.replace(SCRIPT, str(SCRATCH / "job"))
        text = text.replace(CRONTAB, str(SCRATCH / "crontab"))
        return re.sub(r"(?<![A-Za-z0-9])@([_+]?)", target, text)

    def play(self, call: Call) -> Result:
        targets = list(call.jobs)
        words = [self._fill_in(word, targets) for word in call.words]
        user = call.user
        if user == "owner":
            user = self.owners.get(targets[0], "bob") if targets else "bob"
        if call.input:
            (SCRATCH / "crontab").write_text(self._fill_in(call.input, []))
        done = self._run_as(user, words)
        job = ""
        if call.submits and not done.returncode:
            granted = re.search(r"Granted job allocation (\d+)", done.stderr)
            job = granted[1] if granted else done.stdout.strip().split(";")[0]
            self.owners[job] = user
            if ":" in words:
                self.having["+"].append(job)
            elif any(word.startswith("--array") for word in words):
                self.having["_"].append(job)
        error = done.stderr + (done.stdout if words[0] == "scrontab" else "")
        return Result(user, words, done.returncode, error, targets, job)

    def _run_as(self, user: str, words: list[str]) -> subprocess.CompletedProcess[str]:
        entry = pwd.getpwnam(user)
        try:
            return subprocess.run(
                words,
                user=entry.pw_uid,
                group=entry.pw_gid,
                extra_groups=os.getgrouplist(user, entry.pw_gid),
                cwd=SCRATCH,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=PATIENCE,
            )
        except subprocess.TimeoutExpired:
            raise Failure(f"no answer to {user}: {shlex.join(words)}") from None

    def check_controller(self) -> None:
        pid = (CLUSTER / "pid/slurmctld").read_text().strip()
        if not Path("/proc", pid).exists():
            raise Failure("slurmctld died")

    def wait_for_residents(self) -> None:
        def all_work() -> bool:
            return DIARY.read_text().count("started") >= RESIDENT_SCRIPTS

        wait_for("the residents run", all_work)

    def reconfigure(self, setting: str) -> None:
        sandbox("cluster_set", setting)
        sandbox("cluster_reconfigure")
        wait_for("the nodes answer", nodes_answer)

    def cancel_heterogeneous(self, play: Callable[[Call], object], keep: int) -> bool:
        """Cancels those that wait, but the first few. Returns whether any did."""
        waiting = {row["HetJobID"] for row in squeue("HetJobID", "--states=PENDING")}
        jobs = [job for job in self.having["+"] if job in waiting][keep:]
        if jobs:
            play(Call("root", ["scancel", *jobs], Effect.ENDS, jobs=jobs))
        return bool(jobs)

    def close(
        self, play: Callable[[Call], object], schedulers: str = SCHEDULERS_ON
    ) -> None:
        """Ends what would never end by itself, and gives the partitions back."""
        for row in squeue("JobArrayID State BatchFlag", "--states=R,S", "--sort=i"):
            job = row["JobArrayID"]
            if row["BatchFlag"] == "0":
                play(Call("root", ["scancel", job], Effect.ENDS, jobs=[job]))
            elif row["State"] == "SUSPENDED":
                play(
                    Call(
                        "root", ["scontrol", "resume", job], Effect.SUSPENDS, jobs=[job]
                    )
                )
        suspended = squeue("JobArrayID", "--states=SUSPENDED", "--sort=i")
        for job in [row["JobArrayID"] for row in suspended] + _stranded_components():
            play(Call("root", ["scancel", job], Effect.ENDS, jobs=[job]))
        self.reconfigure(schedulers)

    def drain(
        self, play: Callable[[Call], object], watch: Callable[[], object] = lambda: None
    ) -> None:
        """Lets every job end that runs, and every job run that can.

        Backfill keeps nodes for a heterogeneous job that never starts, and which
        nodes those are depends on placement. So such jobs are cancelled.
        """

        def rests() -> bool:
            watch()
            return _has_come_to_rest()

        self.gate.close()
        wait_for("the schedulers have nothing left to start", rests)
        self.at_rest = squeue("JobArrayID Reason", "--states=PENDING")
        if self.cancel_heterogeneous(play, keep=0):
            wait_for("the schedulers have nothing left to start", rests)
