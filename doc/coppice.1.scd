coppice(1)

# NAME

coppice - show, explain and try out the queues of a Slurm cluster

# SYNOPSIS

*coppice status* [*-q* _QUEUE_] [*-p* _PARTITION_] [*-u* _USER_] [*-r* _RESOURCE_] [*-a*] [*--json*]++
*coppice why* [*--json*] _JOB_++
*coppice report* [*--start* _DATE_] [*--end* _DATE_] [*-q* _QUEUE_] [*--json*] [*--html* _FILE_]++
*coppice metrics* [*-o* _FILE_]++
*coppice check* [*-f* _FILE_] [*--json*] [*--offline*]++
*coppice plan* [*-f* _FILE_] [*-r* _RESOURCE_] [*-a*] [*--json*] _STATUS.json_++
*coppice replay* [*-f* _FILE_]... [*--cluster* _FILE_] [_OPTION_...] [_HISTORY_]++
*coppice import* *slurm* [_FILE_...]++
*coppice import* *pbs*|*yarn* _FILE_...++
*coppice reroute* [*-n*] [*--json*] [_JOB_...]++
*coppice* [_COMMAND_] *--help*++
*coppice --version*

# DESCRIPTION

*status*, *why*, *report* and *metrics* ask slurmctld, and work wherever *squeue*
does. They change nothing, and give up after 30 seconds. *check*, *plan*, *replay*
and *import* with files need no cluster.

# STATUS

Shows the *Mode* and whether preemption is in force; the queues of each pool, a
table for each resource; the waiting jobs by reason; the limits with their use;
and the jobs that have a claim. It warns if there is no _coppice.conf_, or if
the last good policy stands in for one that does not load. A pool with no node
is not listed. A parent's figures include its children's.

A table's title says how much of the pool's present size is in use. USED may add
up to more, as jobs go on running on nodes that are drained, not responding,
reserved or moved out of the pool, and as they may share CPUs. The lines below
the table give the difference.

GUARANTEE, CEILING
	What *Capacity* and *MaxCapacity* come to in the pool as it now is.

USED
	What running jobs hold, apart from idle jobs and *OwnNodes*. Use of those nodes, by owners
	and by guests, is shown below the table. An owner's figures there are
	of all pools together.

BORROWED
	The part of USED that is above the guarantee. What a queue borrows from
	its siblings is not borrowed by their parent.

WAITING
	Demand: what the jobs that could run ask for. A job that is held, or
	that a limit stops, is not part of it.

USE
	On a terminal, a bar as wide as the pool: *#* is use within the
	guarantee, *+* is borrowed, and *-* is guaranteed but idle.

NOTE
	*protected*, *express*, *route*, or a *State* other than UP.

Below the table, a queue that has borrowed or idle jobs gets a line with its use by
standing. That goes by whole jobs, so it may call more borrowed than BORROWED does. A
queue with *UserShare* gets a line with an equal part, and with each user's use.

Waiting jobs have the reason that *squeue* gives for a queue's rule; or
*Resources* if they only lack room; or *NotReady* if they are held, dependent or
just requeued, or need what is down or reserved. One that waits in several pools or queues is counted in the first.

*-q*, *--queue* _QUEUE_
	Only that queue, with those above and below it.

*-p*, *--partition* _PARTITION_
	Only the pool of that partition, or of that name.

*-u*, *--user* _USER_
	Only the queues where that user has jobs, and the user's limits, claims
	and running jobs, by standing. The queues' figures are still those of all their users.

*-r*, *--resource* _RESOURCE_
	Only the tables of that resource.

*-a*, *--all*
	Every resource, limit, claim and user, and 200 running jobs. By default *mem* shows only where it is
	scarcer than *cpu*, and only the 15 fullest limits and the first 15 claims.

*--json*
	See *JSON*.

# WHY

Shows the job's queue and the rule that chooses it. For each of its partitions:
its queue there if that is another, its size, its class and what gives it, its user's part, where it stands in the order,
the rule that stops it with the numbers and the line, and what would let it start. For a
job that runs: its standing, whether it may be preempted, and what it can lose. For one
that was preempted: when, for whom and why.

A job that a rule or its class stops gets an estimated start. This supposes that each job runs
to its time limit, and that those which wait ahead of it for the same rule go
first, under today's guarantees and ceilings. It is for an array's next task, and for all components of a heterogeneous
job. The job may start sooner, as jobs end early; or later, for lack of nodes.
Behind more than 1,000 jobs only the earliest time is told. So it is for an idle job:
the time at which all other jobs of its pool leave enough over. No start is in sight
behind a job with no time limit. A job that Slurm holds back gets no estimate.

_JOB_ is 1234, 1234\_7 for a task of an array, or 1234+1 for a component of a
heterogeneous job. The id of a whole array or heterogeneous job explains up to
eight of its records, those that wait first. A job that has ended is known until
slurmctld forgets it, after *MinJobAge*.

The rule is found from the policy and the job as they are now. None is shown for
a job that stays in a queue to which no rule would send it today.

# REPORT

Shows what each queue used, borrowed, lent and lost, and how long its jobs were
delayed, from the hourly totals that slurmctld keeps. Each hour that overlaps the
period counts in full. A report may have 25,000 queues, and its page 5,000.

*-S*, *--start* _DATE_; *-E*, *--end* _DATE_
	By default the end is now, and the start is that of the end's month. A date is
	as for *sacct*(1), such as 2026-11-01, 2026-11-01T12:00 or now-7days.

*-q*, *--queue* _QUEUE_
	Only that queue, with those below it.

*--html* _FILE_
	Also write a page with plots, which needs no network and no scripts.

# METRICS

Prints the status in Prometheus's text form. Each metric has a HELP line.

*-o*, *--output* _FILE_
	Replace _FILE_ in one step, for node_exporter's text file collector.
	_coppice-metrics.timer_ does this every 30 seconds.

# CHECK

Reports every mistake in the file as _FILE_:_LINE_: _message_, and warns of what
is allowed but unlikely to be meant, such as a *Class* line that never applies, or
*UserShare*, *PreemptWithin* or *MaxPreemptions* where it does nothing. Where slurmctld answers, it also compares
the file with the cluster, unless *--offline* is given. It then warns of:

- users, groups, partitions, nodes, features and resources that do not exist;
- accounts, QOS and WCKeys that slurmdbd lacks for this cluster. Only operators
  can have WCKeys checked, or accounts under *PrivateData*;
- *Capacity* amounts that add up to more than their pool or parent has with
  every node up;
- partitions that overlap but are not in one pool, with the line that joins them;
- settings that _slurm.conf_ lacks;
- under *Mode=Reclaim*, partitions whose *OverSubscribe=FORCE* defeats preemption;
- jobs that stay suspended because *PreemptMode* no longer has GANG, or because
  the plugins are gone, with the command that resumes them.

*-f*, *--file* _FILE_
	By default, _coppice.conf_ beside _slurm.conf_. Any other may be a pipe.

# PLAN

Divides the pools of a saved *status --json* by the file, and shows a figure
that changes as _OLD_->_NEW_. It names each queue whose protection, *State*,
*UserShare*, *PreemptWithin* or *MaxPreemptions* changes. TARGET is the queue's fair part at that demand.
RECLAIM is what one round would take, before it is turned into whole jobs.
_STATUS.json_ may be *-* for standard input. *-f* is as for *check*, and *-r*
and *-a* are as for *status*.

It needs only each pool's *name* and *total*, and the leaves' *name*, *used* and
*pending*. A queue that is left out is idle. It sees amounts, not jobs or nodes,
so it does not sort jobs into new queues or classes, apply limits, or size pools anew for
*PoolName* and *OwnNodes*. The use of a queue that the file lacks stays where it
is, with a warning. The input may have 64 MiB and 4 million values, of which an
object or array counts four more. Queues times pools may come to 200,000.

# REPLAY

Plays past jobs on a model of Slurm, with the plugins' own decisions, and shows
the figures of *report* for each policy. If the history has start times, what was
recorded comes first. _HISTORY_ is from *sacct --parsable2*, *--parsable* or
*--json*, or in the Standard Workload Format; *-* is standard input. Without it,
*sacct* is run, by default for the last 30 days. The same input gives the same
output. _replay.md_ in the manual says what is modelled, and has the limits on size.

*-f*, *--file* _FILE_
	A policy; up to eight may be given. By default _coppice.conf_ beside
	_slurm.conf_, or stock Slurm if there is none.

*--cluster* _FILE_
	A _slurm.conf_, with its topology beside it. By default the site's, or for a
	trace the size in its header.

*--start* _DATE_, *--end* _DATE_
	Only the jobs that waited or ran in that period, each from its submission to
	its end.

*--fields* _LIST_
	The columns of a history that has no header, with commas.

*--checkpoint* _DURATION_
	Jobs save their work this often, in seconds or as _hh:mm:ss_. A job's own
	*checkpoint=*_DURATION_ in its comment comes first.

*--runs* _FILE_
	Write CSV with the columns *policy*, *job*, *queue*, *submit*, *start*, *end*,
	*outcome* and *nodes*: a row for each run of each job. Times are seconds
	since 1970, *outcome* is *finished*, *preempted* or *suspended*, and *nodes*
	is a host list. A job that resumes gets a new row.
	Text that starts like a spreadsheet's formula gets an apostrophe first.

*--html* _FILE_
	As for *report*, with the policies side by side.

# IMPORT

Prints a _coppice.conf_ in *Mode=Report*, and lists what is carried over only
roughly or not at all. _FILE_ may be *-* for standard input.

*slurm*
	_slurm.conf_ with its includes, or the output of *scontrol show config*
	and *scontrol show partitions*; and that of *sacctmgr -P show qos* and
	*sacctmgr dump*. They are told apart by content. With no _FILE_, the
	running cluster is asked. The same jobs preempt the same others as before;
	accounts' shares and *GrpTRES* are offered in comments.

*pbs*
	*qmgr* commands or listings, *qstat -Qf* and *-Bf*, _sched_config_,
	_holidays_ and _dedicated_time_, of OpenPBS, PBS Pro or Torque.

*yarn*
	_capacity-scheduler.xml_, and _yarn-site.xml_ for preemption.

# REROUTE

Sorts the jobs named, or all that wait or run, into queues by today's policy, and
prints those that move. Only root, SlurmUser and operators may do this, and slurmctld
logs each move.

Each job is sorted as if it were new: by the size that it asks for, and by its time
limit and comment as they now are. So a job that was pulled, or routed past a full
queue, may move though the policy is the same. *State* and the limits on submission refuse none.
A heterogeneous job is sorted whole, whichever component is named. A job stays, and is
listed, if no queue takes it, or if its new queue takes it under only some of the QOS
that it lists. So do a victim in its grace and a job whose claim is in progress.

A running job gets today's class too, unless it is heterogeneous, and its standing
anew; so it may be preempted at once. It gets the class *guaranteed* only if it fits
what is left of the guarantee. For a job that changes queue, a dry run does not test that.

*-n*, *--dry-run*
	Moves nothing.

*--json*
	Prints *dry_run*, the count *examined*, and the lists *moved* and
	*stranded*. Each entry has *job*, *state*, *from* and *from_class*; and *to*
	with a running job's *to_class*, or else *why*.

# JSON

*status* and *plan* print the same form. An amount maps every resource of the
pool to a number; *mem* is in MB. Later releases may add fields to format 1.

```
{"format": 1, "mode": "Reclaim", "pools": [
  {"name": "main", "total": {"cpu": 100}, "queues": [
    {"name": "a.b", "guaranteed": {"cpu": 25}, "max": {"cpu": 100},
     "used": {"cpu": 54}, "pending": {"cpu": 0},
     "target": {"cpu": 50}, "reclaim": {"cpu": 4}}]}]}
```

A pool also has *used* and *pending*, and *unqueued* if jobs that no queue takes
run there. A queue also has *borrowed*, *guest_used* (of other queues'
*OwnNodes*), *parent*, *leaf*, *automatic*, *route*, *protected*, *express*,
*state*, *user_share*, *preempt_within*, *max_preemptions* and *line*; an owner of nodes has *own_total* and *own_used*.

A pool has its *charge*. A queue has *share_window* while a *Share* line with *When* is
in force, with *when*, *until* and *line*. Under *UsageHalfLife* it has
*recent_borrowing*, in resource hours, and *weight_factor*. In *why*, a partition has
*share_window* too; *past_borrowing*, with the *queue* whose *weight_factor* is least
on the way down to the job's; and *charge*, where that is more than *size*.

*status* adds each pool's *used_outside*: the part of *used* on nodes that *total*
leaves out; and *idle_used*, which is no part of *used*. It adds each queue's *jobs*,
*history* and use by *standing*, and under *UserShare* its *user_part* and *users*. At the
top are *limits*, *claims* and *running* jobs (200 of each; one that is suspended has *suspended*), *more_running*, *preemption*, *partial*, *time*, *plugin_seconds*,
*longest_lock_hold* in seconds, *totals_unsaved*, *planner* (with *enabled*,
*answers*, *fallbacks*, *compared* and *differences*), and
*policy*, whose *source* is *file*, *saved* or *none*. With none, *mode* is *Off*.

*why* prints *jobs*, each with *job*, *id*, *user*, *state* and, where they
apply, *reason*, *queue*, *chosen_by*, *class*, *standing* (of a job that
runs), *checkpoint* in seconds, *preemptions*, *max_preemptions*, *claim*, *preempted* and
*partitions*. A partition has *size*; *queue*, unless none takes the job there; its queue's *guaranteed*, *used*, *guest_used*,
*idle_used* and *own_used*; *user_share*; *class* and *class_by*; the standing that a
waiting job *would_be* given; *standing*, which here is a sentence; *remedy*; and *stopped_by*, which in
*Mode=Report* is *would_stop*; there *never* says that the job is too large even
alone. A waiting job has *constraints*, the options that keep it off some nodes.
A partition may have an *estimate*; if all do, the job has the best of them. Its
*outlook* is *start* or *later*, with *start* in seconds since 1970; or *endless*
(a job in its way has no end), *far* (over a year) or *never*.

*replay* and *report* print *kind*, *notes* and *runs*, one for each column. Times
are seconds, and amounts are resource hours.

```
{"format": 1, "runs": [{"policy": "new.conf", "recorded": false,
  "jobs": 120, "finished": 120, "mean_delay": 95.5, "p99_delay": 540,
  "preemptions": 3, "used": {"cpu": 900}, "lost": {"cpu": 2},
  "queues": [{"name": "a", "jobs": 40, "mean_delay": 12, "used": {},
    "guaranteed": {}, "borrowed": {}, "lent": {}, "lost": {}}]}]}
```

A run and a queue each have *jobs*, *finished*, both delays, *preemptions*, their
number by *grounds*, the *idle* part of *used*, *claims*,
*mean_claim_wait*, *longest_claim_wait*, and *delay_counts* between the run's
*delay_edges*. A run also has *start*, *end*, *capacity*, and delays by *sizes* of job;
with *--html*, it and its queues have *series*. What really happened has the policy
*recorded*.

*replay* adds *omitted* at the top, and to each run *never_ran*; both list a *cause*,
*count* and *examples*. It also adds *most_preemptions* of one job, *cancelled* victims,
jobs *cut_short* by a queue's time limit, and the *worst* jobs against the first run.

*check* prints *file*, *ok*, *compared_with_cluster*, and the lists *errors* and
*warnings*.

# PRIVACY

*PrivateData* in _slurm.conf_ binds everyone but operators:

*jobs*
	*why* knows only the jobs that *squeue* shows. *status* is as for *usage*.

*usage*
	*status*, *report* and *metrics* show use, limits, claims, users, jobs and auto-created leaves only
	where the user's own jobs take part, and *partial* is true.

*partitions*, *nodes*
	*status*, *report* and *metrics* are refused, as *sinfo* is. *why* leaves out shares.

With any *PrivateData*, the errors of _coppice.conf_ are only counted.
A preempted job's *AdminComment* names the claimant's id and queue regardless.

# ENVIRONMENT

*SLURM_CONF*
	Where _slurm.conf_ is.

*NO_COLOR*
	If not empty, the bar has no colour.

# EXIT STATUS

0 on success, 1 for a fault in the input or the cluster, 2 for wrong usage.
Warnings go to standard error, and do not change it.

# EXAMPLES

Try a change, then make it:

```
coppice check -f new.conf
coppice replay -f new.conf --start 2026-11-01 --end 2026-12-01
coppice status --json | coppice plan -f new.conf -
cp new.conf /etc/slurm/coppice.conf && scontrol reconfigure
```

# SEE ALSO

*coppice.conf*(5), *coppice-plugins*(8), *squeue*(1), *slurm.conf*(5)
