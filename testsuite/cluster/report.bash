# shellcheck shell=bash
# What the tests of coppice report share, beside reclaim.bash.
#
# report [OPTION...]         the one run of the last day, as JSON
# figure FILTER [OPTION...]  jq's answer for that run
# cpu_seconds KEY [OPTION...]   the run's used or lost
# run_seconds JOB...         how long those jobs ran, by Slurm's records
# counter NAME QUEUE         a metric of that queue
# preempt_bob                one claim of alice's, served; sets $victim, $claimant

load reclaim

export STORE=$CLUSTER_DIR/state/coppice_totals

report() {
	coppice report --start now-1day --json "$@" | jq '.runs[0]'
}

figure() {
	report "${@:2}" | jq -r "$1"
}

cpu_seconds() {
	figure ".$1.cpu * 3600 | round" "${@:2}"
}

run_seconds() {
	local job sum=0
	for job; do
		sum=$((sum + $(job_time "$job" EndTime) - $(job_time "$job" StartTime)))
	done
	echo "$sum"
}

counter() {
	coppice metrics | awk -v name="coppice_$1{" -v label="queue=\"$2\"" \
		'index($1, name) == 1 && index($1, label) { print $2 }'
}

preempt_bob() {
	victim=$(occupy bob --exclusive "$@")
	wait_for_age "$victim" 2
	claimant=$(submit alice --account=own --exclusive)
	assert_served "$claimant" "$victim"
}

_is_after() {
	(($(date +%s) > $1))
}

# let_pass SECONDS: for tests in which time itself is what is counted
let_pass() {
	wait_for _is_after $(($(date +%s) + $1 - 1))
}
