"""The options that the stream draws from, after Slurm's man pages.

Each line is an option with its values: first those that some job could use,
then, after "!", those that are wrong or that nothing could satisfy. A lone "-"
is the option without a value, and @ stands for the id of an earlier job.

Every time is either past or hours away, so that no result depends on how fast
the stream runs. These are left out on purpose:

- --wait, --pty, --x11 and scancel --interactive, which wait for a person or a job;
- --get-user-env and --export=NONE, which run the machine's login scripts;
- srun --no-allocate, which never reaches the controller;
- scontrol shutdown and takeover, and the node states that cut a node off;
- an empty --nodelist or --account, which Coppice accepts on purpose where stock
  Slurm does not;
- --switches beside a count of GPUs, for which stock Slurm misses placements;
- --cpus-per-task=65535, on which stock Slurm 24.11.5 fails an assertion.
"""

import re
import shlex
from dataclasses import dataclass
from random import Random

WRONG_VALUES = 0.06


@dataclass(frozen=True)
class Option:
    name: str
    good: list[str]
    wrong: list[str]

    def draw(self, rng: Random) -> str:
        wrong = not self.good or (self.wrong and rng.random() < WRONG_VALUES)
        value = rng.choice(self.wrong if wrong else self.good)
        return self.name if value == "-" else f"{self.name}={value}"


def table(text: str) -> list[Option]:
    options = []
    for line in text.strip().splitlines():
        good, _, wrong = line.partition(" ! ")
        name, *values = shlex.split(good)
        options.append(Option(name, values, shlex.split(wrong)))
    return options


def draw(rng: Random, options: list[Option], count: int) -> list[str]:
    return [option.draw(rng) for option in rng.sample(options, count)]


# Slurm refuses the first of each without the second.
COMPANIONS = {
    "--batch": "--constraint=big&fast",
    "--cpus-per-gpu": "--gpus=1",
    "--gpus-per-socket": "--sockets-per-node=1",
    "--gpus-per-task": "--ntasks=2",
    "--mem-per-gpu": "--gpus=1",
    "--ntasks-per-gpu": "--gpus=2",
    "--segment": "--nodes=2",
}


def complete(rng: Random, words: list[str]) -> list[str]:
    """Adds what most users would, and drops what stock Slurm gets wrong."""
    names = [word.split("=")[0] for word in words]
    words = [
        COMPANIONS[name] for name in names if name in COMPANIONS and rng.random() < 0.9
    ] + words
    # 24.11.5 follows a null pointer in eval_nodes_gres() for such a job.
    if any(re.search("gpu|gres", word) for word in words):
        words = [word for word in words if word != "--spread-job"]
    if "--gpus" in names:
        words = [word for word in words if not word.startswith("--switches")]
    return words


# How much a job asks for. Most jobs have one or two of these.
SIZE = table(
    """
--nodes 1 2 1-3 2-4 3 1,3 ! 0 9 3-1 x 4294967295
--ntasks 1 2 3 4 8 ! 0 -1 999
--cpus-per-task 1 2 3 4 ! 0 64 999
--exclusive - - user mcs topo ! nobody
--gres gpu:1 gpu:a100:2 gpu:t4 shard:1 shard:3 lustre:1 gpu:1,lustre:1 gpu:0 none ! gpu:9 fpga:1 gpu:x:1 gpu:1,shard:1
--gpus 1 2 3 a100:1 ! 99 -1
--licenses sim sim:2 cad:1 sim:1,cad:1 far@db:1 ! sim:99 none sim:-1 sim:0
--mem 100 1G 3000 0 ! 1T x
--partition main gpu short main,gpu short,gpu,main gpu,short ! none main,none , main,main
--nodelist n1 n3 n[2-3] n[1,5] ! n9 n[1- n0
"""
)

# What sbatch, srun and salloc all take
ALLOCATION = table(
    """
--account phys chem PHYS ! none
--acctg-freq task=30 ! x=1
--bb ! capacity=1G '#DW jobdw'
--chdir /tmp
--cluster-constraint ! x
--clusters sandbox ! none
--comment hello 'a b' queue=all checkpoint=00:30:00 %s%n ''
--constraint small big big&fast small|big [small|big] big*1 [small*1&big*1] (small|big)&fast ! none big& [[big]]
--contiguous -
--core-spec 1 0 ! 99
--cores-per-socket 1 2 ! 9
--cpu-freq low ! x
--cpus-per-gpu 1 2 ! 99
--deadline now+30days ! now+1minute 2001-01-01
--delay-boot 1 ! x
--dependency afterany:@ afterok:@ afternotok:@ after:@ aftercorr:@ afterburstbuffer:@ afterany:@?afterok:@ afterany:@,after:@ singleton ! afterok:1 before:@
--distribution block cyclic plane=2 block:cyclic cyclic:fcyclic,Pack *,NoPack ! arbitrary x
--exclude n1 n[3-4] ! n[1-5] n9
--extra a=1
--extra-node-info 1:1 2:2:1 *:*:2 ! 9:9
--gpu-bind closest ! x
--gpu-freq low
--gpus-per-node 1 2 t4:1 ! 9
--gpus-per-socket 1 ! 9
--gpus-per-task 1 ! 9
--gres-flags enforce-binding disable-binding one-task-per-sharing multiple-tasks-per-sharing allow-task-sharing ! x
--hint nomultithread multithread compute_bound memory_bound ! x
--mail-type ALL END,REQUEUE,TIME_LIMIT_50,ARRAY_TASKS ! x
--mail-user nobody
--mcs-label ! x
--mem-bind local ! x
--mem-per-cpu 50 900 0 ! 1T
--mem-per-gpu 100 ! 1T
--mincpus 2 6 ! 99
--network x
--nice - 5000 ! -5 x
--no-kill - off
--ntasks-per-core 1 2 ! 9
--ntasks-per-gpu 1 2 ! 99
--ntasks-per-node 1 2 4 ! 99
--ntasks-per-socket 1 2 ! 99
--oom-kill-step 1
--overcommit -
--oversubscribe -
--prefer fast big small&big small|big ! none
--priority 500 0 TOP ! -1
--profile none ! x
--qos normal high tight high,normal tight,high ! none high,none
--reboot -
--reservation r1 r2 r1,r2 ! none
--resv-ports - 1 ! 999
--segment 1 2 ! 0
--signal USR1@60 R:USR1 TERM@5 ! NONE@1
--sockets-per-node 1 2 ! 9
--spread-job -
--stepmgr -
--switches 1 2 1@600:00 ! x
--thread-spec 1 ! 99
--threads-per-core 1 2 ! 9
--time 40 100 10:00:00 2-0 0 UNLIMITED ! 400-0 x
--time-min 35 45 ! 400-0
--tmp 0 ! 1P
--tres-bind gres/gpu:closest ! x
--tres-per-task cpu=2 gres/gpu=1 cpu=1,license/sim=1 ! x=1
--use-min-nodes -
--wckey key ''
"""
)

SBATCH = table(
    """
--array 0-1 1,3 0-3%1 1-5:2 7 ! 3-1 0-99999 0-1%x
--batch big fast ! none
--begin now now+9hours ! x
--container ! /none
--error /dev/null
--export ALL ALL,A=1
--gid ! root none
--hold -
--ignore-pbs -
--input /dev/null
--kill-on-invalid-dep no ! x
--no-requeue -
--open-mode append truncate ! x
--propagate NONE CORE
--requeue -
--signal B:USR1@4 B:TERM@60 RB:USR1
--uid ! bob none
--wait-all-nodes 0 1 ! 2
"""
)

SRUN = table(
    """
--begin ! now+9hours
--cpu-bind none
--exact -
--hold ! -
--kill-on-bad-exit - 0
--label -
--mpi none ! x
--overlap -
--preserve-env -
--relative ! 1
--threads 2
--treewidth 2 off
--unbuffered -
--wait 600
"""
)

SALLOC = table(
    """
--begin ! now+9hours
--hold ! -
--kill-command - TERM
--no-bell -
--wait-all-nodes 0 1
"""
)

# Each narrows what the call's job name has chosen.
SCANCEL = table(
    """
--account phys chem ! none
--cron -
--ctld -
--hurry -
--me -
--nodelist n1 n[2-4] ! n9
--partition main gpu ! none
--qos normal high
--reservation r1
--sibling ! none
--state PENDING RUNNING SUSPENDED ! x
--user alice carol ! none
--wckey key
"""
)

# A job ends on none of these, since when it did would be a race.
SIGNAL = table("--signal URG 28 ! NONE 999")

JOB_UPDATE = table(
    """
Account phys chem ! none
AdminComment site '' coppice:queue=none coppice:preempted=for:x
ArrayTaskThrottle 1 0 ! -1
BurstBuffer ! capacity=1G
ClusterFeatures ! x
Comment hello queue=all ''
Contiguous yes no ! x
CoreSpec 1 0 ! 99
CPUsPerTask 1 2 ! 0 99
Deadline now+30days ! 2001-01-01
DelayBoot 1
Dependency afterany:@ afterok:@ singleton '' ! before:@
EligibleTime now now+9hours
ExcNodeList n1 n[3-4] '' ! n9
Extra a=1
Features small big small|big '' ! none
Gres gpu:1 shard:1 lustre:1 gpu:0 ! gpu:9 fpga:1
Licenses sim sim:2 cad '' ! sim:99 none
MailType END NONE
MailUser nobody
MinCPUsNode 1 4 ! 99
MinMemoryCPU 50 900 ! 999999
MinMemoryNode 100 3000 0 ! 999999
MinTmpDiskNode 0 ! 999999999
Nice 100 9000 ! -5
NodeList n2 n3 ! n9
NumCPUs 1 4 2-6 ! 999
NumNodes 1 2 1-3 ! 9 ALL
NumTasks 1 4 ! 999
OverSubscribe yes no
Partition main gpu short main,gpu gpu,short,main ! none ''
Prefer fast big '' ! none
Priority 500 0 ! -1
QOS normal high tight high,normal '' ! none
Reboot no
ReqCores 1 2 ! 9
ReqNodeList n1 n3 n[2-3] '' ! n9
ReqSockets 1 2 ! 9
ReqThreads 1 2 ! 9
Requeue 0 1 ! 2
ReservationName r1 r2 r1,r2 '' ! none
ResetAccrueTime -
SiteFactor 10
StartTime now now+9hours ! x
StdOut /dev/null
Switches 1 2
TasksPerNode 1 2 ! 99
ThreadSpec 1 ! 99
TimeLimit 40 100 10:00:00 UNLIMITED +20 ! 400-0 x
TimeMin 35 ! 400-0
UserID ! none
WCKey key
WorkDir /tmp
"""
)

NODE_UPDATE = table(
    """
ActiveFeatures ! none
AvailableFeatures small,fast,big
Comment hello ''
CpuBind none ! x
Extra a=1
Gres lustre:1 ! gpu:9 fpga:1
InstanceType x
Weight 1 5 ! -1
"""
)

PARTITION_UPDATE = table(
    """
AllocNodes ALL
AllowAccounts ALL phys
AllowGroups ALL g1 ! none
AllowQOS ALL normal,high
Alternate main '' ! none
CpuBind none
Default yes ! x
DefaultTime 40 100 ! x
DefMemPerCPU 10 100
DefMemPerNode 100
DenyAccounts chem ''
DenyQOS tight ''
DisableRootJobs no
ExclusiveUser no yes
GraceTime 0 10
Hidden no yes
JobDefaults DefCpuPerGPU=2 DefMemPerGPU=100 '' ! x=1
LLN no yes
MaxCPUsPerNode UNLIMITED 3
MaxCPUsPerSocket UNLIMITED 2
MaxMemPerCPU 0 500
MaxMemPerNode 0 2000
MaxNodes UNLIMITED 2 ! x
MaxTime UNLIMITED 700 ! x
MinNodes 0 2
Nodes n[1-5] n[2-5] +n1 -n5 ! n9
OverSubscribe no exclusive yes:2 force:2 ! x
OverTimeLimit 0 60 UNLIMITED
PreemptMode off requeue ! x
PriorityJobFactor 1 2
PriorityTier 1 2
QOS tight '' ! none
ReqResv no
RootOnly no
State up up up down drain inactive ! x
TRESBillingWeights cpu=2,gres/gpu=4 '' ! x=1
"""
)

RESERVATION_NODES = table(
    """
Nodes n1 n5 n[4-5] n[2-3] ! n9
"""
)

# Which nodes these get is the topology plugin's choice.
RESERVATION_SIZE = table(
    """
NodeCnt 1 2 ! 9
CoreCnt 1 5 ! 99
TRES cpu=2 node=1,gres/gpu=1 license/sim=1 ! x=1
TRESPerNode gres/gpu=1 cpu=1
"""
)

RESERVATION = table(
    """
Accounts phys ! none
Duration 130 1000 UNLIMITED ! x
Features big ! none
Flags IGNORE_JOBS IGNORE_JOBS FLEX,IGNORE_JOBS MAGNETIC,IGNORE_JOBS MAINT,IGNORE_JOBS OVERLAP ANY_NODES DAILY WEEKLY NO_HOLD_JOBS_AFTER PURGE_COMP=600 STATIC_ALLOC USER_DELETE TIME_FLOAT ! REPLACE REPLACE_DOWN PART_NODES x
Groups ! g1 none
Licenses sim:1 cad:2 ! sim:99
MaxStartDelay 10
PartitionName main gpu ! none
StartTime now+5hours ! 2001-01-01
Users alice,bob,carol,dave,erin carol ! none
"""
)

QUESTIONS = """
completing
errnumstr 2016
fsdampeningfactor 2
getaddrs n1
notify @ hello
ping
reboot n1
cancel_reboot n1
power up n1
schedloglevel 0
setdebug info
setdebugflags -Steps
show assoc_mgr
show burstbuffer
show config
show job @
--details show job @
--json show job @
show licenses
show node n3
show partition
show reservation
show step @
show topology
token
write batch_script @ -
update StepId=@.99 TimeLimit=50
update SuspendExcNodes=n1
create NodeName=n9 State=CLOUD
delete NodeName=n9
frobnicate
""".strip().splitlines()
