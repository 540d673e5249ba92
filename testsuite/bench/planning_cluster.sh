# shellcheck shell=bash
# shellcheck disable=SC2154 # "nodes" is the script's
# Part of planning: the cluster of $nodes nodes, and the turns of its sides.

readonly DRIVER=$TOP/build/plain/testsuite/bench/planning_driver
readonly STORE=${KEEP:-$TMPDIR/store}

# The tables write a line here for each target that is missed.
export MISSES=$TMPDIR/misses

readonly NODE='Sockets=2 CoresPerSocket=32 RealMemory=512000 Gres=gpu:8'

# Backfill looks far enough ahead to see the longest job end.
# shellcheck disable=SC2034 # for the measures
readonly WINDOW=bf_window=3000

# Claims are made and none is served, since stock preempts nobody either.
readonly NO_PREEMPTION=ReclaimAfter=1-00:00:00

print_32_queues() {
	echo $NO_PREEMPTION
	awk 'BEGIN {
		for (q = 0; q < 32; q++) {
			printf "QueueName=q%d Capacity=1w Accounts=a%d", q, q
			for (a = q + 32; a < 990; a += 32)
				printf ",a%d", a
			print ""
		}
	}'
}

# create FIRST-NODE COUNT SIDE POLICY LINE...
# The tree has leaves of 32 nodes, 8 leaves a pod, and one root.
# Six threads for requests are the default after Slurm 24.11; its 64 cost each
# request more than a selection does.
create() {
	cluster_create --emulate --plugins "${3/stock/none}" --coppice "$4" \
		--tree "$(($2 / 256))x8" --conf "
		NodeName=n[$1-$(($1 + $2 - 1))] $NODE
		PartitionName=main Nodes=ALL Default=YES State=DOWN
		Licenses=solver:100
		MaxJobCount=100000
		MessageTimeout=100
		SlurmctldParameters=conmgr_threads=6
		SlurmctldDebug=error"
	cluster_set "${@:5}"
}

open_partition() {
	scontrol update PartitionName=main State=UP
}

all_nodes_power_up() {
	[ -z "$(sinfo --noheader --states=POWERED_DOWN --format=%N)" ]
}

# boot SIDE STATE POLICY LINE...: the partition is still closed. The nodes are
# woken only now, since Slurm gives out none that was powering up at its start.
boot() {
	need_state "$2"
	create 1 "$nodes" "$1" "${@:3}"
	restore_state "$2"
	controller_start
	scontrol update NodeName=ALL State=POWER_UP
	wait_for -t 120 all_nodes_power_up
}

# record NAME COMMAND NUMBER: drives, under perf if that is asked for.
record() {
	local pid perf=()
	pid=$(controller_pid)
	if [ -n "${PERF:-}" ]; then
		mkdir -p "$PERF"
		perf=(perf record --quiet -g -p "$pid" -o "$PERF/$1.data" --)
	fi
	"${perf[@]}" "$DRIVER" "$pid" "${@:2}"
}

# take_turns NAME FUNCTION SIDE...
# Calls FUNCTION SIDE RUN for stock and for each side that is wanted; RUN names
# the turn. Leaves in $TMPDIR/figures what each printed, stock first, with the
# side's name before every line.
take_turns() {
	local side run
	mkdir -p "$STORE/figures"
	for side in stock "${@:3}"; do
		run=$1-$nodes-$side
		if [[ " ${SIDES:-$side} " == *" $side "* ||
			($side == stock && ! -e $STORE/figures/$run) ]]; then
			"$2" "$side" "$run" >"$TMPDIR/turn"
			cluster_check
			cluster_stop
			cp "$TMPDIR/turn" "$STORE/figures/$run"
		elif [ "$side" != stock ]; then
			continue
		fi
		sed "s/^/$side /" "$STORE/figures/$run"
	done >"$TMPDIR/figures"
}

# tabulate PROGRAM [OPTION...]: runs awk on the figures. It may use "nodes",
# "side", the title of the line's side, and need(), which notes a missed target.
tabulate() {
	awk -v nodes="$nodes" -v measure="$measure" "${@:2}" '
		function need(holds, what) {
			if (!holds)
				printf "  %s, %d nodes, %s: %s\n", measure, nodes,
					side, what >>ENVIRON["MISSES"]
		}
		{
			side = $1 == "stock" ? "Stock" : \
				$1 == "all" ? "All of Coppice" : "`topology/coppice`"
		}'"$1" "$TMPDIR/figures"
}
