"""Usage: replay_audit.py HISTORY POLICY RUNS GPUS-A-NODE

Audits the --runs of a replay, and shares no code with it. The policy is flat, and
has the default timers. Prints each fault; then the number of preemptions.
"""
import bisect
import csv
import itertools
import re
import sys
from collections import defaultdict
from typing import Callable, Dict, Iterable, Iterator, List, NamedTuple, Tuple

GRACE = 30
REQUEUE_DELAY = 120
RECLAIM_AFTER = 60
# A claimant may also wait for jobs that end by themselves, and then for a pass.
START_WITHIN = RECLAIM_AFTER + 35


class Run(NamedTuple):
    job: str
    user: str
    queue: str
    submit: int
    start: int
    end: int
    preempted: bool
    nodes: List[str]
    gpus: int
    run_time: int


def expand(hosts: str) -> List[str]:
    prefix, _, ranges = hosts.rstrip("]").partition("[")
    if not ranges:
        return [hosts]
    bounds = [part.split("-") for part in ranges.split(",")]
    return [f"{prefix}{number:0{len(ends[0])}}" for ends in bounds
            for number in range(int(ends[0]), int(ends[-1]) + 1)]


def find(pattern: str, text: str) -> str:
    match = re.search(pattern, text, re.MULTILINE)
    return match.group(1) if match else ""


def run_time(row: Dict[str, str]) -> int:
    parts = re.split("[-:]", row.get("ElapsedRaw") or row["Elapsed"])
    return sum(int(part) * unit
               for part, unit in zip(reversed(parts), (1, 60, 3600, 86400)))


def read_runs(jobs: Dict[str, Dict[str, str]], path: str) -> List[Run]:
    with open(path, encoding="utf-8", newline="") as file:
        return [Run(row["job"], job["User"], row["queue"], int(row["submit"]),
                    int(row["start"]), int(row["end"]),
                    row["outcome"] == "preempted", expand(row["nodes"]),
                    int(find(r"gres/gpu=(\d+)", job["ReqTRES"])), run_time(job))
                for row in csv.DictReader(file) for job in [jobs[row["job"]]]]


class Use:
    """The GPUs that some runs hold, over time"""

    def __init__(self, spans: Iterable[Tuple[Run, int]]) -> None:
        changes: Dict[int, int] = defaultdict(int, {0: 0})
        for run, gpus in spans:
            changes[run.start] += gpus
            changes[run.end] -= gpus
        self.times = sorted(changes)
        self.held = list(itertools.accumulate(changes[t] for t in self.times))

    def at(self, time: int) -> int:
        return self.held[bisect.bisect_right(self.times, time) - 1]


def group(runs: List[Run],
          keys: Callable[[Run], List[str]]) -> Dict[str, List[Run]]:
    groups: Dict[str, List[Run]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.start):
        for key in keys(run):
            groups[key].append(run)
    return groups


def audit_jobs(jobs: Iterable[str], runs: List[Run]) -> Iterator[str]:
    by_job = group(runs, lambda run: [run.job])
    for job in jobs:
        own = by_job[job]
        if [run.preempted for run in own] != [True] * (len(own) - 1) + [False]:
            yield f"job {job} does not finish exactly once"
        elif own[-1].end - own[-1].start != own[-1].run_time:
            yield f"job {job} has the wrong run time"
        elif own[0].start < own[0].submit or any(
                b.start < a.end + REQUEUE_DELAY for a, b in zip(own, own[1:])):
            yield f"job {job} starts too early"


def audit_amounts(runs: List[Run], policy: str, gpus: int) -> Iterator[str]:
    for node, own in group(runs, lambda run: run.nodes).items():
        if max(Use((run, run.gpus // len(run.nodes)) for run in own).held) > gpus:
            yield f"node {node} is over-full"
    limit = find(r"^Limit=Running User=\* Max=gres/gpu=(\d+)", policy)
    for user, own in group(runs, lambda run: [run.user]).items():
        if limit and max(Use((run, run.gpus) for run in own).held) > int(limit):
            yield f"user {user} passes the limit"


def audit_queues(runs: List[Run], policy: str) -> Iterator[str]:
    by_node = group(runs, lambda run: run.nodes)
    by_start = group(runs, lambda run: [str(run.start)])
    uses, guarantees = {}, {}
    for queue, own in group(runs, lambda run: [run.queue]).items():
        line = find(rf"^(QueueName={queue} .*)", policy)
        nodes = find(r" Nodes=(\S+)", line)
        ceiling = find(r" MaxCapacity=gres/gpu=(\d+)", line)
        uses[queue] = Use((run, run.gpus) for run in own)
        guarantees[queue] = int(find(r" Capacity=gres/gpu=(\d+)", line) or 0)
        if nodes and {n for run in own for n in run.nodes} - set(expand(nodes)):
            yield f"queue {queue} leaves its nodes"
        if ceiling and max(uses[queue].held) > int(ceiling):
            yield f"queue {queue} passes its ceiling"
        if "DisablePreemption=YES" in line and any(run.preempted for run in own):
            yield f"protected queue {queue} loses a job"
    for victim in (run for run in runs if run.preempted):
        warned = victim.end - GRACE
        if uses[victim.queue].at(warned - 1) <= guarantees[victim.queue]:
            yield f"job {victim.job} is preempted within the guarantee"
        # A claimant starts where the victim was, or finds room in the grace.
        heirs = [run for node in victim.nodes for run in by_node[node]]
        heirs += [run for time in range(warned, victim.end + 1)
                  for run in by_start[str(time)]]
        if not any(run.queue != victim.queue and
                   run.submit <= warned - RECLAIM_AFTER and
                   run.gpus <= guarantees[run.queue] and
                   warned <= run.start <= victim.end + START_WITHIN
                   for run in heirs):
            yield f"job {victim.job} is preempted in vain"


def main(history: str, policy_path: str, runs_path: str, gpus: str) -> None:
    with open(history, encoding="utf-8", newline="") as file:
        jobs = {row["JobID"]: row for row in csv.DictReader(file, delimiter="|")}
    with open(policy_path, encoding="utf-8") as file:
        policy = file.read()
    runs = read_runs(jobs, runs_path)
    for fault in itertools.chain(audit_jobs(jobs, runs),
                                 audit_amounts(runs, policy, int(gpus)),
                                 audit_queues(runs, policy)):
        print(fault)
    print(sum(run.preempted for run in runs))


if __name__ == "__main__":
    main(*sys.argv[1:])
