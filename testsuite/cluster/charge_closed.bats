#!/usr/bin/env bats
# What a job closes to other jobs is charged, once for each node.

load charges

CAPPED='QueueName=guest Users=* MaxCapacity=cpu=4'
MCS='MCSPlugin=mcs/account
MCSParameters=enforced'

# start_blocks POLICY [OPTION...]: two blocks of two nodes
start_blocks() {
	start "$1" --plugins queues --conf TopologyPlugin=topology/block \
		--topology 'BlockName=b1 Nodes=n[1-2]
			BlockName=b2 Nodes=n[3-4]
			BlockSizes=2' "${@:2}"
}

assert_capped() {
	wait_for_reason "$(submit "$@")" 'QueueMaxCapacity*'
}

@test "--exclusive=user cannot close more nodes than the ceiling has" {
	start "$CAPPED"
	assert_capped bob -N2 --exclusive=user
	occupy bob --exclusive=user
	wait_for prints 4 used guest
	assert_capped carol
}

@test "more jobs of the user fill the closed node, and cost nothing more" {
	start "$CAPPED" --conf 'PartitionName=main Nodes=ALL Default=YES LLN=YES'
	first=$(occupy bob --exclusive=user)
	second=$(occupy bob --exclusive=user)
	occupy bob -w "$(job_nodes "$first")"
	assert_equal "$(job_nodes "$second")" "$(job_nodes "$first")"
	wait_for prints 4 used guest
	end_job "$first"
	wait_for prints 4 used guest
	end_job "$second"
	wait_for prints 1 used guest
}

@test "a limit counts closed nodes too" {
	start 'QueueName=guest Users=*
		Limit=Running User=* Max=cpu=4' \
		--conf 'PartitionName=main Nodes=ALL Default=YES ExclusiveUser=YES'
	submit bob --array=1-5
	wait_for prints 4 count_started
	wait_for_reason "$(submit bob -N2)" 'QueueUserLimit*'
	assert_equal "$(squeue -h -t RUNNING -o %N | sort -u | wc -l)" 1
}

@test "closed nodes above a guarantee are reclaimed, from all their jobs" {
	start "$HALVES" --nodes 2
	occupy bob -w n1 --exclusive=user --no-requeue
	first=$(occupy bob -w n2 --exclusive=user)
	second=$(occupy bob -w n2 --exclusive=user)
	assert_served "$(submit alice -A own)" "$first" "$second"
}

@test "a claimant that would close more than its guarantee preempts nobody" {
	start 'QueueName=owner Accounts=own Capacity=cpu=2
		QueueName=guest Users=*' --nodes 1
	occupy bob --exclusive
	assert_harmless "$(submit alice -A own --exclusive=user)"
}

@test "claimants of one user share the node that the first reclaims" {
	start "$ALL_OWNED" --nodes 3
	occupy bob --array=1-3 --exclusive
	wait_for prints 3 count_started
	submit alice -A own --array=1-3 --exclusive=user
	wait_for prints 3 count_started -u alice
	assert_equal "$(count_victims)" 1
}

@test "--exclusive=mcs is charged once for the users of one label" {
	start "$CAPPED" --conf "$MCS,ondemandselect"
	occupy bob -A lab --exclusive=mcs
	occupy carol -A lab --exclusive=mcs
	wait_for prints 4 used guest
	assert_capped bob -A other --exclusive=mcs
}

@test "MCSParameters=select closes nodes, after a restart too" {
	start "$CAPPED" --conf "$MCS,select"
	occupy bob -A lab
	wait_for prints 4 used guest
	controller_restart
	wait_for prints 4 used guest
}

@test "--exclusive=topo is charged its blocks, which an owner reclaims" {
	start_blocks "$HALVES"
	occupy bob -w n1 --exclusive=topo --no-requeue
	guest=$(occupy bob -w n3 --exclusive=topo)
	wait_for prints 16 used guest
	assert_served "$(submit alice -A own)" "$guest"
}

@test "ExclusiveTopo keeps to a ceiling" {
	start_blocks "$CAPPED" \
		--conf 'PartitionName=main Nodes=ALL Default=YES ExclusiveTopo=YES'
	assert_capped bob
}

@test "a claimant with --exclusive=topo gets a whole block" {
	start_blocks "$ALL_OWNED"
	occupy bob -w n1 --no-requeue
	guest=$(occupy bob -w n3)
	assert_served "$(submit alice -A own --exclusive=topo)" "$guest"
}
