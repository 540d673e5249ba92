#!/usr/bin/env bats
# A reservation exempts a job from the queues' rules only where it reserves.

load charges

CAPPED='QueueName=guest Users=* MaxCapacity=cpu=4'
LICENSE=(--reservation=kept -t10 -L x)

reserve() {
	scontrol create reservation ReservationName=kept StartTime=now \
		Duration=60 Users=alice,bob "$@"
}

start_with_licenses() {
	start "$@" --conf Licenses=x:4
	reserve Licenses=x:4 Flags=ANY_NODES
}

@test "a reservation of licences lifts no ceiling" {
	start_with_licenses "$CAPPED"
	occupy bob "${LICENSE[@]}" --exclusive
	wait_for_reason "$(submit bob "${LICENSE[@]}")" 'QueueMaxCapacity*'
	assert_equal "$(used guest)" 4
}

@test "a reservation of licences opens no other queue's Nodes" {
	start_with_licenses 'QueueName=lab Accounts=lab Nodes=n1
		QueueName=guest Users=*' --nodes 2
	assert_equal "$(job_nodes "$(occupy bob "${LICENSE[@]}" --exclusive)")" n2
	assert_harmless "$(submit bob "${LICENSE[@]}")"
}

@test "a job in a reservation of licences is a victim, and a claimant" {
	start_with_licenses "$ALL_OWNED" --nodes 1
	guest=$(occupy bob "${LICENSE[@]}" --exclusive)
	assert_served "$(submit alice -A own "${LICENSE[@]}")" "$guest"
}

@test "a magnetic reservation without nodes lifts no ceiling" {
	start "$CAPPED" --conf Licenses=x:4
	reserve Licenses=x:4 Flags=ANY_NODES,MAGNETIC
	occupy bob -t10 -L x --exclusive
	wait_for_reason "$(submit bob -t10 -L x)" 'QueueMaxCapacity*'
}

@test "FLEX: reserved nodes are free of charge, and the others are not" {
	start "$CAPPED"
	reserve Nodes=n4 Flags=FLEX
	wait_for_reason "$(submit bob --reservation=kept -t10 -N3 --exclusive)" \
		'QueueMaxCapacity*'
	scancel -u bob
	occupy bob -t10 --exclusive
	job=$(occupy bob --reservation=kept -t10 --exclusive)
	assert_equal "$(job_nodes "$job")" n4
	assert_equal "$(used guest)" 4
}

@test "FLEX: a job is a victim only if it reaches beyond the reservation" {
	start "$ALL_OWNED" --nodes 3
	reserve Nodes=n[1-2] Flags=FLEX
	occupy bob --reservation=kept -t10 -w n1 --exclusive
	wide=$(occupy bob --reservation=kept -t10 -w n2,n3 --exclusive --no-requeue)
	wait_for prints 4 used guest
	controller_restart
	assert_served "$(submit alice -A own)" "$wide"
}

@test "FLEX: a job is charged once its node leaves the reservation" {
	start "$ALL_OWNED" --nodes 2
	reserve Nodes=n1 Flags=FLEX
	occupy bob --reservation=kept -t10 -w n1 --exclusive
	assert_equal "$(used guest)" 0
	scontrol update ReservationName=kept Nodes=n2
	wait_for prints 4 used guest
}

@test "a reservation of cores exempts those cores, and not their node" {
	start "$ALL_OWNED" --nodes 1
	reserve Nodes=n1 CoreCnt=1
	job=$(occupy bob --reservation=kept -t10)
	assert_equal "$(used guest)" 0
	end_job "$job"
	job=$(occupy bob --reservation=kept -t10 --exclusive=user)
	wait_for prints 4 used guest
	end_job "$job"
	scontrol update ReservationName=kept Flags=FLEX
	occupy bob --reservation=kept -t10 -n3
	wait_for prints 3 used guest
}

@test "a running job gains nothing by joining a reservation elsewhere" {
	start "$ALL_OWNED" --nodes 3
	guest=$(occupy bob -w n1 -t10 --exclusive)
	reserve Nodes=n2
	scontrol create reservation ReservationName=moving StartTime=now \
		Duration=60 Users=bob NodeCnt=1 Flags=REPLACE
	run -1 as_user bob scontrol update "JobId=$guest" ReservationName=moving
	assert_contains "$output" Flags=REPLACE
	as_user bob scontrol update "JobId=$guest" ReservationName=kept
	controller_restart
	assert_served "$(submit alice -A own -t10 --exclusive)" "$guest"
}

@test "a reserved core does not exempt the node's GPUs" {
	start 'QueueName=guest Users=* MaxCapacity=gres/gpu=1' --nodes 1 --gpus 2
	reserve Nodes=n1 CoreCnt=2
	occupy bob --reservation=kept -t10 --gres=gpu:1
	assert_harmless "$(submit bob --reservation=kept -t10 --gres=gpu:1)"
}

@test "a job that lists two reservations is exempt only on their nodes" {
	start_with_licenses "$CAPPED" --conf SchedulerParameters=bf_interval=1
	scontrol create reservation ReservationName=node StartTime=now \
		Duration=60 Users=bob Nodes=n4
	both=(bob '--reservation=node,kept' -t10 --exclusive)
	occupy "${both[@]}" -w n4
	occupy "${both[@]}" -w n1
	waiting=$(submit "${both[@]}")
	wait_for_reason "$waiting" 'QueueMaxCapacity*'
	holds_for 3 state_is "$waiting" PENDING
	assert_equal "$(used guest)" 4
	controller_restart
	wait_for prints 4 used guest
}

@test "nobody is preempted for a job that lists two reservations" {
	start_with_licenses "$ALL_OWNED" --conf SchedulerParameters=bf_interval=1
	scontrol create reservation ReservationName=node StartTime=now \
		Duration=60 Users=bob Nodes=n4
	occupy carol -N3 -t10 --exclusive
	occupy bob --reservation=node -t10 --exclusive
	waiting=$(submit bob -A own '--reservation=node,kept' -t10 --exclusive)
	holds_for 4 assert_victims
	state_is "$waiting" PENDING
}

@test "a job that lists two reservations starts in the partition of either" {
	start "$HALVES" --conf 'PartitionName=p1 Nodes=n[1-2] Default=YES
PartitionName=p2 Nodes=n[3-4]'
	for place in p1/n1 p2/n3; do
		scontrol create reservation "ReservationName=${place%/*}" Users=bob \
			StartTime=now Duration=60 "PartitionName=${place%/*}" "Nodes=${place#*/}"
	done
	occupy bob '--reservation=p1,p2' -t10 --exclusive
	occupy bob '--reservation=p1,p2' -t10 --exclusive
	assert_equal "$(squeue -h -o %N | sort | xargs)" 'n1 n3'
}
