#!/usr/bin/env bats
# Room that is held for a claimant: who is kept out, and until when.

load reclaim

# Leaves n1 idle and held for $owner, and $victim in its grace on n2. $spared
# is on n3. The arguments are for cluster_start.
hold_room() {
	start "GraceTime=600
		$ALL_OWNED" --nodes 3 "$@"
	victim=$(submit bob -w n2 --exclusive)
	spared=$(submit bob -w n3 --exclusive --no-requeue)
	wait_for_start "$victim" "$spared"
	owner=$(submit alice -A own -N2 --exclusive)
	wait_for_victims "$victim"
	wait_for_reason "$owner" 'QueueReclaiming: waiting for 1 job to leave'
}

assert_held() {
	refute grab salloc --no-shell
}

assert_released() {
	wait_for grab srun true
}

@test "neither srun, salloc nor backfill takes held room" {
	hold_room --conf SchedulerParameters=bf_interval=1,batch_sched_delay=0
	thief=$(submit root --nice=-1000 --time=1)
	assert_held
	refute grab srun true
	holds_for 2 state_is "$thief" PENDING
	scancel "$victim"
	assert_served "$owner" "$victim"
}

@test "a hold ends when the claimant starts" {
	start "$ALL_OWNED" --nodes 1
	guest=$(occupy bob --exclusive)
	assert_served "$(submit alice -A own)" "$guest"
	assert_released
}

@test "a hold ends when the claimant is cancelled" {
	hold_room
	scancel "$owner"
	assert_released
}

@test "a hold ends when the claimant is held; released, it takes nobody else" {
	hold_room
	scontrol hold "$owner"
	assert_released
	scontrol release "$owner"
	wait_for_reason "$owner" 'QueueReclaiming: waiting for 1 job to *'
	assert_victims "$victim"
}

@test "a hold ends when the claimant is changed" {
	hold_room
	scontrol update "JobId=$owner" Comment=queue=guest
	assert_released
	assert_victims "$victim"
}

@test "a hold ends when one of its nodes fails, and the claim is made anew" {
	hold_room
	scontrol update NodeName=n1 State=DOWN Reason=test
	wait_for_victims "$victim" "$spared"
	scancel "$victim" "$spared"
	wait_for_start "$owner"
}

# Slurm saves its jobs a few seconds after they change.
wait_for_saved_victim() {
	wait_for grep -qa coppice:preempted "$CLUSTER_DIR/state/job_state"
}

@test "after a crash the room is still held, and nobody else is preempted" {
	hold_room
	thief=$(submit root --nice=-1000)
	wait_for_saved_victim
	controller_stop KILL
	# The nodes are then unknown until they report.
	rm "$CLUSTER_DIR"/state/node_state*
	controller_start
	wait_for _nodes_are_up
	wait_for_reason "$owner" 'QueueReclaiming: waiting for 1 job to *'
	assert_held
	refute has_started "$thief"
	scancel "$victim"
	assert_served "$owner" "$victim"
}

@test "a crash before the victim is saved kills nobody else" {
	start "GraceTime=600
		$ALL_OWNED" --nodes 2
	old=$(occupy bob --exclusive)
	wait_for_age "$old" 2
	victim=$(occupy bob --exclusive)
	owner=$(submit alice -A own --exclusive --hold)
	controller_restart
	cp -a "$CLUSTER_DIR/state" "$CLUSTER_DIR/before"
	scontrol release "$owner"
	wait_for_victims "$victim"
	controller_stop KILL
	cp -a "$CLUSTER_DIR/before/." "$CLUSTER_DIR/state"
	controller_start
	scontrol release "$owner"
	wait_for_reason "$owner" 'QueueReclaiming: waiting for 1 job to *'
	assert_victims "$victim"
}

@test "a grace that spans a reconfigure still ends, with no other victim" {
	start "GraceTime=4
		$ALL_OWNED" --nodes 3
	occupy bob --array=1-3 --exclusive
	wait_for prints 3 count_jobs -t RUNNING
	owner=$(submit alice -A own --exclusive)
	wait_for prints 1 count_victims
	cluster_reconfigure
	wait_for_start "$owner"
	assert_equal "$(count_victims)" 1
	assert_equal "$(count_jobs -u bob -t PENDING)" 1
}
