# shellcheck shell=bash
# shellcheck disable=SC2154 # "nodes" is the script's
# Part of planning: what a site feels of a cycle with a long queue.
#
# The cycle goes on after a change, and only the default of bf_max_time ends it
# early. These figures are of the wall clock, and have no target.

# The commands come at a steady pace, whether or not the last have been answered.
# It is out of step with backfill, which holds the locks for 2 s in every 2.5.
# On the largest clusters, stock could not keep up with the quicker pace.
command_pause() {
	if ((nodes <= 4096)); then echo 0.7; else echo 1.8; fi
}

# time_command COMMAND...: adds its milliseconds to the file of its name.
time_command() {
	local start=${EPOCHREALTIME//[!0-9]/}
	as_user erin "$@" >/dev/null
	echo $(((${EPOCHREALTIME//[!0-9]/} - start) / 1000)) >>"$TMPDIR/$1.waits"
}

# one_cycle RUN: closes the partition, lest a command wait for the next cycle too.
one_cycle() {
	record "$1" cycle 1
	scontrol update PartitionName=main State=DOWN
}

# ask_while PID: asks at least once.
ask_while() {
	local pid pids=()
	rm -f "$TMPDIR"/*.waits
	while sleep "$(command_pause)" &&
		[[ -d /proc/$1 || ${#pids[@]} == 0 ]]; do
		time_command squeue --me &
		pids+=($!)
		time_command sbatch --account=a0 --time=240 --gpus=1 -c8 \
			--mem=32000 --output=/dev/null --wrap true &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid"
	done
}

# median_and_worst COMMAND
median_and_worst() {
	sort -n "$TMPDIR/$1.waits" |
		awk '{ wait[NR] = $1 } END { print wait[int((NR + 1) / 2)], $1 }'
}

# waits_turn SIDE RUN
waits_turn() {
	local cycle options=$WINDOW,bf_interval=1,bf_continue,bf_max_time=30
	options+=,bf_max_job_test=100000
	boot "$1" 10000 "$(print_32_queues)" "SchedulerParameters=$options"
	one_cycle "$2" >"$TMPDIR/cycle" &
	cycle=$!
	ask_while $cycle
	wait $cycle
	echo "$(median_and_worst sbatch) $(median_and_worst squeue)" \
		"$(<"$TMPDIR/cycle")"
}

waits_heading() {
	echo "| Nodes | Side | Jobs tried, of 10,000 | CPU s of the cycle |" \
		"\`sbatch\`, median ms | Worst | \`squeue --me\`, median ms | Worst |"
	echo '|--:|---|--:|--:|--:|--:|--:|--:|'
}

# shellcheck disable=SC2016 # for awk
waits_rows() {
	take_turns waits waits_turn all
	tabulate '{
		printf "| %d | %s | %d | %.1f | %d | %d | %d | %d |\n",
			nodes, side, $8, $6 / 1000, $2, $3, $4, $5
	}'
}
