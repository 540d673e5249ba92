"""What happened in an epoch, as users and Slurm's commands tell it.

Times are seconds since 1970. A job is named as squeue names it, but the first
component of a heterogeneous job has no "+0".
"""

import re
from dataclasses import dataclass, field

from calls import Effect


def family(job: str) -> str:
    """The id that sbatch printed for it"""
    return re.split(r"[_+]", job)[0]


@dataclass
class Job:
    """A line of squeue, or one run of a job in sacct."""

    id: str
    user: str
    state: str
    start: int = 0
    end: int = 0
    warned: int = 0  # PreemptTime
    reason: str = ""
    held: bool = False
    nodes: frozenset[str] = frozenset()
    amounts: dict[str, int] = field(default_factory=dict)
    reservation: str = ""
    batch: bool = True
    requeues: bool = True


@dataclass
class Act:
    """A call that submitted these families, or may have had an effect on them."""

    call: int
    begun: float
    over: float
    families: list[str]
    effect: Effect = Effect.NONE
    submits: bool = False
    downs: str = ""


@dataclass
class Crash:
    """Slurm knew nothing afterwards of what it did from "saved" to "killed"."""

    saved: float
    killed: float
    back: float


@dataclass
class Run:
    """One run of a batch script, by its own diary."""

    started: float
    warned: float = 0
    ended: float = 0
    outcome: str = ""  # "succeeded" or "failed", if it got to its end


@dataclass
class Sample:
    call: int
    jobs: list[Job]


@dataclass
class History:
    acts: list[Act] = field(default_factory=list)
    crashes: list[Crash] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    runs: dict[str, list[Run]] = field(default_factory=dict)
    records: list[Job] = field(default_factory=list)  # sacct --duplicates
    reasons: dict[str, str] = field(default_factory=dict)  # on the idle cluster
    final: dict[str, Job] = field(default_factory=dict)  # squeue, in the end
    nodes_reserved: bool = False  # in the end
