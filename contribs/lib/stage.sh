# shellcheck shell=bash
# How contribs/demo shows a cluster, and checks what it says of it. Needs
# common.sh and sandbox/cluster.sh.

readonly WIDTH=80 READING_SECONDS=4
readonly PREEMPTION='coppice: preempting '
export SQUEUE_FORMAT='%5i %5u %2t %R'

# The id of the job that was submitted last.
job=

# Each thing that is shown starts with an empty line.
_bold() {
	echo
	if [[ -t 1 && -z ${NO_COLOR:-} ]]; then
		printf '\e[1m%s\e[0m\n' "$*"
	else
		printf '%s\n' "$*"
	fi
}

_wrap() {
	fold --spaces --width="$1" | sed 's/ *$//'
}

# Someone at a terminal gets time to read the chapter before.
chapter() {
	[[ ! -t 1 || -z $job ]] || sleep "$READING_SECONDS"
	echo
	_bold "== $1"
}

tell() {
	printf '\n%s\n' "$*" | _wrap "$WIDTH"
}

# show USER COMMAND...: prints the command, and runs it as USER.
show() {
	local user=$1
	shift
	_bold "$user\$ $*"
	as_user "$user" "$@"
}

show_preemptions() {
	tell "slurmctld's log has a line for each victim:"
	echo
	sed -n "s/.*$PREEMPTION//p" "$CLUSTER_LOG" | while read -r line; do
		_wrap $((WIDTH - 4)) <<<"$line" | sed '1s/^/  /; 1!s/^/    /'
	done
}

# write_job_script USER...
write_job_script() {
	local user
	for user; do
		printf '%s\n' '#!/bin/sh' '#SBATCH --exclusive' 'exec sleep 1d' \
			>"$SANDBOX_DIR/home/$user/job.sh"
	done
}

# submit USER SBATCH-OPTION...: sets job.
submit() {
	local user=$1 answer
	shift
	_bold "$user\$ sbatch $* job.sh"
	answer=$(as_user "$user" sbatch "$@" job.sh)
	echo "$answer"
	job=${answer##* }
}

submit_and_start() {
	submit "$@"
	expect "job $job starts" has_count 1 -j "$job" -t RUNNING
}

# expect WHAT COMMAND...: waits until COMMAND succeeds, or ends the demo.
expect() {
	local what=$1
	shift
	wait_for "$@" && return
	squeue >&2 || true
	tail -n 20 "$CLUSTER_LOG" >&2
	die "FAILED: this did not happen: $what"
}

# has_count COUNT SQUEUE-OPTION...
has_count() {
	local jobs
	jobs=$(squeue --noheader --array --format=%i "${@:2}") &&
		[ "$(wc -w <<<"$jobs")" -eq "$1" ]
}

# has_reason JOB PATTERN
has_reason() {
	# shellcheck disable=SC2053 # a pattern
	[[ $(squeue --noheader --jobs="$1" --format=%r) == $2 ]]
}

has_preempted() {
	[ "$(grep -c "$PREEMPTION" "$CLUSTER_LOG")" -eq "$1" ]
}

# queue_uses QUEUE CPUS
queue_uses() {
	coppice status --json | jq --exit-status --arg name "$1" \
		".pools[0].queues[] | select(.name == \$name).used.cpu == $2" \
		>/dev/null
}

# Prints "SWITCH NODE" for each node.
_wiring() {
	local switch nodes
	sed -n 's/^SwitchName=\(.*\) Nodes=/\1 /p' "$CLUSTER_ETC/topology.conf" |
		while read -r switch nodes; do
			scontrol show hostnames "$nodes" | sed "s/^/$switch /"
		done
}

# has_one_switch JOB,...
has_one_switch() {
	local nodes
	nodes=$(squeue --noheader --jobs="$1" --format=%N | paste -s -d ,)
	[ "$(_wiring | grep -wF "$(scontrol show hostnames "$nodes")" |
		cut -d ' ' -f 1 | uniq | wc -l)" -eq 1 ]
}

first_requeued() {
	squeue --noheader --array --jobs="$1" --states=PENDING --format=%i |
		sed -n 1p
}

# Prints "NODE QUEUE JOB" for each node in use.
_tenants() {
	local id nodes comment
	squeue --noheader --states=RUNNING \
		--Format='JobArrayID: ,NodeList: ,Admin_Comment:' |
		while read -r id nodes comment _; do
			scontrol show hostnames "$nodes" |
				sed "s/\$/ ${comment#coppice:queue=} $id/"
		done
}

# A row for each switch, with each node's queue and job.
draw_nodes() {
	local -A tenant=()
	local switch node rest row=
	while read -r node rest; do
		tenant[$node]=$rest
	done < <(_tenants)
	while read -r switch node; do
		[ "$switch" = "$row" ] || printf '\n  %-6s' "$switch"
		row=$switch
		printf ' [%-3s %-10s]' "$node" "${tenant[$node]:-}"
	done < <(_wiring)
	echo
}
