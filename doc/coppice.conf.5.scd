coppice.conf(5)

# NAME

coppice.conf - queues, shares and limits for Slurm

# DESCRIPTION

_coppice.conf_ lies beside _slurm.conf_. slurmctld reads it when it starts and
on *scontrol reconfigure*. If the file no longer loads, the last good one, kept
under *StateSaveLocation*, stays in force. *coppice check* reports every mistake
as _FILE_:_LINE_: _message_.

```
ReclaimAfter=60
QueueName=physics       Capacity=60%
QueueName=physics.hep   Accounts=hep   Capacity=50% MaxCapacity=80%
QueueName=physics.astro Accounts=astro Capacity=50%
QueueName=chem          Groups=chem    OwnNodes=c[01-16]
QueueName=guests        Users=*        Capacity=40% \\
                        AutoCreate=User LeafCapacity=25%
Share=physics Partition=gpu Capacity=gres/gpu=48
Limit=Running Queue=physics User=* Partition=gpu Max=jobs=10,gres/gpu=8
Limit=Soft Group=students Max=cpu=256
```

# SYNTAX

A line is _Key_=_Value_ words, and its first key gives it its kind. Keys and
fixed words are read in any case; names are not, except those of accounts, QOS,
WCKeys and resources. A value with blanks goes in double quotes. *#* starts a
comment, and *\\#* is a plain #. A backslash at the end continues a line. Blanks
may follow a comma. A name may be used before the line that declares it. An
unknown key, a repeated one, and one that could do nothing where it stands are
errors.

*Include* _FILE_ reads a file in its place. A relative path starts at the folder
of the file that has the line. _coppice.conf_ and what it includes must be
regular files: a FIFO, a device or a directory is an error.

_RESOURCE_
	*cpu*, *mem*, *node*, *gres/*_NAME_[:_TYPE_] or *license/*_NAME_; in a
	limit, also *jobs*. A job is charged what it is allocated. A node that
	several of an entity's jobs share counts once.

_AMOUNTS_
	_RESOURCE_=_NUMBER_,... Memory is in MB, or has K, M, G, T or P after
	it. Other amounts are whole numbers.

_DURATION_
	Seconds, or [_days_-]_hh_:_mm_:_ss_.

_TIME_
	As *sbatch --time*: _minutes_, _mm_:_ss_, _hh_:_mm_:_ss_ or
	_days_-_hh_[:_mm_[:_ss_]], rounded up to minutes.

_NAME_
	Of a window, or one part of a queue's: up to 64 letters, digits,
	underscores and hyphens, no hyphen first. A pool's may have dots too.

# GLOBAL KEYS

One or more stand on a line of their own.

*Mode*=*Report*|*Limit*|*Reclaim*
	*Report* only says what it would do. *Limit* enforces all but
	preemption, which it reports. Default *Reclaim*.

*DefaultQueue*=_QUEUE_
	Takes the jobs that match nothing. Without it they are refused.

*ExpressPriority*=_NUMBER_|*OFF*
	Jobs of a queue with this *Priority* or more go first, and may preempt
	those of lower queues. Default *OFF*.

*ReclaimAfter*=_DURATION_
	How long a claim waits before anyone is preempted. Default 60.

*GraceTime*=_DURATION_
	From a victim's warning to its end. Default 30.

*MaxGraceTime*=_DURATION_|*UNLIMITED*
	A victim with *--signal* has the signal's lead time as its grace, up to
	this long, and never less than *GraceTime*. Default *GraceTime*.

*StarveAfter*=_DURATION_|*UNLIMITED*
	How long a job waits before it moves up. Default 1-00:00:00.

*RoundLimit*=_PERCENT_, *RoundInterval*=_DURATION_
	The most of a pool that one round takes, and the time between rounds.
	Defaults 10% and 15. A round's first claim is served whole.

*TerminationFactor*=_NUMBER_
	The part of a queue's surplus taken in one round, 0 to 1. Default 1.

*Balance*=*YES*|*NO*
	Also preempt to even out what queues hold above their guarantees.
	Default *NO*.

*DeadZone*=_PERCENT_
	Balancing leaves alone use this far above a guarantee. Default 10%.

*UsageHalfLife*=_DURATION_|*OFF*
	Who borrowed most of late gets least of the surplus; past borrowing
	counts half after this long. Up to 365 days. Default *OFF*.

*BurstBufferType*=*burst_buffer/lua*
	The site's own burst buffer plugin. Slurm loads only one, so Coppice's
	loads this and passes every call on to it. A job stages in only once its
	queue would let it start. Default none.

# QUEUES

*QueueName*=_NAME_[._NAME_...] declares a queue; _a.b_ is under _a_, which must
be declared too. *root* is implicit and reserved, and *root.*_a_ means _a_. Jobs
sit in leaves. With no such line there is one queue, *default*.

A job may name its queue with the word *queue=*_QUEUE_ in *--comment*, subject
to that queue's sizes and access lists; a queue with match keys and no *Allow*
key lets in only jobs that match. Any other job goes by the first *QueueName* or
*Match* line that matches it, takes its size and lets it in; else to
*DefaultQueue*. A job that lists several partitions is sorted so in each.

## Shares

*Capacity*=_AMOUNTS_|_PERCENT_|_WEIGHT_*w*
	The guarantee in each pool, out of the parent's. Amounts come first,
	then percents of what they leave, then weights share the rest. Default
	0. Siblings must not exceed their parent; amounts shrink in proportion
	when the pool does. A job that uses a resource named in its queue's
	amounts is judged by those resources alone.

*MaxCapacity*=_AMOUNTS_|_PERCENT_
	The ceiling: amounts, which leave other resources free, or a percent of
	the parent's ceiling. Default 100%. Not below the guarantee.

*AutoCreate*=*User*|*Group*|*Account*
	Makes a leaf for each, named _QUEUE_._NAME_, on first use. Such a queue
	has no declared children.

*LeafCapacity*, *LeafMaxCapacity*=_AMOUNTS_|_PERCENT_
	Of each such leaf. In each pool, leaves with work get the guarantee,
	oldest job first, while the parent has it to give; idle ones lose it.

*LeafWhenFull*=*Borrow*|*Refuse*
	What becomes of jobs for which no guarantee is left. Default *Borrow*.

## Which jobs come here

*Users*, *Groups*, *Accounts*, *QOS*, *WCKeys*, *Partitions*=_LIST_; *Interactive*=*YES*|*NO*
	The match keys. All that are given must match, and \* matches any. An
	interactive job is one with no batch script, as from *srun* or *salloc*.
	Groups include supplementary ones, and accounts their sub-accounts. Not
	on a parent of declared queues. A line *Match*=_QUEUE_ with these keys
	adds another way in.

*Route*=_QUEUE_,...
	Makes a route queue, which hands each job to the first of these that
	takes it. It holds no jobs, so it takes only match keys, defaults,
	sizes, access lists and *State*.

*PullFrom*=_QUEUE_
	Runs the other's waiting jobs on this queue's share when none of its own
	waits. Both are declared leaves.

## Keys that bind the whole subtree

*AllowUsers*, *AllowGroups*, *AllowAccounts*=_LIST_
	Who may enter. Any one is enough.

*DenyUsers*, *DenyGroups*, *DenyAccounts*=_LIST_
	Who may not, whatever is allowed.

*MinPerJob*, *MaxPerJob*=_AMOUNTS_; *MinTime*, *MaxTime*=_TIME_
	The job sizes that it takes. *MaxTime* may be *UNLIMITED*.

*State*=*UP*|*DOWN*|*DRAIN*|*INACTIVE*
	*DOWN* accepts jobs and starts none, *DRAIN* starts jobs and accepts
	none, *INACTIVE* does neither. Default *UP*.

*When*=[*!*]_WINDOW_
	Starts jobs only inside the window, or with *!* only outside it.

*Nodes*=_HOSTLIST_
	Nodes that only this queue uses, and the only ones it uses.

*OwnNodes*=_HOSTLIST_
	Nodes that the queue bought, left out of the pool's shares. Its jobs go
	there first, are never preempted there, and always have a claim on them.
	Others get them last, and only if they can be preempted.

*OwnPartition*=_PARTITION_,...
	As *OwnNodes*, for whatever nodes those partitions have at the time.
	*OwnNodes* beside it adds more. A node that two queues name goes to the
	later.

## Keys that children inherit and may override

*DefaultPartition*=_PARTITION_, *DefaultTime*=_DURATION_
	For jobs that give none. Unlike in _slurm.conf_, a bare number counts
	seconds; the other forms of a _TIME_ are read too.

*Priority*=_NUMBER_
	Order among queues, highest first. Default 0.

*NodeGroups*=_FEATURE_,...
	A job stays within one, the smallest that fits, and spans several only
	if none ever could hold it.

*BackfillDepth*=_NUMBER_|*UNLIMITED*
	How many of its waiting jobs may hold a planned start. Default
	*UNLIMITED*.

*DisablePreemption*=*YES*|*NO*
	Its jobs are never preempted. Default *NO*.

*BorrowMaxTime*=_DURATION_|*UNLIMITED*
	The longest time limit of a job that takes the queue above its
	guarantee, written as *DefaultTime* is. In a protected queue it bounds
	how long an owner waits. Default *UNLIMITED*.

*PreemptMode*=*REQUEUE*|*CANCEL*|*SUSPEND*
	What becomes of its victims. Default *REQUEUE*. Under *SUSPEND* a victim is
	suspended if its CPUs are all that the claimant lacks, and resumes once they
	are free; otherwise it is requeued.

*GraceTime*, *MaxGraceTime*=_DURATION_
	As the global keys, which are their defaults.

*PreemptExemptTime*=_DURATION_
	How long a job runs before it may be preempted. Default 0.

*MaxPreemptions*=_NUMBER_|*UNLIMITED*
	After so many, a job is of the class *guaranteed*, unless it could never
	fit the guarantee or a line makes it idle. Default *UNLIMITED*.

*UserShare*=*NO*|*ORDER*|*RECLAIM*
	*ORDER*: of a leaf's waiting jobs on one step, the user who holds least
	goes first. *RECLAIM*: also, a job that keeps its user within an equal
	part may preempt teammates above theirs. Default *NO*.

*PreemptWithin*=*YES*|*NO*
	In this subtree, a job of a queue with a higher *Priority* may preempt
	jobs of lower ones. Default *NO*.

# CLASSES

*Class*=*guaranteed*|*normal*|*idle* [*Queue*=_QUEUE_] [_MATCH KEY_=_VALUE_...]

The first line that matches gives a job its class, in each partition that it
lists. *Queue* includes the subtree. A line with no other key matches every job.
The word *class=*_CLASS_ in *--comment* sets the class where no line matches, and
may only lower one that a line gives. The default is *normal*.

*guaranteed*
	Starts only within its queue's guarantee, and is never preempted. A job
	that asks for this and could never fit is refused; one that a line would
	make so is normal.

*idle*
	Starts last, never claims, and is preempted for any other job that lacks
	room. It counts for limits and ceilings, but not as its queue's use.

The word *checkpoint=*_DURATION_ in *--comment* says how often a job saves its
work. Its loss then counts as no more than that.

# POOLS

Shares are reckoned in each pool. A pool's size is its usable nodes, less what
jobs of other pools and reservations hold. Jobs on reserved nodes count for
limits, not for shares. Each partition is a pool, unless a line joins it to
others.

*PoolName*=_NAME_ [*Partitions*=_LIST_] [*ShareBy*=_RESOURCE_,...] [*Charge*=*Allocated*|*NodeShare*]
	Joins partitions that overlap. *ShareBy* names what is shared out: by
	default cpu, mem and each GRES present. Without *Partitions*, _NAME_ is
	a partition. Under *NodeShare* a job is charged, for shares, its largest
	fraction of any shared resource on each node, in all of them. Default
	*Allocated*.

*Share*=_QUEUE_ [*Partition*=_PARTITION_|*Pool*=_NAME_] [*When*=[*!*]_WINDOW_] _KEY_=_VALUE_...
	Overrides *Capacity*, *MaxCapacity*, *LeafCapacity* or *LeafMaxCapacity*
	in that pool, or in all; with *When*, only inside or outside the window.
	Siblings without such a line shrink to make room. Of several lines, one
	with *When* wins, then one that names the pool, then the first.

# LIMITS

*Limit*=_KIND_ *Max*=_AMOUNTS_ [*User*|*Group*|*Account*=_NAME_]
\[*Queue*=_QUEUE_] [*Partition*=_PARTITION_]

A name of \* limits each one separately; with none of the three keys, the limit
is on everyone together. A job's group is its gid. *Queue* includes the subtree.
An amount such as *cpu=15%* is a part of the pool.

*Running*
	Counts running jobs. A job that would pass it waits.

*Soft*
	Counts running jobs. While an owner is over it, the owner's jobs may be
	preempted by a job of any queue.

*Submitted*
	Counts waiting and running jobs. A job that would pass it is refused.

*Pending*
	Counts jobs that have not yet started. One that would pass it is refused.

A named limit replaces the one for \*, higher or lower, for the same kind, queue,
partition and resource. All other limits hold together. 0 is a real limit.
Lowering a limit stops no running job.

# WINDOWS

*WindowName*=_NAME_ declares a time that recurs, or one that does not, in
slurmctld's local time. All keys that are given must hold. A window has its
start and not its end. A time that the clock shows twice means the first; one
that it skips means the moment of the jump.

*Days*=_DAY_[-_DAY_],...
	Such as Mon-Fri or Fri-Mon,Wed. Default every day.

*Hours*=_hh_:_mm_-_hh_:_mm_
	Default all day. Hours that cross midnight belong to the day on which
	they start, for both *Days* and *Except*.

*Except*=_YYYY_-_MM_-_DD_,...
	Holidays, on which it does not open.

*Start*, *End*=_YYYY_-_MM_-_DD_[Thh:mm[:ss]]
	A date alone is the midnight at which that day starts.

*Spill*=_DURATION_|*UNLIMITED*
	A job must end within this long of its window's end. Default
	*UNLIMITED*.

*Dedicated*=*YES*|*NO*
	Only queues that name the window start jobs in it, and no other job may
	run into it. Such a window must have bounds.

# BOUNDS

[[ All files together
:[ 16 MiB, 1,000 files, *Include* 8 deep
|  A line, with its continuations
:  256 KiB
|  Queues
:  20,000, on 8 levels; names of 255 characters
|  Route queues on one job's way
:  16
|  *Limit* lines
:  200,000
|  *Match* lines, *Share* lines
:  50,000 each
|  Pools, windows, *Class* lines
:  1,000 each
|  Windows of *Share* lines
:  64, which overlap in 256 ways
|  Items in all lists
:  1,000,000
|  Nodes in a host list
:  1,048,576
|  GRES and licences
:  44
|  Errors shown
:  1,000

# SEE ALSO

*coppice*(1), *coppice-plugins*(8), *slurm.conf*(5)
