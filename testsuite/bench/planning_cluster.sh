# shellcheck shell=bash
# shellcheck disable=SC2154 # "nodes" is the script's
# Part of planning: the cluster of $nodes nodes, its saved states, and its sides.

readonly DRIVER=$TOP/build/plain/testsuite/bench/planning_driver
readonly STORE=${KEEP:-$TMPDIR/store}

# The tables write a line here for each target that is missed.
export MISSES=$TMPDIR/misses

# The first running jobs reach their limits after an hour.
readonly SHELF_MINUTES=45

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

# create SIDE POLICY LINE...: leaves of 32 nodes, 8 leaves a pod, and one root.
create() {
	cluster_create --emulate --plugins "${1/stock/none}" --coppice "$2" \
		--tree "$((nodes / 256))x8" --conf "
		NodeName=n[1-$nodes] Sockets=2 CoresPerSocket=32 RealMemory=512000 Gres=gpu:8
		PartitionName=main Nodes=ALL Default=YES State=DOWN
		Licenses=solver:100
		MaxJobCount=500000
		MessageTimeout=100
		SlurmctldDebug=error"
	cluster_set "${@:3}"
}

open_partition() {
	scontrol update PartitionName=main State=UP
}

drive() {
	"$DRIVER" "$(controller_pid)" "$@"
}

# restore STATE
restore() {
	cp -a "$STORE/$nodes/$1/." "$CLUSTER_DIR/state"
}

# Slurm gives out no node that is powering up after a restart, so the nodes of a
# saved state must stay down. Without a program for it, none is woken.
start_with_nodes_down() {
	cluster_set ResumeProgram=/nonexistent
	controller_start
}

# make_state STATE: "part" and "full" have only running jobs. A number is "full"
# with that many waiting, which a closed partition takes without a selection.
make_state() {
	local base=full
	case $1 in
	part) base= ;;
	full) base=part ;;
	esac
	[ -z "$base" ] || need_state $base
	create stock '' SchedulerParameters=defer_batch,bf_interval=-1
	[ -z "$base" ] || restore $base
	start_with_nodes_down
	case $1 in
	part) drive part "$nodes" ;;
	full) drive rest "$nodes" ;;
	*) drive queue "$1" ;;
	esac
	controller_stop
	cp -a "$CLUSTER_DIR/state" "$STORE/$nodes/new"
	mv "$STORE/$nodes/new" "$STORE/$nodes/$1"
}

# need_state STATE
need_state() {
	local dir=$STORE/$nodes
	[ -z "$(find "$dir/born" -mmin +$SHELF_MINUTES 2>/dev/null)" ] ||
		rm -r "$dir"
	[ -e "$dir/born" ] || install -D /dev/null "$dir/born"
	rm -rf "$dir/new"
	[ -d "$dir/$1" ] || make_state "$1"
}

all_nodes_power_up() {
	[ -z "$(sinfo --noheader --states=POWERED_DOWN --format=%N)" ]
}

# boot SIDE STATE POLICY LINE...: the partition is still closed.
boot() {
	need_state "$2"
	create "$1" "${@:3}"
	restore "$2"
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
