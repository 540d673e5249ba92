"""The stream on stock Slurm and on Coppice, whose transcripts must agree.

Both schedulers are off while an epoch's calls are made, and a call that may end
a job is over only when the job has left its nodes. So each call meets the same
state, however slow the machine is. Then the schedulers run until no job can start.
"""

import re
from itertools import zip_longest
from typing import Iterator, NamedTuple

import calls
import player
from calls import Call, Effect

POLICY = """
QueueName=all Users=*
Limit=Running User=* Max=jobs=1000,cpu=100000000,gres/gpu=100000000,license/sim=100000
Limit=Submitted Account=* Max=jobs=100000
"""

# What "scontrol show job" says of the clock and of processes; a partition's
# JobDefaults, which Slurm's selector writes there whenever it first tries the job;
# NumNodes, which for a waiting job is where the topology plugin would place it;
# the word that Coppice is documented to keep in AdminComment; and the reason of a
# dependent job, which a timer sets
UNSTEADY_FIELDS = re.compile(
    r" (RunTime|SubmitTime|EligibleTime|AccrueTime|StartTime|EndTime|Deadline"
    r"|SuspendTime|SecsPreSuspend|LastSchedEval|ResizeTime|PreemptEligibleTime"
    r"|NumNodes|PreemptTime|AllocNode:Sid|SchedNodeList|Scheduler|CpusPerTres"
    r"|MemPerTres)=\S*"
    r"|coppice:\S+| AdminComment="
    r"| Reason=\S+(?= Dependency=\S*unfulfilled)"
)

# Any check of a QOS's limits gives the user and the account an entry there.
UNUSED_ENTRY = re.compile(r" \S+=\{(?:[^{}(]|\(0\))*\}|(?<=Limits=)No (?:Users|Accounts)")

# What "scontrol show assoc_mgr" adds up over time; and its counts of jobs that
# accrue age, which differ from run to run on stock Slurm too.
ACCRUED_USAGE = re.compile(
    r"(UsageRaw/Norm/Efctv|UsageRaw|SharesRaw/Norm/Level/Factor|GrpWall|GrpTRESMins"
    r"|JobsAccrue\w*)=\S*"
)


# Which jobs a planned start holds up would depend on where it is placed.
SCHEDULERS_WITHOUT_PLANS = player.SCHEDULERS_ON + ",bf_min_prio_reserve=4000000000"


class Entry(NamedTuple):
    """A line of a transcript. Only the facts are compared."""

    call: int
    subject: str
    facts: str
    remarks: str = ""


def _running_minutes(match: re.Match[str]) -> str:
    """They count down while a job runs, so all that is steady is whether any are left."""
    return re.sub(r"\([1-9]\d*\)", "(some)", match[0])


def _accounting() -> Iterator[tuple[str, str]]:
    text = player.output("scontrol", "--oneliner", "show", "assoc_mgr")
    text = re.sub(r"RunMins\w*=\S*", _running_minutes, ACCRUED_USAGE.sub("", text))
    for line in UNUSED_ENTRY.sub("", text).splitlines():
        yield "scontrol show assoc_mgr", " ".join(line.split())


def _jobs_in_full() -> Iterator[tuple[str, str]]:
    """An srun's place was the topology plugin's choice, so ended jobs are left out."""
    text = player.output("scontrol", "--all", "--oneliner", "show", "job")
    for line in sorted(text.splitlines()):
        if re.search(r"JobState=(PENDING|RUNNING|SUSPENDED|SPECIAL|REQUEUE)", line):
            yield "scontrol show job", " ".join(UNSTEADY_FIELDS.sub("", line).split())


def _job_states() -> Iterator[tuple[str, str]]:
    """Slurm holds a job that can never run. Beside a reservation it does so only if
    the topology plugin blames the network, as topology/tree does for a lack of GPUs."""
    fields = "JobArrayID Name State exit_code RestartCnt PriorityLong Reason"
    lines = []
    for row in player.squeue(fields, "--array", "--states=all"):
        held = row.pop("PriorityLong") == "0" and row["State"] == "PENDING"
        held &= row.pop("Reason") != "BadConstraints"
        lines.append(" ".join(row.values()) + (" held" if held else ""))
    for line in sorted(lines):
        yield "the jobs' states", line


def _settle(call: Call) -> None:
    def no_job_is_leaving() -> bool:
        return not player.job_ids("--states=COMPLETING,CONFIGURING,SIGNALING")

    if call.effect & (Effect.ENDS | Effect.RERUNS) or call.downs:
        player.wait_for("the jobs have left their nodes", no_job_is_leaving)
    if "State=RESUME" in call.words:
        player.wait_for("the nodes answer", player.nodes_answer)
        player.wait_for("the jobs have left their nodes", no_job_is_leaving)


def transcribe(seed: int, number: int) -> Iterator[Entry]:
    epoch = player.Epoch(seed, number)
    residents, stream = calls.epoch(seed, number)
    at = number * calls.EPOCH_CALLS
    for at, call in enumerate(residents + stream, at):
        if call is stream[0]:
            epoch.wait_for_residents()
            epoch.reconfigure(player.SCHEDULERS_OFF)
        result = epoch.play(call)
        yield Entry(at, str(result), f"exit {result.status} {result.job}", result.error)
        epoch.check_controller()
        _settle(call)
    for subject, facts in [*_job_states(), *_jobs_in_full(), *_accounting()]:
        yield Entry(at, f"after the calls, {subject}", facts)
    # Backfill may interleave the components of two such jobs, and start neither.
    epoch.cancel_heterogeneous(epoch.play, keep=1)
    epoch.close(epoch.play, SCHEDULERS_WITHOUT_PLANS)
    epoch.drain(epoch.play)
    for subject, facts in [*_job_states(), *_accounting()]:
        yield Entry(at, f"in the end, {subject}", facts)
    epoch.check_controller()


def count(transcript: list[Entry]) -> dict[str, int]:
    ends = [
        entry.facts for entry in transcript if entry.subject.startswith("in the end")
    ]
    return {
        "accepted": sum(entry.facts.startswith("exit 0") for entry in transcript),
        "ran": sum(" COMPLETED " in facts or " FAILED " in facts for facts in ends),
    }


def _describe(entry: Entry, other: Entry) -> str:
    words, others = entry.facts.split(), other.facts.split()
    if len(words) > 20:
        words = words[:3] + ["..."] + [word for word in words if word not in others]
    return " ".join(words + [entry.remarks.strip()])


def differences(stock: list[Entry], coppice: list[Entry]) -> dict[str, str]:
    """Returns a message for each call, job or record on which the transcripts differ."""
    found: dict[str, str] = {}
    for ours, theirs in zip_longest(coppice, stock, fillvalue=Entry(0, "", "nothing")):
        if ours[:3] != theirs[:3]:
            subject = f"call {theirs.call or ours.call}: {theirs.subject or ours.subject}"
            found.setdefault(
                f"{subject} {theirs.facts.split()[:3]}",
                f"{subject}\n"
                f"  stock:   {_describe(theirs, ours)}\n"
                f"  Coppice: {_describe(ours, theirs)}",
            )
    return found
