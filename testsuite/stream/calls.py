"""The seeded stream of calls, which is cut into epochs.

An epoch depends on nothing but the seed and its own number. It opens with the
residents, which get named nodes and stay until the epoch closes.
"""

import shlex
from dataclasses import dataclass, field
from enum import Flag, auto
from random import Random
from typing import Callable

import options
from options import Option, draw

USERS = ["alice", "alice", "bob", "carol", "dave", "erin"]
NODES = ["n1", "n2", "n3", "n4", "n5"]
NAMES = [f"name{number}" for number in range(12)]
MANNERS = ["ignores", "saves", "fails", "step"]
FOR_EVER = 86400
EPOCH_CALLS = 400
RESIDENT_SCRIPTS = 6

# The player puts the paths of the job script and of the crontab for these.
SCRIPT = "{script}"
CRONTAB = "{crontab}"


class Effect(Flag):
    """What a call may do to the jobs that it names."""

    NONE = 0
    CHANGES = auto()
    ENDS = auto()
    HOLDS = auto()
    RERUNS = auto()
    SUSPENDS = auto()


@dataclass
class Call:
    """A command. The player puts the id of an earlier job for each @ in it."""

    user: str  # or "owner", for the user of the first such job
    words: list[str]
    effect: Effect = Effect.NONE
    submits: bool = False
    input: str = ""
    # The jobs that it reaches beside the @: by id, and as options of squeue
    jobs: list[str] = field(default_factory=list)
    reach: list[str] = field(default_factory=list)
    downs: str = ""  # a node


def _script(rng: Random, seconds: int) -> list[str]:
    status = rng.choice([0, 0, 0, 3])
    return [SCRIPT, str(seconds), str(status), rng.choice(MANNERS)]


def _request(rng: Random, own: list[Option]) -> list[str]:
    words = (
        draw(rng, options.SIZE, rng.choice([0, 1, 1, 2, 2, 3]))
        + draw(rng, options.ALLOCATION, rng.choice([0, 1, 1, 2, 3]))
        + draw(rng, own, rng.choice([0, 0, 1, 2]))
    )
    return options.complete(rng, words)


def _components(rng: Random, own: list[Option]) -> list[str]:
    words = _request(rng, own)
    while rng.random() < 0.1:
        words += [":"] + draw(rng, options.SIZE, rng.choice([0, 1]))
    return words


def _name(rng: Random) -> str:
    return f"--job-name={rng.choice(NAMES)}"


def _sbatch(rng: Random) -> list[str]:
    """Batch jobs are nice, or srun could start nothing while one waits."""
    return ["sbatch", "--parsable", "--output=/dev/null", "--nice=1000", _name(rng)]


def _job(rng: Random) -> str:
    return rng.choice(["@"] * 20 + ["@_1", "@_[0-1]", "@+1", "@,@"] * 2 + ["1", "x"])


def _asker(rng: Random) -> str:
    return rng.choice(["root"] * 7 + ["owner"] * 4 + ["dave"])


def _admin(rng: Random) -> str:
    return rng.choice(["root"] * 15 + ["dave"])


def submit(rng: Random) -> list[Call]:
    """Not with --spread-job, since an update may add GPUs: see options.complete."""
    words = _sbatch(rng) + _components(rng, options.SBATCH)
    words = [word for word in words if word != "--spread-job"]
    words += _script(rng, rng.choice([0, 1, 3, FOR_EVER]))
    return [Call(rng.choice(USERS), words, submits=True)]


def submit_array(rng: Random) -> list[Call]:
    (call,) = submit(rng)
    call.words.insert(1, f"--array={rng.choice(['0-1', '0-2%2'])}")
    return [call]


def test_only(rng: Random) -> list[Call]:
    command, own = rng.choice([("sbatch", options.SBATCH), ("srun", options.SRUN)])
    words = [command, "--test-only"] + _components(rng, own)
    return [Call(rng.choice(USERS), words + _script(rng, 0))]


def interact(rng: Random) -> list[Call]:
    command, own = rng.choice([("srun", options.SRUN), ("salloc", options.SALLOC)])
    words = [command, "--immediate", _name(rng)] + _request(rng, own)
    words.append(rng.choice(["true", "true", "false"]))
    return [Call(rng.choice(USERS), words, Effect.ENDS)]


def allocate(rng: Random) -> list[Call]:
    """An allocation that stays. It names its node, so placement is no matter."""
    words = ["salloc", "--immediate", "--no-shell", _name(rng)]
    words += _request(rng, options.SALLOC)
    words += ["--nodes=1", f"--nodelist={rng.choice(NODES)}"]
    return [Call(rng.choice(USERS), words, submits=True)]


def run_step(rng: Random) -> list[Call]:
    words = ["srun", "--jobid=@", "--overlap", "--immediate", "--ntasks=1", "true"]
    return [Call("owner", words)]


def cancel(rng: Random) -> list[Call]:
    words = ["scancel"] + draw(rng, options.SCANCEL, rng.choice([0, 0, 1]))
    return [Call(_asker(rng), words + [_job(rng)], Effect.ENDS)]


def cancel_many(rng: Random) -> list[Call]:
    name = f"--name={rng.choice(NAMES)}"
    words = ["scancel", name] + draw(rng, options.SCANCEL, rng.choice([0, 1, 2]))
    return [Call(_admin(rng), words, Effect.ENDS, reach=[name])]


def signal(rng: Random) -> list[Call]:
    """For a job that does not run, scancel would try again for over a minute."""
    words = ["scancel", "--state=RUNNING", *draw(rng, options.SIGNAL, 1)]
    words += rng.choice([[], ["--batch"], ["--full"]])
    return [Call(_asker(rng), words + [_job(rng)])]


def control_job(rng: Random) -> list[Call]:
    verb, effect = rng.choice(
        [
            ("hold", Effect.HOLDS),
            ("uhold", Effect.HOLDS),
            ("release", Effect.CHANGES),
            ("release", Effect.CHANGES),
            ("top", Effect.CHANGES),
            ("suspend", Effect.SUSPENDS),
            ("resume", Effect.SUSPENDS),
            ("resume", Effect.SUSPENDS),
            ("requeue", Effect.RERUNS),
            ("requeue Incomplete", Effect.RERUNS),
            ("requeuehold", Effect.RERUNS | Effect.HOLDS),
            ("requeuehold State=SpecialExit", Effect.RERUNS | Effect.HOLDS),
        ]
    )
    return [Call(_asker(rng), ["scontrol", *verb.split(), _job(rng)], effect)]


def update_job(rng: Random) -> list[Call]:
    changes = draw(rng, options.JOB_UPDATE, rng.choice([1, 1, 1, 2, 3]))
    effect = Effect.CHANGES
    if "Priority=0" in changes:
        effect |= Effect.HOLDS
    if any(change.startswith(("NodeList=", "NumNodes=")) for change in changes):
        effect |= Effect.ENDS  # on the nodes that it gives up
    words = ["scontrol", "update", f"JobId={_job(rng)}"] + changes
    return [Call(_asker(rng), words, effect)]


def update_node(rng: Random) -> list[Call]:
    words = ["scontrol", "update", f"NodeName={rng.choice(NODES + ['n9'])}"]
    return [Call(_admin(rng), words + draw(rng, options.NODE_UPDATE, 1))]


def _meanwhile(rng: Random) -> list[Call]:
    """A few calls, for a state that would starve the stream if it lasted."""
    kinds = [submit, test_only, interact, update_job, control_job]
    return [call for kind in rng.sample(kinds, 3) for call in kind(rng)]


def take_node_out(rng: Random) -> list[Call]:
    node = rng.choice(NODES)
    state = rng.choice(["DRAIN", "DRAIN", "DRAIN", "FAIL", "DOWN", "x"])
    update = ["scontrol", "update", f"NodeName={node}"]
    out = Call("root", update + [f"State={state}", "Reason=stream"])
    if state == "DOWN":
        out.downs = node
    return [out, *_meanwhile(rng), Call("root", update + ["State=RESUME"])]


def update_partition(rng: Random) -> list[Call]:
    name = rng.choice(["gpu", "gpu", "short", "short", "main", "none"])
    update = ["scontrol", "update", f"PartitionName={name}"]
    changes = draw(rng, options.PARTITION_UPDATE, rng.choice([1, 1, 2]))
    calls = [Call(_admin(rng), update + changes)]
    if name == "main":
        mend = "State=UP AllowAccounts=ALL AllowGroups=ALL DenyAccounts= MinNodes=0"
        calls += [*_meanwhile(rng), Call("root", update + mend.split())]
    return calls


def pass_partition(rng: Random) -> list[Call]:
    """A partition comes and goes, which Slurm refuses while it has jobs.

    A reconfigure takes it away all the same, and its job with it.
    """
    create = ["scontrol", "create", "PartitionName=extra", "Nodes=n[2-4]"]
    create += [
        change
        for change in draw(rng, options.PARTITION_UPDATE, 1)
        if not change.startswith("Default=")
    ]
    partitions = rng.choice(["extra", "extra,main"])
    job = _sbatch(rng) + [f"--partition={partitions}", "--job-name=extra"]
    return [
        Call("root", create),
        Call(rng.choice(USERS), job + _script(rng, 1), Effect.ENDS, submits=True),
        Call("root", ["scontrol", "delete", "PartitionName=extra"]),
        Call("root", ["scancel", "--name=extra"], Effect.ENDS, reach=["--name=extra"]),
        Call("root", ["scontrol", "delete", "PartitionName=extra"]),
    ]


def _reservation(rng: Random, name: str, where: list[str]) -> Call:
    words = ["scontrol", "create", f"ReservationName={name}", "StartTime=now"]
    words += ["Duration=130", "Users=alice,bob,carol,erin"] + where
    words += draw(rng, options.RESERVATION, rng.choice([0, 1, 2]))
    last_of_each = {word.split("=")[0]: word for word in words}
    return Call(_admin(rng), list(last_of_each.values()))


def reserve(rng: Random) -> list[Call]:
    name = rng.choice(["r1", "r2"])
    nodes = draw(rng, options.RESERVATION_NODES, 1)
    change = draw(rng, options.RESERVATION + options.RESERVATION_NODES, 1)
    choices = [
        _reservation(rng, name, nodes + ["Flags=IGNORE_JOBS"]),
        _reservation(rng, name, nodes),
        _reservation(rng, name, ["Licenses=cad:1", "Flags=ANY_NODES"]),
        Call("root", ["scontrol", "update", f"ReservationName={name}", *change]),
        Call("root", ["scontrol", "update", f"ReservationName={name}", "Skip"]),
        Call(_admin(rng), ["scontrol", "delete", f"ReservationName={name}"]),
    ]
    return [rng.choice(choices)]


def reserve_by_size(rng: Random) -> list[Call]:
    """It goes at once, since later results would depend on its placement."""
    size = draw(rng, options.RESERVATION_SIZE, rng.choice([1, 1, 2]))
    return [
        _reservation(rng, "brief", size),
        Call("root", ["scontrol", "delete", "ReservationName=brief"]),
    ]


def crontab(rng: Random) -> list[Call]:
    user = rng.choice(USERS)
    if rng.random() < 0.3:
        return [Call(user, ["scrontab", rng.choice(["-l", "-r"])])]
    text = ""
    for _ in range(rng.choice([1, 2])):
        words = [_name(rng)] + draw(rng, options.SIZE, 1)
        words += draw(rng, options.ALLOCATION, rng.choice([0, 1]))
        words = options.complete(rng, words)
        text += "".join(f"#SCRON {shlex.quote(word)}\n" for word in words)
        text += rng.choice(["0 3 29 2 * true\n"] * 9 + ["61 * * * * true\n"])
    return [Call(user, ["scrontab", CRONTAB], input=text)]


def ask(rng: Random) -> list[Call]:
    return [Call(_asker(rng), ["scontrol", *rng.choice(options.QUESTIONS).split()])]


# Few calls leave a job that runs, since real jobs are what loads the machine.
KINDS: dict[Callable[[Random], list[Call]], float] = {
    submit: 12,
    submit_array: 1.5,
    test_only: 18,
    interact: 4,
    allocate: 2,
    run_step: 0.5,
    cancel: 3,
    cancel_many: 2,
    signal: 1.5,
    control_job: 11,
    update_job: 22,
    update_node: 1.5,
    take_node_out: 0.7,
    update_partition: 3,
    pass_partition: 0.4,
    reserve: 4,
    reserve_by_size: 1,
    crontab: 2,
    ask: 4,
}


def residents(rng: Random) -> list[Call]:
    """Jobs that fit all at once, under each policy, and leave a little room."""
    requests = [
        ("carol", "-w n1 -c2"),
        ("dave", "-w n3 -c2 : -t600 -w n4 -c2 --gres=shard:1"),
        ("carol", "-w n[3-4] -N2 -c2 --gres=gpu:1 -L sim"),
        ("erin", "-w n5 -c2"),
        # Last, since a task takes a job id whenever it starts
        ("carol", "-w n2 -c1 --array=0-1"),
    ]
    calls = []
    for user, request in requests:
        extra = rng.choice(["--requeue", "--no-requeue", "--signal=B:USR1@4", "-t100"])
        # Backfill, unlike the main scheduler, gives a job with no limit a year.
        words = _sbatch(rng) + ["--job-name=resident", "--time=600", extra]
        words += request.split()
        calls.append(Call(user, words + _script(rng, FOR_EVER), submits=True))
    return calls


def claimant(rng: Random) -> Call:
    """A job for which the residents leave no room."""
    request = rng.choice(["-c4 -C small", "--exclusive -w n2", "-c8", "-G a100:3"])
    words = _sbatch(rng) + request.split() + _script(rng, 1)
    return Call("alice", words, submits=True)


def epoch(seed: int, number: int) -> tuple[list[Call], list[Call]]:
    """Returns the residents, and the other calls, of which the first claims."""
    rng = Random(f"{seed} {number}")
    opening = residents(rng)
    calls = [claimant(rng)]
    while room := EPOCH_CALLS - len(opening) - len(calls):
        (kind,) = rng.choices(list(KINDS), list(KINDS.values()))
        more = kind(rng)
        if len(more) <= room:
            calls += more
    return opening, calls
