# shellcheck shell=bash
# What cluster tests share. Run one file with "contribs/test NAME", or without
# rebuilding, "contribs/sandbox/enter bats testsuite/cluster/NAME.bats".
#
#   load helpers
#
#   @test "a second job waits for the first" {
#   	cluster_start --nodes 1
#   	first=$(submit alice --exclusive)
#   	wait_for_state "$first" RUNNING
#   	second=$(submit bob)
#   	wait_for_reason "$second" Resources
#   	end_job "$first"
#   	wait_for_state "$second" RUNNING
#   }
#
# All of contribs/sandbox/cluster.sh is here too: cluster_start and its options,
# as_user, wait_for, controller_restart. Never sleep; wait for a condition. Bats
# ignores a failing "! COMMAND", so write "refute COMMAND".
#
# submit USER [SBATCH-OPTION...]  submit a job that sleeps; print its id
# end_job JOB...                  cancel, and wait until the nodes are free
# job_state JOB, job_reason JOB, job_nodes JOB
# job_field JOB FIELD             any field of "squeue --Format": RestartCnt
# count_jobs [SQUEUE-OPTION...]   array tasks count one each
# state_is JOB STATE, reason_is JOB PATTERN   PATTERN is a glob: 'QueueLimit*'
# wait_for_state JOB STATE [SECONDS], wait_for_reason JOB PATTERN [SECONDS]
# prints TEXT COMMAND...          wait_for prints 3 count_jobs -t RUNNING
# holds_for SECONDS COMMAND...    COMMAND keeps succeeding
# log_has REGEX, wait_for_log REGEX [SECONDS]   in slurmctld's log
# slurm_since RELEASE             whether Slurm is, say, 25.05 or later
# need_slurm RELEASE              skip the test if it is not
# assert_equal ACTUAL EXPECTED, assert_contains TEXT PART, refute COMMAND...
#
# The teardown below fails a test whose slurmctld died, shows the cluster of a
# test that failed, and stops it. A file's own teardown ends with
# cluster_teardown.

bats_require_minimum_version 1.5.0

# The top of the checkout.
TOP=$(realpath "${BASH_SOURCE[0]%/*}/../..")

. "$TOP/contribs/sandbox/cluster.sh"

submit() {
	local user=$1
	shift
	as_user "$user" sbatch --parsable --output=/dev/null "$@" \
		--wrap 'exec sleep infinity'
}

job_field() {
	local value
	value=$(squeue --all --noheader --states=all --jobs="$1" \
		--Format="$2:") || return
	echo "$value"
}

job_state() {
	job_field "$1" State
}

job_reason() {
	job_field "$1" Reason
}

job_nodes() {
	job_field "$1" NodeList
}

count_jobs() {
	local jobs
	jobs=$(squeue --all --noheader --array --format=%i "$@") || return
	wc -w <<<"$jobs"
}

prints() {
	local _expected=$1 _actual
	shift
	_actual=$("$@") && [ "$_actual" = "$_expected" ]
}

state_is() {
	prints "$2" job_state "$1"
}

reason_is() {
	# shellcheck disable=SC2053 # a pattern
	[[ $(job_reason "$1") == $2 ]]
}

wait_for_state() {
	wait_for -t "${3:-30}" state_is "$1" "$2"
}

wait_for_reason() {
	wait_for -t "${3:-30}" reason_is "$1" "$2"
}

end_job() {
	local list=$*
	scancel "$@" && wait_for prints 0 count_jobs --jobs="${list// /,}" \
		--states=PENDING,CONFIGURING,RUNNING,SUSPENDED,COMPLETING
}

holds_for() {
	local _deadline=$(($(_now) + $1 * 1000))
	shift
	while "$@"; do
		(($(_now) < _deadline)) || return 0
		sleep 0.2
	done
	_fail "stopped holding: $*"
}

log_has() {
	grep -qE -- "$1" "$CLUSTER_LOG"
}

wait_for_log() {
	wait_for -t "${2:-30}" log_has "$1"
}

need_slurm() {
	slurm_since "$1" || skip "needs Slurm $1 or later"
}

slurm_since() {
	printf '%s\n' "$1" "$(slurmctld -V | cut -d ' ' -f 2)" | sort -CV
}

assert_equal() {
	[ "$1" = "$2" ] && return
	printf 'expected: %s\nactual:   %s\n' "$2" "$1" >&2
	return 1
}

assert_contains() {
	[[ $1 == *"$2"* ]] && return
	printf 'expected to find: %s\nin: %s\n' "$2" "$1" >&2
	return 1
}

# A command that does not exist has not failed in the way the test means.
refute() {
	local _status=0
	"$@" || _status=$?
	((_status > 0 && _status < 126)) ||
		_fail "expected a failure, got status $_status: $*"
}

_show_cluster() {
	[ -e "$CLUSTER_LOG" ] || return 0
	if _daemon_runs slurmctld; then
		echo "--- squeue"
		timeout 5 squeue --all --states=all \
			--format='%.8i %.6u %.10P %.11T %.4C %.12N %r' |
			head -n 50
	fi
	echo "--- users' processes"
	ps -N -u root -o pid,ppid,user,stat,args --width 120 | head -n 20
	echo "--- end of slurmctld.log, without lines about absent state files"
	grep -vE 'state file .*(No such file|to recover)|Trying backup state' \
		"$CLUSTER_LOG" | tail -n 40
}

# Under the sanitizers, the plugins' way out is judged too.
_stop_sanitized_controller() {
	if [ -n "${BATS_TEST_COMPLETED:-}" ] && _cluster_has sanitize &&
		_daemon_runs slurmctld; then
		controller_stop
	fi
}

cluster_teardown() {
	local healthy=0
	_stop_sanitized_controller || healthy=$?
	cluster_check || healthy=$?
	[[ -n ${BATS_TEST_COMPLETED:-} && $healthy -eq 0 ]] || _show_cluster
	cluster_stop && rm -rf "$CLUSTER_DIR" && return "$healthy"
}

teardown() {
	cluster_teardown
}
