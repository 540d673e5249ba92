#!/usr/bin/env bats
# Queues, limits and reclaim where a job or a node has more or fewer CPUs than
# it seems to.

load options

start_specialised() {
	start "$1" --conf AllowSpecResourcesUsage=YES \
		--conf 'NodeName=n[1-2] Sockets=1 CoresPerSocket=4 ThreadsPerCore=1 RealMemory=100 CoreSpecCount=1'
}

@test "CoreSpecCount: the system's cores are in no share" {
	start_specialised "$HALVES"
	assert_equal "$(pool_size cpu)" 6
	occupy bob -c3 --no-requeue
	borrower=$(occupy bob --exclusive)
	assert_equal "$(charged guest cpu)" 6
	assert_served "$(submit alice -A own -c3)" "$borrower"
}

@test "--core-spec and --thread-spec count as whole nodes in limits" {
	start_specialised "$ALL_OWNED
		Limit=Running User=bob Max=cpu=4
		Limit=Submitted User=carol Max=cpu=2"
	occupy bob --core-spec=2
	assert_equal "$(charged guest cpu)" 3
	wait_for_reason "$(submit bob --thread-spec=1)" 'QueueUserLimit*'
	refute submit carol --hold --core-spec=1
	refute submit carol --hold --thread-spec=1
	job=$(submit carol --hold)
	refute scontrol update "JobId=$job" CoreSpec=1
}

@test "a claimant with --core-spec=0 gets the system's cores too" {
	start_specialised "$ALL_OWNED"
	occupy bob -w n1 --no-requeue
	guest=$(occupy bob -w n2)
	assert_served "$(submit alice -A own --core-spec=0 -c4)" "$guest"
}

@test "options on threads and tasks are charged what Slurm allocates" {
	start "$ALL_OWNED" --conf \
		'NodeName=n[1-4] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=1000'
	for options in '-n2 --threads-per-core=1' '-n2 --hint=nomultithread' \
		'-n2 --ntasks-per-core=1' '-n20 -N1 --overcommit' \
		'-n2 --spread-job' '-N1 -B 2:1:1'; do
		# shellcheck disable=SC2086 # several options
		occupy bob $options
		assert_equal "$options: $(charged guest cpu)" \
			"$options: $(allocated_cpus)"
	done
}

@test "an --overcommit claimant takes one CPU's room" {
	start "$ALL_OWNED" --nodes 1
	occupy bob -c3 --no-requeue
	small=$(occupy bob)
	assert_served "$(submit alice -A own -N1 -n16 --overcommit)" "$small"
}

@test "OverSubscribe=FORCE: no more victims go than the claimant needs" {
	start "$ALL_OWNED" --nodes 1 --cpus 2 --conf \
		'PartitionName=main Nodes=ALL Default=YES OverSubscribe=FORCE:2'
	for _ in 1 2 3; do
		occupy bob --no-requeue
	done
	cheap=$(occupy bob)
	assert_served "$(submit alice -A own)" "$cheap"
}

@test "MaxCPUsPerNode: shares are of the CPUs that the partition may use" {
	start "$HALVES" --nodes 2 --conf \
		'PartitionName=main Nodes=ALL Default=YES MaxCPUsPerNode=2'
	occupy bob -c2 --no-requeue
	borrower=$(occupy bob -c2)
	assert_served "$(submit alice -A own -c2)" "$borrower"
	assert_equal "$(pool_size cpu)" 4
}

@test "MaxCPUsPerSocket: another partition's jobs take the rest, not the pool" {
	start "$HALVES" --conf '
		NodeName=n1 Sockets=2 CoresPerSocket=4 RealMemory=100
		PartitionName=main Nodes=ALL Default=YES MaxCPUsPerSocket=3
		PartitionName=rest Nodes=ALL'
	assert_equal "$(pool_size cpu)" 6
	occupy bob -p rest -c3
	wait_for prints 5 pool_size cpu
}

@test "a job that gives up a node is charged less, and is no longer a victim" {
	start "$HALVES" --nodes 2
	guest=$(occupy bob -N2 --exclusive)
	as_user bob scontrol update "JobId=$guest" NumNodes=1
	wait_for prints 4 charged guest cpu
	assert_served "$(submit alice -A own --exclusive)"
}
