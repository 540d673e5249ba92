# shellcheck shell=bash
# Messages and small steps that the scripts under contribs/ share.

# The top of the checkout.
# shellcheck disable=SC2034
TOP=$(realpath "${BASH_SOURCE[0]%/*}/../..")

say() {
	printf '%s\n' "$*" >&2
}

die() {
	say "${0##*/}: $*"
	exit 1
}

# Prints the comment at the top of the running script.
usage() {
	sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
}

usage_error() {
	say "${0##*/}: $*"
	say "Try '$0 --help'."
	exit 2
}

# Prints a dot every ten seconds until its input is closed.
_tick() {
	while read -rt 10 _ || [ $? -gt 128 ]; do
		printf . >&2
	done
}

# step TITLE LOG COMMAND...
# Runs COMMAND with its output in LOG and shows that it is alive. On failure,
# shows the end of LOG and exits.
step() {
	local title=$1 log=$2 start=$SECONDS status ticker
	shift 2
	printf '%s ' "$title" >&2
	exec {ticker}> >(_tick)
	# Not on the left of ||, where bash would switch "set -e" off.
	set +e
	(set -e && "$@") >"$log" 2>&1 </dev/null {ticker}>&-
	status=$?
	set -e
	exec {ticker}>&-
	if [ "$status" -ne 0 ]; then
		say "failed"
		tail -n 30 "$log" >&2
		die "the whole log is $log"
	fi
	say "done ($((SECONDS - start)) s)"
}

# lock FILE MESSAGE: holds FILE until this shell and its children end. Says
# MESSAGE if it has to wait.
lock() {
	local fd
	exec {fd}>"$1"
	flock -n "$fd" && return
	say "$2"
	flock "$fd"
}
