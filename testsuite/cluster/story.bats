#!/usr/bin/env bats
# The whole path, once: queue, limit, borrow, reclaim, protect.

load helpers

POLICY='ReclaimAfter=1 GraceTime=0
QueueName=owner Accounts=own Capacity=50%
QueueName=safe Accounts=safe Capacity=25% DisablePreemption=YES
QueueName=guest Users=* Capacity=25%'

@test "a job over a limit waits with its reason, and those behind it run" {
	cluster_start --coppice 'Limit=Running User=alice Max=jobs=1'
	first=$(submit alice)
	second=$(submit alice)
	behind=$(submit bob)
	wait_for_state "$first" RUNNING
	wait_for_state "$behind" RUNNING
	wait_for_reason "$second" \
		'QueueUserLimit: user alice may run jobs=1 (coppice.conf:1)'
	wait_for prints "coppice:queue=default coppice:standing=guaranteed" \
		job_field "$first" Admin_Comment
	end_job "$first"
	wait_for_state "$second" RUNNING
}

@test "a queue borrows the idle cluster, and gives back just enough" {
	cluster_start --nodes 4 --coppice "$POLICY"
	submit bob --array=1-4 --exclusive
	wait_for prints 4 count_jobs -t RUNNING
	owner=$(submit alice -A own -N2 --exclusive)
	wait_for_state "$owner" RUNNING
	assert_equal "$(count_jobs -u bob -t RUNNING)" 2
	assert_equal "$(count_jobs -u bob -t PENDING)" 2
	assert_equal "$(grep -c 'coppice: preempting' "$CLUSTER_LOG")" 2
}

@test "a blocked claim names the protected borrower, not a queue within its share" {
	cluster_start --nodes 4 --coppice "$POLICY"
	submit bob --exclusive
	submit carol -A safe --array=1-3 --exclusive
	wait_for prints 4 count_jobs -t RUNNING
	wait_for_reason "$(submit alice -A own --exclusive)" '*by protected queue safe'
}

@test "a program that links libslurm works with the plugins in its PluginDir" {
	cluster_start --tree 2 --coppice 'Limit=Running Partition=mian Max=jobs=1'
	run -0 coppice check
	assert_contains "$output" 'unknown partition mian'
}

@test "a protected queue loses nothing" {
	cluster_start --nodes 4 --coppice "$POLICY"
	submit carol -A safe --array=1-4 --exclusive
	wait_for prints 4 count_jobs -t RUNNING
	owner=$(submit alice -A own --exclusive)
	wait_for_reason "$owner" 'QueueReclaiming: blocked by protected queue safe'
	assert_equal "$(count_jobs -u carol -t RUNNING)" 4
	refute log_has 'coppice: preempting'
}
