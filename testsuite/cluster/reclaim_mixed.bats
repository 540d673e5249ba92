#!/usr/bin/env bats
# A job that borrows in part is a victim, wherever the rest of it runs.

load reclaim

QUICK=SchedulerParameters=batch_sched_delay=0,bf_interval=1
LAB='QueueName=owner Accounts=own Capacity=100%
QueueName=lab Users=* OwnNodes=n1'

# occupy_pair OPTION... : OPTION...: bob's heterogeneous job, once it runs
occupy_pair() {
	local job
	job=$(submit bob "$@") && wait_for prints 2 count_started && echo "$job"
}

@test "a component on its queue's own nodes does not shield one that borrows" {
	start "$LAB" --nodes 3 --conf "$QUICK"
	pair=$(occupy_pair -w n1 -n1 : -w n2,n3 --exclusive)
	assert_served "$(submit alice -A own --exclusive)" "$pair"
}

@test "a job that spans own and borrowed nodes is a victim" {
	start "$LAB" --nodes 2
	guest=$(occupy bob -N2 --exclusive)
	assert_served "$(submit alice -A own --exclusive)" "$guest"
}

# sbatch gives every component the reservation, so FLEX lets one run outside.
@test "a component in a reservation does not shield one that borrows" {
	start "$ALL_OWNED" --nodes 2 --conf "$QUICK"
	scontrol create reservation ReservationName=kept StartTime=now \
		Duration=60 Nodes=n1 Users=bob Flags=FLEX
	pair=$(occupy_pair --reservation=kept -t10 -w n1 : \
		--reservation=kept -t10 -w n2 --exclusive)
	assert_served "$(submit alice -A own --exclusive)" "$pair"
}

@test "a component in a partition with PreemptMode=OFF does not shield the others" {
	start "$ALL_OWNED" --nodes 2 --conf "$QUICK
		PartitionName=main Nodes=n2 Default=YES
		PartitionName=calm Nodes=n1 PreemptMode=OFF"
	pair=$(occupy_pair -p calm -n1 : -p main --exclusive)
	assert_harmless "$(submit alice -A own -p calm --exclusive)"
	assert_served "$(submit alice -A own --exclusive)" "$pair"
}

@test "a component within a guarantee in another pool goes with one that borrows" {
	start "$ALL_OWNED
		Share=guest Partition=other Capacity=100%" --nodes 2 \
		--conf "$QUICK
		PartitionName=main Nodes=n2 Default=YES
		PartitionName=other Nodes=n1"
	pair=$(occupy_pair -p other -n1 : -p main --exclusive)
	assert_served "$(submit alice -A own --exclusive)" "$pair"
}

@test "a component within another queue's guarantee goes with one that borrows" {
	start 'QueueName=owner Accounts=own Capacity=cpu=4
		QueueName=small Accounts=small Capacity=cpu=4
		QueueName=guest Users=*' --nodes 2 --conf "$QUICK"
	pair=$(occupy_pair -A small -n1 : -A other --exclusive)
	assert_served "$(submit alice -A own --exclusive)" "$pair"
}

@test "a component in a protected queue protects the whole job" {
	start "QueueName=safe Accounts=safe DisablePreemption=YES
		$ALL_OWNED" --nodes 2 --conf "$QUICK"
	occupy_pair -A safe -n1 : -A other --exclusive
	assert_blocked "$(submit alice -A own --exclusive)" 'blocked by protected*'
}

@test "a licence guarantee holds against one of GPUs, in either order of lines" {
	local owner='QueueName=owner Accounts=own Capacity=license/x=1'
	local other='QueueName=other Accounts=other Capacity=gres/gpu=1'
	for policy in "$owner"$'\n'"$other" "$other"$'\n'"$owner"; do
		start "$policy" --nodes 1 --gpus 1 --conf Licenses=x:1
		guest=$(occupy bob -A other --gpus=1 -L x)
		assert_served "$(submit alice -A own -L x)" "$guest"
	done
}
