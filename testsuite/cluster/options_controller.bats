#!/usr/bin/env bats
# Queues, limits and reclaim under other ways of running the controller.

load options

LIMITED="$ALL_OWNED
Limit=Running User=bob Max=cpu=8
Limit=Submitted User=bob Max=jobs=3"

# On two nodes of four CPUs. Every job gets the sbatch options given.
limit_and_reclaim() {
	local dear cheap waiting
	dear=$(occupy bob -c4 --no-requeue "$@")
	cheap=$(occupy bob -c4 "$@")
	waiting=$(submit bob "$@")
	wait_for_reason "$waiting" 'QueueUserLimit*'
	refute submit bob "$@"
	assert_equal "$(charged guest cpu)" 8
	assert_served "$(submit alice -A own -c4 "$@")" "$cheap"
	state_is "$dear" RUNNING
}

@test "enable_rpc_queue: limits and reclaim hold" {
	start "$LIMITED" --nodes 2 --conf SlurmctldParameters=enable_rpc_queue
	limit_and_reclaim
}

@test "enable_rpc_queue: submissions that come together share one limit" {
	start "$LIMITED" --nodes 2 --conf SlurmctldParameters=enable_rpc_queue
	for _ in {1..12}; do
		submit bob --hold &>/dev/null &
		clients+=("$!")
	done
	for client in "${clients[@]}"; do
		wait "$client" || true
	done
	assert_equal "$(count_jobs)" 3
}

@test "--stepmgr: limits and reclaim hold" {
	start "$LIMITED" --nodes 2 --conf PrologFlags=Contain
	limit_and_reclaim --stepmgr
}

@test "enable_stepmgr: a victim's steps are warned, and it is requeued" {
	start "GraceTime=600
		$ALL_OWNED" --nodes 1 --conf PrologFlags=Contain \
		--conf SlurmctldParameters=enable_stepmgr
	guest=$(occupy_with "srun $(step_until TERM)")
	assert_contains "$(scontrol show job "$guest")" StepMgrEnabled=Yes
	assert_served "$(submit alice -A own -c4)" "$guest"
	test -e "$CLUSTER_SCRATCH/warned"
	state_is "$guest" PENDING
}

@test "a dynamic node that replaces another joins the pool and its queue" {
	start "QueueName=lab Accounts=lab Nodes=d2
		$ALL_OWNED" --nodes 1 --emulate \
		--plugins queues --conf MaxNodeCount=8
	scontrol create NodeName=d1 CPUs=8 RealMemory=100 State=CLOUD
	wait_for prints 12 pool_size cpu
	scontrol delete NodeName=d1
	scontrol create NodeName=d2 CPUs=6 RealMemory=100 State=CLOUD
	wait_for prints 10 pool_size cpu
	submit carol -A lab
	refute submit bob -w d2
}

@test "power saving: a guest on a node that is still booting is a victim" {
	start "$ALL_OWNED" --nodes 1 --emulate
	guest=$(submit bob -c4)
	wait_for_state "$guest" CONFIGURING
	owner=$(submit alice -A own -c4)
	wait_for_state "$owner" CONFIGURING
	assert_victims "$guest"
}

@test "scontrol top changes which job is next, and passes no limit" {
	start "$ALL_OWNED
		Limit=Running User=alice Max=jobs=1" --nodes 2 \
		--conf PriorityType=priority/basic \
		--conf SchedulerParameters=batch_sched_delay=0,enable_user_top
	running=$(occupy alice -A own)
	first=$(submit alice -A own)
	last=$(submit alice -A own)
	as_user alice scontrol top "$last"
	wait_for_reason "$last" 'QueueUserLimit*'
	end_job "$running"
	wait_for_start "$last"
	wait_for_reason "$first" 'QueueUserLimit*'
}

@test "a victim cannot escape by changing its running job" {
	start "GraceTime=5
		$ALL_OWNED" --nodes 1
	guest=$(occupy bob -c4 --time=60)
	owner=$(submit alice -A own)
	wait_for_victims "$guest"
	for change in TimeLimit=59 Account=own Comment=queue=owner Requeue=0; do
		as_user bob scontrol update "JobId=$guest" "$change" || true
	done
	assert_served "$owner" "$guest"
}

@test "scontrol requeue gives back what the job was charged" {
	start "$LIMITED" --nodes 2
	job=$(occupy bob -N2 --exclusive)
	waiting=$(submit bob)
	as_user bob scontrol requeue "$job"
	wait_for_start "$waiting"
	assert_equal "$(charged guest cpu)" 1
}
