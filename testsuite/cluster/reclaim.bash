# shellcheck shell=bash
# What the tests of reclaim share, beside helpers.bash.
#
# start POLICY [OPTION...]   cluster_start, with no waits that POLICY leaves out
# occupy USER [OPTION...]    submit, and return once it runs, with all its tasks
# occupy_with SCRIPT [OPTION...]   bob's job on a whole node, in the scratch
#                            folder; SCRIPT runs "touch ready" once it is set up
# step_until SIGNAL          prints a command for srun, in the scratch folder: it
#                            is "ready", and on SIGNAL puts the time in "warned"
# has_started JOB..., wait_for_start JOB...
# grab srun|salloc [OPTION...]   take room at once, or fail
# wait_for_age JOB SECONDS
# assert_victims [JOB...]    these, and no others, have been preempted so far
# wait_for_victims JOB...
# assert_served JOB [VICTIM...]   it starts, and those are all the victims
# assert_blocked JOB TEXT    its claim fails for that reason, with no victim

load helpers

HALVES='QueueName=owner Accounts=own Capacity=50%
QueueName=guest Users=* Capacity=50%'

# A guarantee that bars no victim
ALL_OWNED='QueueName=owner Accounts=own Capacity=100%
QueueName=guest Users=*'

export HALVES ALL_OWNED

start() {
	local policy=$1 default
	shift
	for default in ReclaimAfter=0 GraceTime=0 RoundLimit=100%; do
		[[ $policy == *"${default%=*}="* ]] ||
			policy=$default$'\n'$policy
	done
	cluster_start --coppice "$policy" \
		--conf SchedulerParameters=batch_sched_delay=0 "$@"
}

has_started() {
	local job
	for job; do
		[ "$(job_state "$job" | sort -u)" = RUNNING ] || return
	done
}

count_started() {
	count_jobs --states=RUNNING "$@"
}

wait_for_start() {
	wait_for -t 60 has_started "$@"
}

occupy() {
	local job
	job=$(submit "$@") && wait_for_start "$job" && echo "$job"
}

occupy_with() {
	as_user bob sbatch --parsable --output=output --open-mode=append \
		--exclusive --chdir="$CLUSTER_SCRATCH" "${@:2}" <<<"#!/bin/bash
$1" && wait_for test -e "$CLUSTER_SCRATCH/ready"
}

# Slurm may signal the shell's child first, so the loop must outlive its child.
# It has no child in the background: one that missed the signal would keep the
# step's output open, and slurmstepd waits five minutes for that.
step_until() {
	install /dev/stdin "$CLUSTER_SCRATCH/step" <<-END
		#!/bin/bash
		trap 'date +%s >warned; exit' $1
		touch ready
		while :; do sleep 0.1; done
	END
	echo "$CLUSTER_SCRATCH/step"
}

# For start's --conf: a requeued job may start again within seconds.
quick_requeue() {
	echo "AuthInfo=socket=$SANDBOX_DIR/munge/socket,cred_expire=5"
	echo SchedulerParameters=batch_sched_delay=0,sched_interval=1
}

# These start on Slurm's priority alone, so theirs is made the highest.
grab() {
	as_user root "$1" --nice=-2000 --immediate=1 "${@:2}"
}

# job_time JOB FIELD: in seconds since 1970
job_time() {
	SLURM_TIME_FORMAT=%s job_field "$1" "$2"
}

_has_age() {
	(($(date +%s) - $(job_time "$1" StartTime) >= $2))
}

wait_for_age() {
	wait_for _has_age "$@"
}

# By Coppice's lines and by Slurm's own, so that neither preempts unseen
victims() {
	grep -oP '(coppice: preempting|preempted) JobId=\K[0-9_]+' \
		"$CLUSTER_LOG" | sort -u | xargs
}

count_victims() {
	victims | wc -w
}

_sorted() {
	printf '%s\n' "$@" | sort | xargs
}

assert_victims() {
	assert_equal "$(victims)" "$(_sorted "$@")"
}

wait_for_victims() {
	wait_for prints $# count_victims && assert_victims "$@"
}

assert_served() {
	wait_for_start "$1" && assert_victims "${@:2}"
}

assert_blocked() {
	wait_for_reason "$1" "QueueReclaiming: $2" && assert_victims
}

# For a job that has no claim, and so no reason that tells of one
assert_harmless() {
	holds_for 3 state_is "$1" PENDING && assert_victims
}
