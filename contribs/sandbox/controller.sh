# shellcheck shell=bash
# Part of cluster.sh: starting and stopping slurmctld.

# Clients and slurmd read the same PluginDir and have no sanitizer runtime, so
# only slurmctld sees the other build there. Slurm frees little when it exits,
# which leaves leaks to the unit tests.
_start_sanitized_controller() {
	local plugins=lib/slurm-coppice
	[ -d "$COPPICE_SANITIZE_PREFIX/$plugins" ] ||
		_fail "run contribs/setup --sanitizers first" || return
	# shellcheck disable=SC2016 # for the inner shell
	_daemon_start slurmctld unshare --mount \
		sh -c 'mount --bind "$1" "$2" && shift 2 && exec "$@"' - \
		"$COPPICE_SANITIZE_PREFIX/$plugins" "$COPPICE_PREFIX/$plugins" \
		env LD_PRELOAD="$(gcc -print-file-name=libasan.so)" \
		ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 \
		slurmctld -D
}

_controller_answers_or_is_gone() {
	_daemon_is_gone slurmctld || scontrol ping &>/dev/null
}

# A controller that refuses to start is the caller's news, not cluster_check's.
_wait_for_controller() {
	if _daemon_wait slurmctld 6817; then
		wait_for -t 60 _controller_answers_or_is_gone &&
			_daemon_runs slurmctld && return
		_daemon_failed slurmctld || true
	fi
	_daemon_runs slurmctld || rm -f "$CLUSTER_DIR/pid/slurmctld"
	return 1
}

controller_pid() {
	_daemon_pid slurmctld
}

controller_start() {
	_daemon_is_gone slurmctld || _fail "slurmctld already runs" || return
	if _cluster_has sanitize; then
		_start_sanitized_controller || return
	else
		_daemon_start slurmctld slurmctld -D
	fi
	_wait_for_controller
}

controller_stop() {
	_daemon_runs slurmctld || _fail "slurmctld does not run" || return
	kill -"${1:-TERM}" "$(controller_pid)" &&
		wait_for _daemon_is_gone slurmctld &&
		rm "$CLUSTER_DIR/pid/slurmctld"
}

controller_restart() {
	controller_stop "${1:-TERM}" && controller_start
}
