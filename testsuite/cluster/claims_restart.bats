#!/usr/bin/env bats
# Victims and holds come back from coppice_claims, and nothing more does.

load reclaim

setup() {
	JOURNAL=$CLUSTER_DIR/state/coppice_claims
}

claims() {
	coppice metrics | awk '/^coppice_queue_claims.*queue="owner"/ { print $2 }'
}

@test "a reconfigure restores the holds and the round, and warns nobody more" {
	start "GraceTime=600 RoundLimit=25% RoundInterval=600
		$ALL_OWNED" --emulate --nodes 8
	submit bob --array=1-8 --exclusive
	wait_for prints 8 count_jobs -t RUNNING,CONFIGURING
	submit alice -A own --array=1-8 --exclusive
	wait_for prints 2 count_victims
	wait_for prints 2 claims
	for restart in cluster_reconfigure 'controller_restart TERM'; do
		$restart
		holds_for 2 prints 2 claims
		assert_equal "$(count_victims)" 2
	done
}

@test "a claim of format 1 is taken up" {
	start "ReclaimAfter=600
		$ALL_OWNED" --nodes 2
	occupy bob -w n1 --exclusive
	occupy bob -w n2 --exclusive
	submit alice -A own --exclusive
	times=$(SLURM_TIME_FORMAT=%s squeue -S i -ho %V | jq -s .)
	controller_stop
	jq --argjson times "$times" '.victims[0].submitted = $times[0] |
		.claims[0].submitted = $times[2] |
		(.victims[0].since, .claims[0].made) = (now | floor)' \
		"$TOP/testsuite/formats/coppice_claims.1" >"$JOURNAL"
	controller_start
	wait_for_reason 3 'QueueReclaiming: waiting for 1 job to leave'
	assert_contains "$(job_field 1 Admin_Comment)" 'preempted=for:3,queue:owner'
	scancel 1
	assert_served 3
	assert_equal "$(job_nodes 3)" n1
}

@test "a saved hold is dropped if its room has been taken since" {
	start "GraceTime=600
		$ALL_OWNED" --nodes 1
	guest=$(occupy bob --exclusive)
	submit alice -A own --array=1-2 --exclusive
	wait_for grep -q '"nodes"' "$JOURNAL"
	cp "$JOURNAL" "$CLUSTER_DIR/stale"
	scancel "$guest"
	wait_for prints 1 count_started -u alice
	controller_stop
	cp "$CLUSTER_DIR/stale" "$JOURNAL"
	controller_start
	assert_equal "$(claims)" 0
}

@test "without a usable journal, a warned victim still goes and nobody else" {
	start "GraceTime=6
		$ALL_OWNED" --nodes 2
	occupy bob --array=1-2 --exclusive
	wait_for prints 2 count_started
	owner=$(submit alice -A own --exclusive)
	wait_for prints 1 count_victims
	controller_stop
	echo '{"format":1,"vict' >"$JOURNAL"
	controller_start
	log_has 'coppice_claims is damaged'
	wait_for_start "$owner"
	assert_equal "$(count_victims)" 1
}
