#!/usr/bin/env bats
# A suspended job resumes only where a waiting one could start.

load reclaim

assert_stays_suspended() {
	refute scontrol resume "$1"
	assert_equal "$(job_state "$1" | sort -u)" SUSPENDED
	log_has "stays suspended: $2"
}

# assert_waits_for_room RULE: bob's job of 4 CPUs, while another has its room
assert_waits_for_room() {
	local first second
	first=$(occupy bob -w n1 -n4 -t60 --mem=10)
	scontrol suspend "$first"
	second=$(occupy bob -w n2 -n4 -t60 --mem=10)
	assert_stays_suspended "$first" "$1"
	end_job "$second"
	scontrol resume "$first"
	wait_for_start "$first"
}

@test "a job stays suspended while another fills the ceiling" {
	start 'QueueName=guest Users=* MaxCapacity=cpu=4' --nodes 2
	assert_waits_for_room 'guest may hold'
}

@test "a long job does not resume above the guarantee under BorrowMaxTime" {
	start 'QueueName=guest Users=* Capacity=cpu=4 BorrowMaxTime=600' --nodes 2
	assert_waits_for_room 'guest borrows only'
}

@test "a job does not resume on a node that is held for a claimant" {
	start "GraceTime=600
		$ALL_OWNED" --nodes 1
	paused=$(occupy bob -n2)
	scontrol suspend "$paused"
	guest=$(occupy carol -n2)
	owner=$(submit alice -A own -n4)
	wait_for_victims "$guest"
	assert_stays_suspended "$paused" 'one of its nodes is held'
	end_job "$owner"
	wait_for scontrol resume "$paused"
}

@test "a heterogeneous job resumes whole or not at all" {
	start 'QueueName=guest Users=* MaxCapacity=cpu=4' --nodes 3 \
		--conf SchedulerParameters=batch_sched_delay=0,bf_interval=1
	pair=$(submit bob -n2 : -n2)
	wait_for prints 2 count_started
	scontrol suspend "$pair"
	other=$(occupy bob -w n3 -n2)
	assert_stays_suspended "$pair" 'guest may hold'
	end_job "$other"
	scontrol resume "$pair"
	wait_for prints 2 count_started
}
