#!/usr/bin/env bats
# The figures of status, why and metrics add up, and their words stay whole.

load queues

# says TEXT COMMAND...: whatever the line breaks and the padding
says() {
	local said
	said=$("${@:2}" | tr -s ' \n' ' ') && [[ $said == *"$1"* ]]
}

# metric NAME [QUEUE]: of cpu
metric() {
	coppice metrics | grep "^coppice_$1{.*${2:+queue=\"$2\",}resource=\"cpu\"" |
		cut -d ' ' -f 2
}

# on_terminal COLUMNS COMMAND...
on_terminal() {
	NO_COLOR=1 script -qec "stty cols $1; ${*:2}" /dev/null </dev/null |
		tr -d '\r'
}

@test "use of nodes that have left the pool is told apart from use of the pool" {
	quick_cluster --coppice 'QueueName=all Users=* Capacity=100%'
	wait_to_start "$(submit alice -N4 --exclusive)"
	says '16 of 16 in use' coppice status
	refute says 'USED includes' coppice status
	scontrol update NodeName=n1 State=DRAIN Reason=test
	wait_for says '12 of 12 in use' coppice status
	says 'all 12 16 4 0 12 USED includes 4 more on nodes that are drained' \
		coppice status
	scontrol create reservation Reservation=r Users=erin Nodes=n2 \
		StartTime=now Duration=60 Flags=IGNORE_JOBS
	scontrol update PartitionName=main 'Nodes=n[1-3]'
	wait_for says '4 of 4 in use' coppice status
	says 'USED includes 12 more on nodes' coppice status
	assert_equal "$(metric pool_used) $(metric pool_used_outside)" '16 12'
}

@test "a job on a drained node does not make the rest of the pool look busy" {
	quick_cluster --nodes 2 --coppice 'QueueName=all Users=*'
	wait_to_start "$(submit alice -w n1 --exclusive)"
	scontrol update NodeName=n1 State=DRAIN Reason=test
	wait_for says '0 of 4 in use' coppice status
}

@test "an oversubscribed pool is full, and status says by how much more" {
	quick_cluster --nodes 1 --coppice 'QueueName=all Users=*' \
		--conf 'PartitionName=main Nodes=ALL Default=YES OverSubscribe=FORCE:2'
	wait_to_start "$(submit alice -c4)" "$(submit bob -c3)"
	says '4 of 4 in use' coppice status
	says 'USED includes 3 more than the pool has' coppice status
}

@test "use of OwnNodes is neither USED nor BORROWED, and is shown beside them" {
	quick_cluster --coppice 'QueueName=chem Users=carol OwnNodes=n[2-4]
QueueName=guests Capacity=50%
QueueName=guests.all Users=* Capacity=100%'
	owner=$(submit carol -w n4 --exclusive)
	guest=$(submit bob -w 'n[1-3]' --exclusive)
	wait_to_start "$owner" "$guest"
	says 'guests 2 4 2 0 4 guests.all 2 4 2 0 4' coppice status
	says "chem also uses 4 of 12 on its own nodes. guests.all also uses 8 on other queues' own nodes." \
		coppice status
	assert_equal "$(for name in used borrowed guest_used; do
		metric "queue_$name" guests
	done | xargs)" '4 2 8'
	says 'Also uses: cpu=8' coppice why "$guest"
	says 'Also uses: cpu=4' coppice why "$owner"
	scontrol update 'NodeName=n[2-4]' State=DRAIN Reason=test
	wait_for says 'chem also uses 4 on its own nodes, where only 0 is usable' \
		coppice status
}

@test "no word is cut in two, and text fits a narrow terminal" {
	long=computational_fluid_dynamics_and_turbulence_modelling
	cluster_start --nodes 1 --coppice "QueueName=$long Users=alice
Limit=Running Queue=$long User=* Partition=main Max=jobs=1"
	coppice status --json >"$BATS_TEST_TMPDIR/now"
	assert_equal "$(coppice status | grep -cw "$long")" 2
	says "$long 0 0 0 0 4" coppice status
	coppice plan "$BATS_TEST_TMPDIR/now" | grep -w "$long"
	set_policy 'QueueName=chemistry Users=alice
Limit=Running Queue=chemistry User=* Partition=main Max=jobs=1'
	run -0 on_terminal 55 coppice status
	(($(wc -L <<<"$output") <= 55))
	assert_equal "$(grep -cw chemistry <<<"$output")" 2
}
