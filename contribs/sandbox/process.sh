# shellcheck shell=bash
# Part of cluster.sh: starting, finding and waiting for processes.
#
# Daemons and users' commands each get a UTS namespace of their own. Nothing
# that they start can shed it, so it tells a cluster's processes from the
# caller's.

_fail() {
	echo "sandbox: $*" >&2
	return 1
}

# Milliseconds on a clock that is never set.
_now() {
	local seconds
	read -r seconds _ </proc/uptime
	echo $((10#${seconds/./}0))
}

wait_for() {
	local _limit=30 _deadline _pause=1
	if [ "$1" = -t ]; then
		_limit=$2
		shift 2
	fi
	_deadline=$(($(_now) + _limit * 1000))
	until "$@"; do
		(($(_now) < _deadline)) ||
			_fail "waited $_limit s in vain for: $*" || return
		sleep "0.$((_pause / 10))$((_pause % 10))"
		_pause=$((_pause < 20 ? _pause + 1 : _pause))
	done
}

as_user() {
	local user=$1 entry gid home
	shift
	entry=$(getent passwd "$user") || _fail "no user $user" || return
	IFS=: read -r _ _ _ gid _ home _ <<<"$entry"
	[ "$user" != root ] || home=$TMPDIR
	unshare --uts setpriv --reuid "$user" --regid "$gid" --init-groups \
		env --chdir="$home" HOME="$home" USER="$user" \
		LOGNAME="$user" "$@"
}

# A daemon that kept the caller's pipes open would make the caller wait for it.
_close_inherited_files() {
	local path fd
	for path in "/proc/$BASHPID/fd/"*; do
		fd=${path##*/}
		((fd <= 2)) || exec {fd}>&-
	done
}

# _daemon_start NAME COMMAND...: COMMAND stays in the foreground.
_daemon_start() (
	local name=$1
	shift
	(
		cd "$CLUSTER_DIR" || exit
		_close_inherited_files
		exec setsid unshare --uts env --default-signal "$@"
	) </dev/null &>>"$CLUSTER_DIR/log/$name.out" &
	echo $! >"$CLUSTER_DIR/pid/$name"
)

_daemon_pid() {
	cat "$CLUSTER_DIR/pid/$1"
}

_daemon_runs() {
	local pid
	pid=$(_daemon_pid "$1" 2>/dev/null) && [ -d "/proc/$pid" ]
}

_daemon_is_gone() {
	! _daemon_runs "$1"
}

_daemon_listens_or_is_gone() {
	[ -n "$(ss -Hltn "sport = :$2")" ] || _daemon_is_gone "$1"
}

# _daemon_failed NAME: shows its last words and fails.
_daemon_failed() {
	tail -n 20 "$CLUSTER_DIR/log/$1.out" >&2
	_fail "$1 did not start"
}

# _daemon_wait NAME PORT
_daemon_wait() {
	wait_for -t 60 _daemon_listens_or_is_gone "$1" "$2" &&
		_daemon_runs "$1" && return
	_daemon_failed "$1"
}

# Succeeds when none was left to kill. Goes by threads, since a process keeps
# its ports until the last one is gone.
_kill_cluster_processes() {
	local ours pids
	ours=$(readlink /proc/1/ns/uts) || return
	mapfile -t pids < <(find /proc/[0-9]*/task/*/ns/uts -lname 'uts:*' \
		! -lname "uts:?${ours//[^0-9]/}?" 2>/dev/null |
		cut -d / -f 3 | uniq)
	[ "${#pids[@]}" -gt 0 ] || [ -n "$(ss -Hltn 'sport = :6817')" ] ||
		return 0
	kill -KILL "${pids[@]}" 2>/dev/null
	return 1
}
