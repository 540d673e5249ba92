#!/usr/bin/env bats
# A queue that is guaranteed a whole pool, beside one that only borrows.

load queues

setup() {
	quick_cluster --nodes 2 --coppice 'ReclaimAfter=0 GraceTime=0
QueueName=owner Users=alice Capacity=100%
QueueName=guest Users=bob Capacity=0%'
}

@test "an owner's small job passes its large one only by backfill" {
	wait_to_start "$(submit alice --exclusive -t 60)"
	large=$(submit alice --exclusive -N2 -t 60)
	long=$(submit alice --exclusive -t 600)
	wait_to_start "$(submit alice --exclusive -t 10)"
	wait_for_reason "$large" Resources
	wait_for_reason "$long" Priority
}

@test "an owner claims only once a guest has borrowed" {
	wait_to_start "$(submit alice -w n1 -t 60)"
	guest=$(submit bob --exclusive)
	wait_to_start "$guest"
	wait_to_start "$(submit alice --exclusive)"
	wait_for_log "preempting JobId=$guest "
}

@test "an owner's job whose licences are reserved has Slurm's own reason" {
	cluster_set Licenses=x:2
	cluster_reconfigure
	scontrol create reservation ReservationName=r StartTime=now Duration=60 \
		Users=root Licenses=x:2 Flags=LICENSE_ONLY
	job=$(submit alice -L x)
	wait_for_reason "$job" Licenses
	holds_for 3 reason_is "$job" Licenses
	scontrol delete ReservationName=r
	wait_to_start "$job"
}
