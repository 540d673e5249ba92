# shellcheck shell=bash
# shellcheck disable=SC2154 # "nodes" is the script's
# Part of planning: the whole controller under a stream of submissions and ends.

# A change ends a cycle at its first pause, but Slurm sees changes by the second.
# With the default pause of half a second, chance gives a cycle 2 s or 4 s.
readonly WHOLE_PAUSE=bf_yield_sleep=1000000

# The sides order jobs differently, and stock's cycle ends before it has filled
# all gaps. More starts only cost Coppice time; it must not gain by fewer.
readonly FEWEST_STARTS=0.8

# Ten departments of 99 groups. Each job is under six limits, and reaches none.
# A group of each department owns a hundredth of the nodes.
print_1000_queues() {
	echo "$NO_PREEMPTION"
	awk -v nodes="$nodes" 'BEGIN {
		split("alice bob carol dave u5 u6 u7 u8", users)
		for (q = 0; q < 1000; q++) {
			name = "d" q % 10 (q < 10 ? "" : ".g" q)
			keys = q < 10 ? "" : "Accounts=a" q - 10
			if (q >= 10 && q < 20) {
				first = int(q % 10 * nodes / 10) + 1
				last = first + int(nodes / 100 + 0.5) - 1
				keys = keys " OwnNodes=n[" first "-" last "]"
			}
			print "QueueName=" name, "Capacity=1w", keys
			print "Limit=Running Queue=" name, "User=* Max=cpu=1000000"
			print "Limit=Submitted Queue=" name, "Max=jobs=90000"
			for (u in users)
				print "Limit=Running Queue=" name, "User=" users[u], "Max=jobs=9000"
		}
	}'
}

# On the largest clusters, stock could not keep up with the quicker pace.
jobs_a_second() {
	echo $((nodes <= 4096 ? 8 : 3))
}

# stream_turn SIDE RUN
stream_turn() {
	boot "$1" "$waiting" "$(print_1000_queues)" \
		"SchedulerParameters=$WINDOW,$WHOLE_PAUSE"
	open_partition
	record "$2" stream "$(jobs_a_second)"
}

stream_heading() {
	echo "| Nodes | Waiting | Side | Submitted | Ended | Started | Cycles |" \
		"Seconds | CPU ms | Backfill | Main scheduler | Saving state |" \
		"Coppice's threads | CPU, to stock's |"
	echo '|--:|--:|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|'
}

# shellcheck disable=SC2016 # for awk
stream_rows() {
	local waiting
	for waiting in ${WAITING:-1000 10000}; do
		take_turns "stream-$waiting" stream_turn all
		tabulate '
			$1 == "stock" { submitted = $2; ended = $3; started = $4; cpu = $7 }
			{
				printf "| %d | %d | %s |", nodes, waiting, side
				for (i = 2; i <= NF; i++)
					printf " %d |", $i
				printf " %.2f |\n", $7 / cpu
			}
			$1 != "stock" {
				side = side ", " waiting " waiting"
				need($2 == submitted && $3 == ended, "not the same stream")
				need($4 >= fewest * started, "too few starts")
				need(2 * $7 <= cpu, "over half the CPU")
			}' -v waiting="$waiting" -v fewest=$FEWEST_STARTS
	done
}
