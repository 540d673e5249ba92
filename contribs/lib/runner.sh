# shellcheck shell=bash
# Runs test programs that speak TAP, several at a time, and counts the results.
# Needs common.sh.

RUNNER_LOGS=$TOP/build/test-logs
RUNNER_SLOTS=4
RUNNER_TIME_LIMIT=1800

passed=0 failed=0 skipped=0
failures=()
declare -A _title_of=() _start_of=()

_log_of() {
	echo "$RUNNER_LOGS/${1// /-}.log"
}

# _judge TITLE STATUS: adds a finished program to the counts. One that stops
# short, or fails without naming a test, counts as a failure of its own.
_judge() {
	local title=$1 status=$2 log good bad skips plan
	log=$(_log_of "$title")
	good=$(grep -c '^ok ' "$log") || true
	bad=$(grep -c '^not ok ' "$log") || true
	skips=$(grep -ci '^ok .* # skip' "$log") || true
	plan=$(sed -n 's/^1\.\.\([0-9]*\)$/\1/p' "$log")
	if [[ $plan != "$((good + bad))" ||
		($status -ne 0 && $bad -eq 0) ]]; then
		echo "not ok - ran $((good + bad)) of ${plan:-?} tests;" \
			"exit status $status" >>"$log"
		bad=$((bad + 1))
	fi
	passed=$((passed + good - skips))
	failed=$((failed + bad))
	skipped=$((skipped + skips))
	[ "$bad" -eq 0 ] || failures+=("$title")
	[ "$bad" -eq 0 ]
}

_collect() {
	local pid=$1 title=${_title_of[$1]} status=0 verdict=PASS log
	log=$(_log_of "$title")
	wait "$pid" || status=$?
	unset "_title_of[$pid]"
	_judge "$title" "$status" || verdict=FAIL
	echo "$verdict $title ($(grep -c '^ok ' "$log") ok," \
		"$((SECONDS - _start_of[$pid])) s)"
	if [ "$verdict" = FAIL ]; then
		sed -n '/^ok /!s/^/    /p' "$log"
	else
		sed -n '/^ok .* # skip/Is/^/    /p' "$log"
	fi
}

# _wait_until COUNT: until no more than COUNT programs run.
_wait_until() {
	local pid
	while [ "${#_title_of[@]}" -gt "$1" ]; do
		sleep 0.1
		for pid in "${!_title_of[@]}"; do
			[ -d "/proc/$pid" ] || _collect "$pid"
		done
	done
}

# runner_start TITLE COMMAND...: COMMAND never outlives this shell.
runner_start() {
	local title=$1
	shift
	_wait_until $((RUNNER_SLOTS - 1))
	mkdir -p "$RUNNER_LOGS"
	setpriv --pdeathsig TERM timeout "$RUNNER_TIME_LIMIT" "$@" \
		</dev/null &>"$(_log_of "$title")" &
	_title_of[$!]=$title
	_start_of[$!]=$SECONDS
}

runner_wait() {
	_wait_until 0
}

# Prints the closing line. Fails if a test did, or if none passed.
runner_finish() {
	local title line
	runner_wait
	for title in "${failures[@]}"; do
		echo "Failed: $title; see $(_log_of "$title")"
	done
	line="$passed passed, $failed failed"
	[ "$skipped" -eq 0 ] || line+=", $skipped skipped"
	echo "$line"
	[[ $failed -eq 0 && $passed -gt 0 ]]
}
