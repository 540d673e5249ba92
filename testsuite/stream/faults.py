"""The stream under a policy that preempts, with crashes and reconfigures.

The schedulers run throughout, so the calls repeat from run to run but their
results do not. Each fault comes between a victim's warning and its end.
"""

import struct
import time
from collections import Counter
from functools import cache
from pathlib import Path
from random import Random

import calls
import checker
import player
from calls import Call, Effect
from history import Act, Crash, History, Job, Run, Sample, family

CALLS_PER_SAMPLE = 10
FAULTS_PER_EPOCH = 3
KILL, RECONFIGURE = "kills", "reconfigures"


@cache
def _nodes(hostlist: str) -> frozenset[str]:
    if not hostlist.startswith("n"):
        return frozenset()
    return frozenset(player.output("scontrol", "show", "hostnames", hostlist).split())


def _amounts(tres: str) -> dict[str, int]:
    pairs = (item.partition("=") for item in tres.split(","))
    return {name: int(count) for name, _, count in pairs if count.isdigit()}


def _seconds(text: str) -> int:
    return int(text) if text.isdigit() else 0


def _squeue(*filters: str) -> list[Job]:
    fields = """JobArrayID UserName State StartTime EndTime PreemptTime PriorityLong
        NodeList tres-alloc Reservation BatchFlag Requeue Reason"""
    return [
        Job(
            id=row["JobArrayID"].removesuffix("+0"),
            user=row["UserName"],
            state=row["State"],
            start=_seconds(row["StartTime"]),
            end=_seconds(row["EndTime"]),
            warned=_seconds(row["PreemptTime"]),
            reason=row["Reason"].replace(" ", "_"),
            held=row["PriorityLong"] == "0",
            nodes=_nodes(row["NodeList"]),
            amounts=_amounts(row["tres-alloc"]),
            reservation=row["Reservation"].replace("(null)", ""),
            batch=row["BatchFlag"] != "0",
            requeues=row["Requeue"] != "0",
        )
        for row in player.squeue(fields, "--array", *filters)
    ]


def _sacct(since: float, first_id: int) -> list[Job]:
    text = player.output(
        *"sacct --allusers --allocations --duplicates --noheader --parsable2".split(),
        time.strftime("--starttime=%FT%T", time.localtime(since)),
        "--format=JobID,User,State,Start,End,NodeList,AllocTRES,Reservation",
    )
    return [
        Job(
            id=job.removesuffix("+0"),
            user=user,
            state=state.split()[0],
            start=_seconds(start),
            end=_seconds(end),
            nodes=_nodes(nodes),
            amounts=_amounts(tres),
            reservation=reservation,
        )
        for job, user, state, start, end, nodes, tres, reservation in (
            line.split("|") for line in text.splitlines()
        )
        if 0 <= int(family(job)) - first_id < player.IDS_PER_EPOCH
    ]


def _read_diary(path: Path) -> dict[str, list[Run]]:
    runs: dict[str, dict[str, Run]] = {}
    for line in path.read_text().splitlines():
        job, process, moment, event = line.split()
        run = runs.setdefault(job, {}).setdefault(process, Run(float(moment)))
        if event == "warned":
            run.warned = run.warned or float(moment)
        elif event != "started":
            run.outcome = event
        run.ended = float(moment)
    return {job: list(by_process.values()) for job, by_process in runs.items()}


def _saved_at(state: Path) -> int:
    """Slurm reads the clock for this file's header before it reads the jobs."""
    if not state.exists():
        state = state.with_suffix(".old")
    if not state.exists():
        return 0
    data = state.read_bytes()
    (name_length,) = struct.unpack_from(">I", data)
    _version, moment = struct.unpack_from(">Hq", data, 4 + name_length)
    return int(moment)


class Trial:
    """Plays one epoch, and keeps its history."""

    def __init__(self, seed: int, number: int) -> None:
        self.begun = time.time()
        self.epoch = player.Epoch(seed, number)
        self.residents, self.stream = calls.epoch(seed, number)
        self.rng = Random(f"faults {seed} {number}")
        self.call = number * calls.EPOCH_CALLS
        self.faults = ([KILL, RECONFIGURE] * FAULTS_PER_EPOCH)[number % 2 :]
        del self.faults[FAULTS_PER_EPOCH:]
        self.struck: set[tuple[str, int]] = set()
        self.history = History()
        self.journal: list[str] = []
        self.counts: Counter[str] = Counter()

    def _play(self, call: Call) -> None:
        reached = []
        if call.reach:
            reached = [
                row["JobArrayID"] for row in player.squeue("JobArrayID", *call.reach)
            ]
        begun = time.time()
        result = self.epoch.play(call)
        self.journal.append(
            f"{self.call} {begun:.2f} {result} -> {result.status} {result.job}"
        )
        self.epoch.check_controller()
        act = Act(self.call, begun, time.time(), [], call.effect, downs=call.downs)
        if result.job:
            act.families, act.submits = [result.job], True
            if {"--hold", "--priority=0"} & set(call.words):
                act.effect |= Effect.HOLDS
        elif not call.submits:
            act.families = [family(job) for job in result.targets + reached]
            if result.status and not self._may_half_succeed(call, act.families):
                act.effect &= Effect.CHANGES
        self.history.acts.append(act)

    def _may_half_succeed(self, call: Call, families: list[str]) -> bool:
        """A call on several jobs or fields fails even if it changed some."""
        several = self.epoch.having["_"] + self.epoch.having["+"]
        return (
            len(families) > 1
            or call.words[1] in ("hold", "uhold")
            or any(name in several for name in families)
            or (call.words[1] == "update" and len(call.words) > 4)
        )

    def _sample(self) -> list[Job]:
        """Returns the victims that are warned, and whose grace has had no fault yet."""
        jobs = _squeue()
        self.history.samples.append(Sample(self.call, jobs))
        return [
            job
            for job in jobs
            if job.state == "RUNNING" and job.warned
            if (job.id, job.warned) not in self.struck
        ]

    def _crash(self) -> float:
        player.sandbox("controller_stop", "KILL")
        killed = time.time()
        saved = _saved_at(player.CLUSTER / "state/job_state")
        # Slurm would give the ids of forgotten jobs to others.
        first_id = self.epoch.first_id + 2000 * (len(self.history.crashes) + 1)
        player.sandbox("cluster_set", f"FirstJobId={first_id}")
        time.sleep(self.rng.choice([0, 0, 2]))  # victims exit meanwhile
        player.sandbox("controller_start")
        player.wait_for("the nodes answer", player.nodes_answer)
        self.history.crashes.append(Crash(saved, killed, time.time()))
        return killed

    def _strike(self, warned: list[Job]) -> None:
        """A fault counts if it came before the end of a victim's grace."""
        if not warned or not self.faults:
            return
        self.struck |= {(job.id, job.warned) for job in warned}
        fault = self.faults.pop(0)
        if fault == KILL:
            moment = self._crash()
        else:
            player.sandbox("cluster_reconfigure")
            moment = time.time()
        self.journal.append(f"{self.call} {moment:.2f} {fault}")
        self.counts[fault] += any(moment < job.end for job in warned)

    def _await_first_victims(self, claimant: str) -> None:
        def is_served() -> bool:
            warned = self._sample()
            self._strike(warned)
            return bool(warned) or claimant in _read_diary(player.DIARY)

        player.wait_for(f"job {claimant} preempts", is_served)

    def _lost_its_end(self, job: Job) -> bool:
        """Whether a call ended the run, and a crash came before that was saved"""
        return any(
            act.effect & (Effect.ENDS | Effect.RERUNS)
            and family(job.id) in act.families
            and max(job.start, crash.saved) <= act.over <= crash.killed
            for act in self.history.acts
            for crash in self.history.crashes
        )

    def _cancel_phantoms(self) -> None:
        """Slurm takes many minutes to miss a script whose launch or end it lost."""
        diary = _read_diary(player.DIARY)
        for job in _squeue("--states=RUNNING"):
            runs, crashes = diary.get(job.id, []), self.history.crashes
            if checker.is_phantom(job, runs, crashes) or self._lost_its_end(job):
                self.counts["phantoms"] += 1
                words = ["scancel", job.id]
                self._play(Call("root", words, Effect.ENDS, jobs=[job.id]))

    def play(self) -> None:
        first = self.call
        for self.call, call in enumerate(self.residents + self.stream, first):
            if call is self.stream[0]:
                self.epoch.wait_for_residents()
            self._play(call)
            if call is self.stream[0]:
                self._await_first_victims(list(self.epoch.owners)[-1])
            elif self.call % CALLS_PER_SAMPLE == 0:
                self._strike(self._sample())
        self.epoch.close(self._play)
        self._cancel_phantoms()
        self.epoch.drain(self._play, self._sample)
        self.history.reasons = {
            row["JobArrayID"]: row["Reason"] for row in self.epoch.at_rest
        }
        self.epoch.check_controller()
        reservations = player.output("scontrol", "show", "reservations")
        self.history.nodes_reserved = " Nodes=n" in reservations
        self.history.final = {job.id: job for job in _squeue("--states=all")}
        self.history.records = _sacct(self.begun, self.epoch.first_id)
        self.history.runs = _read_diary(player.DIARY)
        self.counts["preemptions"] = len(checker.victims(self.history))
        self.counts["runs"] = sum(map(len, self.history.runs.values()))
