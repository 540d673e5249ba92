# shellcheck shell=bash
# shellcheck disable=SC2154 # "nodes" is the script's
# Part of planning: the CPU time of a cycle of backfill, and the memory.
#
# Every GPU is taken, so each job that the cycle tries gets a planned start.

# Stock takes minutes for 400 jobs on a large cluster, so all sides stop sooner.
cycle_depth() {
	echo "${DEPTH:-$((nodes <= 1024 ? 400 : nodes <= 4096 ? 200 : 100))}"
}

# cycle_turn SIDE RUN
cycle_turn() {
	local options=$WINDOW,bf_interval=1,bf_continue,bf_max_time=600
	options+=,bf_node_space_size=1000,bf_max_job_test=$(cycle_depth)
	boot "$1" 400 "$(print_32_queues)" "SchedulerParameters=$options"
	record "$2" cycle 5
}

cycle_heading() {
	echo "| Nodes | Side | Jobs tried, of 400 | Planned | CPU ms of a cycle |" \
		"In Coppice's threads | Times less | Peak MB | Memory, to stock's |"
	echo '|--:|---|--:|--:|--:|--:|--:|--:|--:|'
}

# shellcheck disable=SC2016 # for awk
cycle_rows() {
	take_turns "cycle-$(cycle_depth)" cycle_turn topology all
	tabulate '
		$1 == "stock" { cpu = $2; tried = $4; memory = $6; planned = $7 }
		{
			printf "| %d | %s | %d | %d | %.0f | %.0f | %.1f | %.0f | %.2f |\n",
				nodes, side, $4, $7, $2, $3, cpu / $2, $6, $6 / memory
			need($5 == 0, "jobs started on a full cluster")
		}
		$1 != "stock" {
			need($4 == tried, "the depth is not that of stock")
			need($7 >= 0.95 * planned, "fewer jobs planned than on stock")
			need(cpu >= 20 * $2, "not 20 times less CPU")
			need($6 <= 1.1 * memory, "over 1.1 times the memory")
		}'
}
