#!/usr/bin/env bats
# Queues and reclaim with options that choose nodes: --prefer, --contiguous,
# and topology/block with --segment.

load options

MIXED='NodeName=n1 CPUs=8 RealMemory=100 Features=fast
NodeName=n[2-3] CPUs=4 RealMemory=100'

# start_blocks POLICY BLOCKS SIZES [OPTION...]: blocks of four nodes
start_blocks() {
	local i blocks=BlockSizes=$3
	for ((i = 0; i < $2; i++)); do
		blocks+=$'\n'"BlockName=b$i Nodes=n[$((i * 4 + 1))-$((i * 4 + 4))]"
	done
	start "$1" --nodes $(($2 * 4)) --plugins queues --topology "$blocks" \
		--conf TopologyPlugin=topology/block "${@:4}"
}

@test "--prefer: the main scheduler falls back to other nodes" {
	start "$ALL_OWNED
		QueueName=lab Accounts=lab Nodes=n3" --conf "$MIXED" \
		--conf SchedulerType=sched/builtin
	occupy bob -w n1 --exclusive
	job=$(occupy bob --prefer=fast)
	assert_equal "$(job_nodes "$job")" n2
}

@test "--prefer: a limit that the preferred nodes would pass does not stop it" {
	start "$ALL_OWNED
		Limit=Running User=bob Max=cpu=4" --conf "$MIXED"
	occupy bob --prefer=fast --exclusive
	assert_equal "$(charged guest cpu)" 4
}

@test "--prefer: nobody is preempted for a preference" {
	start "$ALL_OWNED" --conf "$MIXED"
	occupy bob -w n1 --exclusive --no-requeue
	occupy bob -w n2 --exclusive --no-requeue
	assert_served "$(submit alice -A own --prefer=fast --exclusive)"
}

@test "--prefer: a claimant starts in the room made on other nodes" {
	start "$ALL_OWNED" --conf "$MIXED"
	occupy bob -w 'n[1-2]' --exclusive --no-requeue
	guest=$(occupy bob --exclusive)
	assert_served "$(submit alice -A own --prefer=fast)" "$guest"
}

@test "--contiguous: the victims lie side by side" {
	start "$ALL_OWNED" --plugins queues
	one=$(submit bob -w n1 --exclusive)
	two=$(submit bob -w n2 --exclusive --no-requeue)
	three=$(submit root -w n3 --exclusive -A own)
	four=$(submit bob -w n4 --exclusive)
	wait_for_start "$one" "$two" "$three" "$four"
	assert_served "$(submit alice -A own -N2 --exclusive --contiguous)" \
		"$one" "$two"
}

@test "blocks: --segment is charged, limited and reclaimed" {
	start_blocks "$ALL_OWNED
		Limit=Running User=carol Max=node=3" 2 4
	wait_for_reason "$(submit carol -N4 --segment=2)" 'QueueUserLimit*'
	occupy bob -w 'n[1-2]' --exclusive --no-requeue
	first=$(occupy bob -w 'n[3-4]' --exclusive)
	occupy bob -w 'n[5-6]' --exclusive --no-requeue
	second=$(occupy bob -w 'n[7-8]' --exclusive)
	assert_served "$(submit alice -A own -N4 --segment=2 --exclusive)" \
		"$first" "$second"
	assert_equal "$(charged owner cpu)" 16
}

# Guests fill 16 blocks, of which they may lose 8 nodes. Each block's first node
# is the cheapest to free.
crowd_blocks() {
	start_blocks 'QueueName=owner Accounts=own Capacity=cpu=32
		QueueName=guest Users=* Capacity=100%' 16 "$1" --emulate
	submit bob --exclusive --array=1-48 --no-requeue \
		--exclude="$(seq -s , -f n%g 1 4 64)"
	wait_for prints 48 count_jobs -t CONFIGURING
	submit bob --exclusive --array=1-16
	wait_for prints 64 count_jobs -t CONFIGURING
}

# served_by COUNT SBATCH-OPTION...
served_by() {
	wait_for_state "$(submit alice -A own --exclusive "${@:2}")" CONFIGURING 60
	assert_equal "$(count_victims)" "$1"
}

@test "blocks: victims make whole segments, though others are cheaper" {
	crowd_blocks 4
	served_by 6 -N6 --segment=3
}

@test "blocks: victims lie in one block of the job's size" {
	crowd_blocks 4,8
	served_by 7 -N7
}

@test "blocks: a job larger than any block takes as few as it can" {
	crowd_blocks 4
	served_by 8 -N8
}

@test "blocks: --exclusive=topo is charged the block, and is a victim" {
	start_blocks "$HALVES" 2 4
	occupy bob -w n1 --exclusive=topo --no-requeue
	borrower=$(occupy bob -w n5 --exclusive=topo)
	assert_served "$(submit alice -A own)" "$borrower"
}

@test "blocks: a claimant with --exclusive=topo gets a block to itself" {
	start_blocks "$ALL_OWNED" 2 4
	occupy bob -w n1 --no-requeue
	guest=$(occupy bob -w n5)
	assert_served "$(submit alice -A own --exclusive=topo)" "$guest"
}
