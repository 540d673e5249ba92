"""Judges a history by the promises of the policy. It reads nothing of Coppice's.

A crash excuses only what Slurm is known not to have saved: a submission, a start
or an end between its last saving of the jobs and the kill. A warning is never
excused, since Coppice has it saved before it goes out.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Iterator

from calls import Effect
from history import Act, Crash, History, Job, Run, family

PROTECTED_USER = "erin"
OWN_NODES = {"bob": frozenset({"n1"})}
GRACE = 5

POLICY = f"""
ReclaimAfter=0 GraceTime={GRACE} RoundLimit=100% RoundInterval=1
PoolName=all Partitions=main,gpu,short
QueueName=owner Users=alice Capacity=70%
QueueName=lab Users=bob Capacity=10% OwnNodes=n1
QueueName=safe Users=erin Capacity=5% MaxCapacity=cpu=4 DisablePreemption=YES
QueueName=guest Users=carol,dave MaxCapacity=cpu=14
Limit=Running User=* Max=cpu=12,gres/gpu=3,license/sim=2
Limit=Running User=dave Max=jobs=2
"""

# A script that ends this close to the end of its run may have been killed
# before Slurm heard of its exit.
EXIT_SECONDS = 2

# The longest that the controller takes to send a job that it started to its node
LAUNCH_SECONDS = 10

CLAIM_IS_USELESS = "QueueReclaiming: no preemption would let it start"

# Slurm holds a job for these faults of its request.
SLURMS_HOLDS = ("BadConstraints", "ReservationDeleted", "Reservation_was_deleted")


@dataclass(frozen=True)
class Bound:
    name: str
    users: tuple[str, ...]
    resource: str
    most: int
    is_ceiling: bool = False


BOUNDS = [
    Bound("the ceiling of safe", ("erin",), "cpu", 4, is_ceiling=True),
    Bound("the ceiling of guest", ("carol", "dave"), "cpu", 14, is_ceiling=True),
    Bound("the limit of dave", ("dave",), "jobs", 2),
] + [
    Bound(f"the limit of {user}", (user,), resource, most)
    for user in ("alice", "bob", "carol", "dave", "erin")
    for resource, most in (("cpu", 12), ("gres/gpu", 3), ("license/sim", 2))
]


def _charge(job: Job, bound: Bound) -> int:
    if job.user not in bound.users or (bound.is_ceiling and job.reservation):
        return 0
    if bound.resource == "jobs":
        return 0 if "+" in job.id else 1
    return job.amounts.get(bound.resource, 0)


def _passed_bounds(jobs: list[Job]) -> Iterator[str]:
    for bound in BOUNDS:
        used = sum(_charge(job, bound) for job in jobs)
        if used > bound.most:
            ids = " ".join(job.id for job in jobs if _charge(job, bound))
            yield f"{bound.name}, {bound.resource}={bound.most}, is passed: {ids} have {used}"


def victims(history: History) -> dict[tuple[str, int], Job]:
    """Each preempted run, by its job and its start"""
    seen = [job for sample in history.samples for job in sample.jobs if job.warned]
    seen += [job for job in history.records if job.state == "PREEMPTED"]
    return {(job.id, job.start): job for job in seen if job.nodes}


def is_phantom(job: Job, runs: list[Run], crashes: list[Crash]) -> bool:
    """Whether a crash lost the launch or the end of a job that Slurm shows running"""
    if not job.batch or job.warned or "+" in job.id:
        return False
    run = next((run for run in runs if run.started >= job.start), None)
    if not run:
        return any(0 <= crash.killed - job.start < LAUNCH_SECONDS for crash in crashes)
    return bool(run.outcome or run.warned) and any(
        crash.saved - EXIT_SECONDS <= run.ended <= crash.killed for crash in crashes
    )


class Checker:
    def __init__(self, history: History) -> None:
        self.history = history
        self.acts: dict[str, list[Act]] = defaultdict(list)
        for act in history.acts:
            for name in act.families:
                self.acts[name].append(act)
        self.victims = victims(history)

    def _asked(
        self, job: str, effect: Effect, since: float = 0, until: float = float("inf")
    ) -> bool:
        return any(
            act.effect & effect and act.over >= since and act.begun <= until
            for act in self.acts[family(job)]
        )

    def _unsaved(self, begun: float, over: float) -> bool:
        """Whether something that Slurm did between these times may be forgotten"""
        return any(
            over >= crash.saved and begun <= crash.killed
            for crash in self.history.crashes
        )

    def _start_unsaved(self, run: Run) -> bool:
        """The controller starts a job a little before its script runs."""
        return any(
            crash.saved <= run.started <= crash.back for crash in self.history.crashes
        )

    def _end_unsaved(self, run: Run) -> bool:
        """An end that comes while the controller is down is reported afterwards."""
        return self._unsaved(run.ended, run.ended + EXIT_SECONDS)

    def _node_was_downed(self, job: str, since: float, until: float) -> bool:
        seen = [run for sample in self.history.samples for run in sample.jobs]
        seen += [*self.history.records, *self.history.final.values()]
        nodes = {
            node for run in seen if family(run.id) == family(job) for node in run.nodes
        }
        return any(
            act.downs in nodes and act.over >= since and act.begun <= until
            for act in self.history.acts
        )

    def _why_lost(self, job: Job) -> str:
        runs = self.history.runs.get(job.id.split("+")[0], [])
        last = runs[-1] if runs else Run(0)
        if self._asked(job.id, Effect.ENDS) or any(
            act.effect & Effect.RERUNS and self._unsaved(act.begun, act.over)
            for act in self.acts[family(job.id)]
        ):
            return ""
        if job.state in ("COMPLETED", "FAILED"):
            if self._node_was_downed(job.id, job.start, job.end + 1):
                return ""
            if last.warned and not last.outcome:
                return "it left on a warning, with its work undone"
            if job.state == "COMPLETED" and not last.outcome:
                return "its script never came to its end"
        elif job.state == "PREEMPTED":
            if job.batch and job.requeues:
                return "it could have been requeued"
        elif job.state == "NODE_FAIL":
            # The end of a suspended job is the time of its suspension.
            suspended = self._asked(job.id, Effect.SUSPENDS)
            until = float("inf") if suspended else job.end + 1
            if not self._node_was_downed(job.id, job.start, until):
                if not self._start_unsaved(last) and not self._end_unsaved(last):
                    return "none of its nodes failed"
        elif job.state == "CANCELLED" and not job.requeues:
            if not self._start_unsaved(last):
                return "nobody asked for that"
        elif job.state != "DEADLINE" or runs:
            return "nobody asked for that"
        return ""

    def vanished(self) -> Iterator[str]:
        seen = {job.id for sample in self.history.samples for job in sample.jobs}
        known = {family(job) for job in self.history.final}
        for act in self.history.acts:
            if not act.submits or self._unsaved(act.begun, act.over):
                continue
            (name,) = act.families
            gone = {job for job in seen if family(job) == name} - set(
                self.history.final
            )
            for job in sorted(gone if name in known else {name}):
                # Slurm keeps no record of a task that is cancelled as it waits.
                if name not in known or not self._asked(job, Effect.ENDS):
                    yield f"job {job} of call {act.call} is lost: Slurm does not know it"

    def ended_wrongly(self) -> Iterator[str]:
        for job in self._submitted():
            if not _waits(job) and (why := self._why_lost(job)):
                yield f"job {job.id} is lost: it is {job.state}, but {why}"

    def _submitted(self) -> list[Job]:
        """The end of each job that a call left behind"""
        return [
            job
            for job in self.history.final.values()
            if any(act.submits for act in self.acts[family(job.id)])
        ]

    def _hold_is_slurms(self, job: Job) -> bool:
        """A node refuses a second launch after a crash has lost the first. And a
        job that is requeued while it is suspended keeps its priority of 0."""
        runs = self.history.runs.get(job.id.split("+")[0], [])
        if job.reason == "launch_failed_requeued_held":
            return any(map(self._start_unsaved, runs))
        if job.reason == "JobHeldAdmin":
            return self._asked(job.id, Effect.SUSPENDS)
        return job.reason in SLURMS_HOLDS

    def held(self) -> Iterator[str]:
        preempted = {job for job, _ in self.victims}
        for job in filter(_waits, self._submitted()):
            if job.held:
                if not (self._asked(job.id, Effect.HOLDS) or self._hold_is_slurms(job)):
                    yield f"job {job.id} is held, and nobody asked for that: {job.reason}"
            elif job.id in preempted and not self._may_be_barred(job):
                yield f"job {job.id} was preempted and never came back: {job.reason}"

    def claiming(self) -> Iterator[str]:
        for job, reason in self.history.reasons.items():
            if reason.startswith("QueueReclaiming") and reason != CLAIM_IS_USELESS:
                yield f"job {job} still claims on an idle cluster: {reason}"

    def _may_be_barred(self, job: Job) -> bool:
        """Whether a call changed the job, or Slurm names a cause of its own"""
        causes = ["ReqNodeNotAvail", "Reservation", "Licenses", "Nodes_required"]
        # Slurm says Priority behind any job that waits, though nodes are reserved.
        if self.history.nodes_reserved:
            causes += ["Priority", "Resources"]
        return self._asked(job.id, Effect.CHANGES) or job.reason.startswith(tuple(causes))

    def _run_was_cut(self, job: str, run: Run) -> bool:
        """Whether Slurm ended the run while the script was at its last line"""
        return any(
            record.id == job
            and record.start <= run.started
            and run.started - 1 <= record.end <= run.ended + EXIT_SECONDS
            and record.state != "COMPLETED"
            for record in self.history.records
        )

    def run_again(self) -> Iterator[str]:
        for job, runs in self.history.runs.items():
            for run, again in zip(runs, runs[1:]):
                if (
                    run.outcome == "succeeded"
                    and not run.warned
                    and not self._asked(
                        job, Effect.RERUNS, run.started - 60, again.started
                    )
                    and not self._start_unsaved(run)
                    and not self._end_unsaved(run)
                    and not self._run_was_cut(job, run)
                    and not self._node_was_downed(
                        job, run.started, run.ended + EXIT_SECONDS
                    )
                ):
                    yield f"job {job} was run again after it succeeded"

    def _whole_records(self) -> list[Job]:
        """Those that held their amounts from start to end, for certain.

        A crash loses what slurmdbd had not been told, so such a record may end
        late. So does that of a job which is requeued after its end. Only the
        samples speak for those runs. A job of two reservations may have two records.
        """
        runs = {(record.id, record.start): record for record in self.history.records}
        return [
            record
            for record in runs.values()
            if record.start
            and record.nodes
            and record.end
            and not self._asked(record.id, Effect.SUSPENDS | Effect.RERUNS)
            and not any(
                record.start <= crash.killed <= record.end + 1
                for crash in self.history.crashes
            )
        ]

    def over_bounds(self) -> Iterator[str]:
        for sample in self.history.samples:
            running = [job for job in sample.jobs if job.state == "RUNNING"]
            for text in _passed_bounds(running):
                yield f"after call {sample.call}, {text}"
        records = self._whole_records()
        for second in sorted({record.start for record in records}):
            running = [job for job in records if job.start <= second < job.end]
            for text in _passed_bounds(running):
                yield f"by sacct, at {second}, {text}"

    def protected(self) -> Iterator[str]:
        known = [*self.history.final, *(job for job, _ in self.victims)]
        parts = Counter(family(job) for job in known if "+" in job)
        for job in self.victims.values():
            own = OWN_NODES.get(job.user, frozenset())
            if job.user == PROTECTED_USER:
                yield f"job {job.id} of a protected queue was a victim"
            elif job.nodes <= own and not parts[family(job.id)]:
                yield f"job {job.id} was a victim on its queue's own nodes"


def _waits(job: Job) -> bool:
    return job.state in ("PENDING", "REQUEUE_HOLD", "SPECIAL_EXIT", "RESV_DEL_HOLD")


def check(history: History) -> list[str]:
    """Returns each broken promise."""
    checker = Checker(history)
    return [
        *checker.vanished(),
        *checker.ended_wrongly(),
        *checker.held(),
        *checker.claiming(),
        *checker.run_again(),
        *checker.over_bounds(),
        *checker.protected(),
    ]
