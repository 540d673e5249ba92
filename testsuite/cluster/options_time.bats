#!/usr/bin/env bats
# Queues and reclaim with --time-min and --deadline.

load options

BACKFILL=SchedulerParameters=batch_sched_delay=0,bf_interval=1

in_minutes() {
	date -d "+$1 minutes" +%FT%T
}

@test "--time-min does not get a long job past BorrowMaxTime or MaxTime" {
	start 'QueueName=guest Users=* BorrowMaxTime=01:00:00 MaxTime=600' \
		--conf "$BACKFILL"
	refute submit bob --time=601 --time-min=10
	long=$(submit bob --time=120 --time-min=10 --array=1-2)
	wait_for_reason "$long" 'QueueMaxCapacity*'
	for _ in 1 2 3; do
		as_user bob scontrol update "JobId=$long" "Nice=$((++nice))"
		holds_for 1 prints 0 count_started
	done
	occupy bob --time=60 --time-min=10
}

@test "--time-min does not let a job run into dedicated time" {
	start "WindowName=upkeep Start=$(in_minutes 60) End=$(in_minutes 90) Dedicated=YES
		QueueName=guest Users=*" --conf "$BACKFILL"
	long=$(submit bob --time=120 --time-min=10)
	wait_for_reason "$long" 'QueueWindow*'
	assert_harmless "$long"
}

@test "a claimant with --time-min is served, and keeps its full time" {
	start "$ALL_OWNED" --nodes 1
	guest=$(occupy bob -c4)
	owner=$(submit alice -A own --time=120 --time-min=10)
	assert_served "$owner" "$guest"
	assert_equal "$(job_field "$owner" TimeLimit)" 2:00:00
}

@test "nobody is preempted for a job whose --deadline passes during the grace" {
	start "GraceTime=600
		$ALL_OWNED" --nodes 1
	guest=$(occupy bob -c4)
	late=$(submit alice -A own --time=30 "--deadline=$(in_minutes 35)")
	assert_harmless "$late"
	submit alice -A own --time=30 --time-min=10 "--deadline=$(in_minutes 35)"
	wait_for_victims "$guest"
}
