#!/usr/bin/env bats
# A job is charged the cores and sockets that it takes, as sinfo counts them.

load charges

# start_with POLICY SELECT-TYPE-PARAMETERS [OPTION...]: on one node of 8 CPUs
start_with() {
	start "$1" --conf "SelectTypeParameters=$2
		NodeName=n1 Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=4000" \
		"${@:3}"
}

allocated() {
	sinfo --noheader --format=%C | cut -d / -f 1
}

# fill COUNT OPTION...: so many of bob's jobs take all CPUs
fill() {
	submit bob --array="1-$1" "${@:2}"
	wait_for prints "$1" count_started
	wait_for prints 8 allocated
	wait_for prints 8 used guest
}

@test "under CR_CPU a job of one thread is charged its core" {
	start_with "$HALVES" CR_CPU_Memory
	fill 4 -n1
	submit alice -A own -n1 --array=1-3
	wait_for prints 2 count_started -u alice
	holds_for 2 prints 2 count_victims
	assert_equal "$(used owner)" 4
}

@test "under CR_CPU a ceiling counts whole cores" {
	start_with 'QueueName=guest Users=* MaxCapacity=cpu=5' CR_CPU
	submit bob -n1 --array=1-3
	wait_for prints 2 count_started
	wait_for prints 1 eval "squeue -h -o %r | grep -c QueueMaxCapacity"
	assert_equal "$(allocated)" 4
}

@test "with one task a core, a claim makes room for a core each" {
	start_with "$ALL_OWNED" CR_Core_Memory,CR_ONE_TASK_PER_CORE
	fill 4 -n1
	wait_for_start "$(submit alice -A own -n3)"
	assert_equal "$(count_victims)" 3
	wait_for prints 6 used owner
}

@test "a job that leaves threads idle is charged them" {
	start_with "$ALL_OWNED" CR_CPU
	fill 2 -n2 --hint=nomultithread
	wait_for_start "$(submit alice -A own -n2 --threads-per-core=1)"
	assert_equal "$(count_victims)" 1
}

@test "under CR_Socket a job is charged its socket" {
	start_with "$HALVES" CR_Socket_Memory
	fill 2 -n1
	submit alice -A own -n1 --array=1-2
	wait_for prints 1 count_started -u alice
	holds_for 2 prints 1 count_victims
}

@test "a partition's CR_Core holds on a cluster with CR_Socket" {
	start_with 'QueueName=guest Users=* MaxCapacity=cpu=2' CR_Socket \
		--conf 'PartitionName=main Nodes=ALL Default=YES SelectTypeParameters=CR_Core'
	occupy bob -n1
	wait_for prints 2 used guest
}
