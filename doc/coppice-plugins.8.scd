coppice-plugins(8)

# NAME

coppice-plugins - queues, reclaim and tight placement inside slurmctld

# SYNOPSIS

In _slurm.conf_, with Coppice's folder before Slurm's own:

```
PluginDir=/usr/lib64/slurm-coppice:/usr/lib64/slurm
TopologyPlugin=topology/coppice
JobSubmitPlugins=coppice
BurstBufferType=burst_buffer/coppice
PreemptType=preempt/coppice
PreemptMode=REQUEUE
```

# DESCRIPTION

The plugins apply the policy of *coppice.conf*(5) to an unpatched Slurm. They
need *SelectType=select/cons_tres*, and do not need slurmdbd. They load only in
the Slurm release that they were built for, down to its micro number.

Install them on every host that reads that _slurm.conf_: slurmd and Slurm's
commands load the wrapper and the topology plugin too. Restart slurmctld and
every slurmd after changing these lines. A change of _coppice.conf_ needs only
*scontrol reconfigure*.

*job_submit/coppice*
	Fills in a queue's defaults, and keeps *scontrol update* within the
	queue's rules. It may share *JobSubmitPlugins* with others; put it last,
	so that it sees what they change. It also mends an empty *--nodelist*,
	which with the topology plugin alone runs only beside *-N*.

*burst_buffer/coppice*
	Admits each job to a queue, lets it try to start or says why not, and
	answers *coppice*(1). Slurm loads only one burst buffer plugin, so this
	one loads a site's *burst_buffer/lua* if _coppice.conf_ names it.

_select_cons_tres.so_
	A wrapper around Slurm's file of that name, found first through
	*PluginDir*. It keeps a job off the nodes that it may not use, and
	checks its real allocation against the limits. Its planner answers
	backfill's questions about later starts, and hands Slurm's selector only
	nodes that have room. With neither *burst_buffer/coppice* nor
	*topology/coppice* it only passes calls through.

*preempt/coppice*
	Orders the waiting jobs, and lets Coppice preempt. *PreemptMode* in
	_slurm.conf_ only switches this on: _coppice.conf_ says how each victim
	goes.

*topology/coppice*
	Chooses a job's nodes in the tree of *topology.conf*(5), in place of
	*topology/tree*.

_tree/topology_tree.so_
	The same plugin, for the _topology.yaml_ of Slurm 25.05 and later, which
	ignores *TopologyPlugin*. Put the folder _tree_, which is inside
	Coppice's, first in *PluginDir*.

The topology plugin works alone, and the others work without it. Beside another
*PreemptType*, or none, limits hold, and order and preemption stay the site's.

# SLURM'S OWN SETTINGS

Under *preempt/coppice*:

*PriorityTier*
	Orders jobs only where they stand on the same step of Coppice's order
	and their queues have the same *Priority*. It gives no right to preempt.

*PreemptMode* of a partition
	*OFF* exempts its jobs from preemption. Any other value is ignored.

*PreemptExemptTime*, *PreemptParameters=min_exempt_priority*
	Exempt jobs as they do in Slurm.

*PreemptParameters=send_user_signal*, *MaxBatchRequeue*
	Do not apply to Coppice's victims, which always get the signal of their
	*--signal*, and always come back.

*PrivateData*
	With *jobs*, *usage*, *users* or *accounts*, a victim is not told of its
	claimant.

Two words in *TopologyParam* are Coppice's:

*NoCoppicePlanner*
	Turns the planner off. Slurm's selector then answers every question.

*CheckCoppicePlanner*
	Asks the selector too, and logs an error where the planner is wrong. This
	is slower than stock Slurm.

# CHECKS AT START

slurmctld does not start with plugins that could not keep their promises.
Its log says why, and ends with *Set this in slurm.conf:* and the line.

[[ *Fault*
:[ *Line*
|  *job_submit/coppice* or *preempt/coppice* without the queue plugin
:  BurstBufferType=burst_buffer/coppice
|  The queue plugin without *job_submit/coppice*
:  JobSubmitPlugins=coppice
|  Another selector
:  SelectType=select/cons_tres
|  The wrapper comes after Slurm's file
:  PluginDir=...
|  *topology/coppice* with a _topology.yaml_, but without the folder _tree_
:  PluginDir=.../tree:...
|  *preempt/coppice* with a mode other than REQUEUE or CANCEL
:  PreemptMode=REQUEUE

Nor does it start with plugins that were built for another release of Slurm.
*scontrol reconfigure* starts slurmctld afresh, so it makes the same checks.
Then _coppice.conf_ is read:

[[ *coppice.conf*
:[ *Result*
|  loads
:  It is in force, and a copy is kept.
|  does not exist
:  Jobs run as on stock Slurm.
|  has errors
:  They are logged, and what was last in force stays so.
|  has errors at the first start
:  slurmctld stops.

If _topology.conf_ cannot be used, that is logged, and jobs are placed without
regard to switches.

# REASONS IN SQUEUE

A job that Coppice holds back shows one of these words, then the rule and its
line:

```
QueueUserLimit: user alice may run jobs=1 (coppice.conf:7)
```

*QueueUserLimit*, *QueueGroupLimit*, *QueueAccountLimit*
	It would pass a *Limit=Running* of its user, group or account.

*QueueLimit*
	It would pass a limit on everyone together, or its queue does not take
	it at the size that it would have, or the room that it would fit is
	another queue's *OwnNodes* or *Nodes*.

*QueueMaxCapacity*
	It would take its queue above *MaxCapacity*, or is too long for
	*BorrowMaxTime*, or needs room that another queue is guaranteed and has
	jobs waiting for.

*QueueWindow*
	Its queue's window is closed, or it would run past that or into
	dedicated time.

*QueueDown*
	Its queue's *State* starts no jobs.

*QueueReclaiming*
	It has a claim. The text says whether it waits for *ReclaimAfter* or for
	victims to leave, or what blocks the claim.

For a few seconds after submission the reason may read *BurstBufferResources*.
A requeued victim shows Slurm's *BeginTime* for about two minutes.

# WHAT IS STORED

Use is counted afresh from Slurm's job records at each start. Only the following
is stored.

## In a job's AdminComment

These words, beside whatever the site puts there. *squeue -O Admin_Comment* shows
them, and *sacct -o AdminComment* does once the job has ended.

*coppice:queue=*_NAME_
	The job's queue.

*coppice:preempted=for:*_ID_*,queue:*_NAME_*,grounds:*_WORD_*,at:*_TIME_*,ran:*_SECONDS_
	Its last preemption: the job and queue that it made room for; the
	grounds, *guarantee*, *own-nodes*, *express*, *balance*, *soft-limit*,
	*idle*, *own-borrowing*, *user-share* or *priority*; the local time, as 2027-01-31T08:00:00; and how long all its preempted runs
	lasted. Under *PrivateData* the job is 0 and the queue is *-*.

*coppice:preemptions=*_COUNT_
	How often it has been preempted, from the second time on.

*coppice:suspended=for:*_JOB_*,queue:*_NAME_*,since:*_SECONDS_*,priority:*_NUMBER_
	A victim that is suspended: for whom, since when, and the priority that it
	gets back. The word counts only while _SECONDS_, since 1970, is the job's
	*SuspendTime*. It goes when the job resumes.

*coppice:standing=guaranteed*|*borrowed*|*idle*
	How safe a job is that has started. The word comes within seconds of the
	start, so a shorter job may end without it. A requeue takes the word away.

*coppice:class=guaranteed*|*idle*
	Its class, unless that is normal. For a waiting job, that in the first of
	its partitions.

A word's name is its version: a later release that changes a word's form gives
it another name, and still reads this one.

If a queue is removed, its waiting jobs are given another. Its running jobs keep
the old name, and are not preempted. A job that was accepted and that no queue
takes still runs, with no guarantee.

## In StateSaveLocation

_coppice_policy_ is the last _coppice.conf_ that loaded, with the files that it
includes, in the order in which they were opened. It is empty if there was no
_coppice.conf_. A line feed follows each _NAME_ and _TEXT_:

```
coppice-conf 1
file NAME_BYTES TEXT_BYTES
NAME
TEXT
end
```

The three middle lines are repeated for each file.

_coppice_claims_ has the preemptions in progress, as one JSON object. Times are
seconds since 1970. A file that cannot be read is logged and passed over; the
victims that Slurm has saved then still go.

*format*
	1

*victims*
	Each has *job*, with its *submitted* and *restarts* to tell the run;
	*stage*, which is *chosen*, *warned* or *gone*, and *since* when; *grace*;
	whether it is *signalled*; and *claimant*, *queue*, *grounds* and *ran*,
	as in its AdminComment. One that is gone stays for a minute, until Slurm
	has saved that.

*suspensions*
	As *victims*, for those that are suspended; *gone* means that this is done.
	The list may be missing.

*claims*
	Each has *job*, *submitted*, *partition*, when it was *made* and should be
	*free_by*, its count of *victims*, the *awaited* jobs, and the amounts
	held on its *nodes*. The list *spared*, which may be missing, has the
	suspended jobs there whose cores the claimant may not have.

*rounds*
	For each pool, when its present round ends.

_coppice_totals_ is a folder, with what *coppice report* shows. It has a file for
each of the last 402 days on which Coppice ran, named in UTC, as _2027-01-31_. The
file _current_ has the counters, and the hours that are not yet in their day's
file; it is replaced every 30 seconds, and as slurmctld stops. A file that is
damaged, or of a later release, is logged and renamed to end in _.damaged_. All
have these lines, whose words are parted by one blank:

*coppice-totals 2*
	The first line, with the version of the format. Version 1 has no *i*_R_ or
	*p*_G_, and is still read.

*period* _START END_
	The time that the file covers, in seconds since 1970. Where _current_ has
	an hour before the _END_ of its day's file, that file alone counts.

*resources* _NAME_...
	They are numbered from 0. The first are *jobs cpu mem node*.

*row* _POOL QUEUE PARENT_
	Whose *hours* follow. With no queue it is the pool's capacity, and with no
	pool the cluster's. In any name, *%*_XX_ is a byte in hexadecimal, and a
	lone *%* is no name.

*hours* _FIRST COUNT KEY_*=*_VALUE_...
	Each of _COUNT_ hours, from hour _FIRST_ since 1970, had these values. A
	key that is left out is 0. Lines for the same hour add up.

*counters* _POOL QUEUE NUMBER_...
	Victims; those only reported; claims served; claims abandoned; seconds
	that the served waited; and work lost, in seconds of the pool, of a CPU
	and of a GPU. Then *p*_G_*=*_COUNT_ for the runs that were preempted.

*requeued* _JOB TIME_
	When a job that has been requeued was first submitted.

*end* _SUM_
	The last line: the 32-bit FNV-1a hash of all before it, in eight
	lower-case hexadecimal digits.

In a key, _R_ is a resource's number. _S_ is a size of job, from 0 to 4: part of a
node, one node, and up to 4, up to 16 or more nodes. _G_ is the grounds, from 0 to 9: other,
guarantee, own-nodes, express, balance, soft-limit, idle, own-borrowing, user-share
and priority.

[[ *Key*
:[ *Value*
|  *g*_R_, *u*_R_, *b*_R_, *l*_R_, *x*_R_, *c*_R_
:  Guaranteed, used, borrowed, lent, lost and capacity, in resource seconds
|  *i*_R_
:  The part of *u*_R_ that idle jobs held
|  *f*_S_*:*_SECONDS_
:  Jobs that finished with that delay, or up to a sixteenth more
|  *d*_S_
:  The sum of their delays
|  *j*, *p*_G_
:  Jobs submitted, and runs that were preempted; *p* alone is *p0*
|  *n*, *w*, *m*
:  Claims served, the sum of their waits, and the longest

Under *UsageHalfLife* the folder also has _borrowing_, in the same format. Both of its
times are that of its sums, and each row's *b* values are a queue's decayed borrowing, in
seconds of one unit of the resource.

# LOG

These lines of slurmctld's log start with *coppice:* and need
*SlurmctldDebug=info*, the default.

[[ *Words*
:[ *Meaning*
|  in force
:  The policy's size and *Mode*, at each start
|  refused a job
:  A submission or an update, with the cause
|  preempting
:  A victim, its claimant, the grounds and the work lost
|  would refuse, would hold
:  Under *Mode=Report*: a submission, an update or a start
|  would give, would send
:  Under *Mode=Report*: a queue's default time or partition
|  would bar, would keep
:  Under *Mode=Report*: a partition or nodes that a job may not use, or a resume
|  names in Nodes, names in OwnNodes
:  How many of a list are nodes, once at each start, if not all are
|  is set aside, cannot write
:  A file of the totals is damaged, or they cannot be saved
|  would preempt
:  Under *Mode=Report* or *Limit*, or beside another *PreemptType*

With *DebugFlags=BurstBuffer*, what Coppice has counted is compared with Slurm's
records at each refresh, and any difference is logged after *audit:*.

# SEE ALSO

*coppice*(1), *coppice.conf*(5), *slurm.conf*(5), *topology.conf*(5)
