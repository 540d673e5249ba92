# shellcheck shell=bash
# shellcheck disable=SC2154 # "nodes" is the script's
# Part of planning: the CPU time to start a job on a part-full cluster.

# The sides run one after another, so equal costs can differ by this factor.
readonly START_NOISE=1.1

# start_turn SIDE RUN
start_turn() {
	boot "$1" part "$(print_32_queues)" \
		SchedulerParameters=bf_interval=-1,defer_batch,batch_sched_delay=1,sched_interval=3600
	open_partition
	record "$2" start "$nodes"
}

start_heading() {
	echo "| Nodes | Side | Job | Kind | Stock, CPU ms | Coppice | Times less |"
	echo '|--:|---|---|---|--:|--:|--:|'
}

# shellcheck disable=SC2016 # for awk
start_rows() {
	take_turns start start_turn topology all
	tabulate '
		{
			job = $5
			for (i = 6; i <= NF; i++)
				job = job " " $i
			key = $2 job
		}
		$1 == "stock" { cpu[key] = $3; started[key] = $4; next }
		{
			printf "| %d | %s | `%s`%s | %s | %.2f | %.2f | %.1f |\n",
				nodes, side, job, ($4 ? "" : ", waits"), $2,
				cpu[key], $3, cpu[key] / $3
			need($4 >= started[key], job " starts only on stock")
		}
		$2 != "unusual" {
			need($4, job " does not start")
			need(cpu[key] >= gain * $3, $2 " " job " is not " gain " times cheaper")
		}
		$2 == "unusual" { need($3 <= noise * cpu[key], job " is slower") }' \
		-v gain=$((nodes < 16384 ? 2 : 5)) -v noise=$START_NOISE
}
