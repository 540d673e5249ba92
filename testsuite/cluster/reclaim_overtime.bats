#!/usr/bin/env bats
# A claim does not wait for a time limit that Slurm will not enforce in time.

load reclaim

# reach_limit JOB: moves its time limit to the next moment, and lets that pass
reach_limit() {
	scontrol update "JobId=$1" EndTime=now+2
	wait_for _is_past_limit "$1"
}

_is_past_limit() {
	(($(date +%s) > $(job_time "$1" EndTime)))
}

assert_overdue_guest_goes() {
	guest=$(occupy bob --exclusive --time=10)
	reach_limit "$guest"
	assert_served "$(submit alice -A own --exclusive)" "$guest"
}

@test "a guest that runs on under OverTimeLimit is preempted" {
	start "$ALL_OWNED" --nodes 1 --conf OverTimeLimit=60
	assert_overdue_guest_goes
}

@test "a partition's own OverTimeLimit counts, before the limit too" {
	start "GraceTime=600
		$ALL_OWNED" --nodes 1 \
		--conf 'PartitionName=main Nodes=ALL Default=YES OverTimeLimit=UNLIMITED'
	guest=$(occupy bob --exclusive --time=5)
	submit alice -A own --exclusive
	wait_for_victims "$guest"
}

@test "a partition's OverTimeLimit=0 lets a claim wait for a near limit" {
	start "GraceTime=600
		$ALL_OWNED" --nodes 1 --conf 'OverTimeLimit=60
		PartitionName=main Nodes=ALL Default=YES OverTimeLimit=0'
	occupy bob --exclusive --time=5
	assert_blocked "$(submit alice -A own --exclusive)" 'waiting for 1 job to end*'
}
