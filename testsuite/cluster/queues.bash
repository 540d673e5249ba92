# shellcheck shell=bash
# What the tests of queues and limits share.

load helpers

# quick_cluster OPTION...: cluster_start with passes that come at once.
quick_cluster() {
	cluster_start --conf \
		'SchedulerParameters=batch_sched_delay=0,bf_interval=1' "$@"
}

has_started() {
	state_is "$1" RUNNING
}

wait_to_start() {
	local job
	for job in "$@"; do
		wait_for has_started "$job" || return
	done
}

count_started() {
	count_jobs --states=RUNNING "$@"
}

queue_of() {
	job_field "$1" Admin_Comment | grep -oP 'coppice:queue=\K\S+'
}

# goes_to QUEUE USER [SBATCH-OPTION...]
goes_to() {
	local queue=$1 job
	shift
	job=$(submit "$@" --hold) && assert_equal "$(queue_of "$job")" "$queue"
}

# refused TEXT USER [SBATCH-OPTION...]
refused() {
	local text=$1 said
	shift
	if said=$(submit "$@" 2>&1); then
		_fail "accepted: $*"
	else
		assert_contains "$said" "$text"
	fi
}

# update_refused TEXT USER JOB CHANGE...
update_refused() {
	local text=$1 user=$2 job=$3 said
	shift 3
	if said=$(as_user "$user" scontrol update "JobId=$job" "$@" 2>&1); then
		_fail "accepted: $*"
	else
		assert_contains "$said" "$text"
	fi
}

_cycles() {
	sdiag | awk '/Total cycles/ { print $3 }'
}

_have_run_since() {
	local main backfill
	{ read -r main && read -r backfill; } < <(_cycles)
	((main > $1 && backfill > $2))
}

# Returns once both schedulers have looked at the waiting jobs as they now are.
let_both_schedulers_run() {
	local main backfill
	{ read -r main && read -r backfill; } < <(_cycles)
	# Any change to a partition starts both.
	scontrol update "PartitionName=$(sinfo -ho %R | head -n 1)" Hidden=NO
	wait_for _have_run_since "$main" "$backfill"
}

set_policy() {
	echo "$1" >"$CLUSTER_ETC/coppice.conf"
	cluster_reconfigure
}
