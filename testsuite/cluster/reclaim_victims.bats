#!/usr/bin/env bats
# When and how a victim goes, and what it is told.

load reclaim

@test "under default timers a claimant starts after both waits, within 5 s" {
	cluster_start --nodes 1 --coppice "ReclaimAfter=3 GraceTime=3
		$ALL_OWNED"
	guest=$(occupy bob --exclusive)
	owner=$(submit alice -A own)
	assert_served "$owner" "$guest"
	waited=$(($(job_time "$owner" StartTime) - $(job_time "$owner" SubmitTime)))
	echo "waited $waited s"
	((waited >= 6 && waited <= 11))
}

@test "a job that waits out ReclaimAfter says so, and may not need a victim" {
	start "ReclaimAfter=600
		$ALL_OWNED" --nodes 1
	guest=$(occupy bob --exclusive)
	owner=$(submit alice -A own)
	assert_blocked "$owner" 'it may preempt after waiting 00:10:00'
	scancel "$guest"
	assert_served "$owner"
}

@test "a victim's steps are warned; one that exits then is requeued at once" {
	start "GraceTime=600
		$ALL_OWNED" --nodes 1
	guest=$(occupy_with "srun $(step_until TERM)")
	assert_served "$(submit alice -A own)" "$guest"
	[ -e "$CLUSTER_SCRATCH/warned" ]
	assert_equal "$(job_state "$guest")" PENDING
}

@test "a victim is requeued, or cancelled if its queue or the job says so" {
	start "QueueName=brief Accounts=brief PreemptMode=CANCEL
		$ALL_OWNED" --nodes 3
	requeued=$(submit bob --exclusive)
	by_queue=$(submit bob -A brief --exclusive)
	by_job=$(submit bob --no-requeue --exclusive)
	wait_for_start "$requeued" "$by_queue" "$by_job"
	assert_served "$(submit alice -A own -N3 --exclusive)" \
		"$requeued" "$by_queue" "$by_job"
	wait_for_state "$requeued" PENDING
	wait_for_state "$by_queue" PREEMPTED
	wait_for_state "$by_job" PREEMPTED
}

@test "one log line and the victim's record tell who, why and at what cost" {
	start "$HALVES" --nodes 2
	guest=$(occupy bob -N2 --exclusive)
	scontrol update "JobId=$guest" AdminComment='coppice:queue=guest ticket=7'
	wait_for_age "$guest" 1
	owner=$(submit alice -A own --exclusive)
	assert_served "$owner" "$guest"
	assert_equal "$(grep -c 'coppice: preempting' "$CLUSTER_LOG")" 1
	log_has "coppice: preempting JobId=$guest of queue guest \(cpu=8 used, \
guaranteed 4\) for JobId=$owner of queue owner \(cpu=0 used \+ 4 asked, \
guaranteed 4\); grounds: guarantee; work lost: cpu=8 for 00:0[01]:[0-9]{2}$"
	as_user bob scontrol show job "$guest" | grep -E "AdminComment=\
coppice:queue=guest +ticket=7 coppice:preempted=for:$owner,queue:owner,\
grounds:guarantee,at:[-0-9]{10}T[:0-9]{8},ran:[1-9][0-9]* *$"
}

@test "a slow epilog costs no second victim" {
	# Slurm by itself takes another job every KillWait + MessageTimeout.
	local epilog=$SANDBOX_DIR/epilog
	printf '#!/bin/sh\nuntil [ -e %s ]; do /bin/sleep 0.2; done\n' \
		"$CLUSTER_SCRATCH/done" >"$epilog"
	chmod 755 "$epilog"
	start "$ALL_OWNED" --nodes 3 --conf "Epilog=$epilog
		KillWait=1
		MessageTimeout=5"
	occupy bob --array=1-3 --exclusive
	wait_for prints 3 count_jobs -t RUNNING
	owner=$(submit alice -A own --exclusive)
	wait_for prints 1 count_jobs -t COMPLETING
	holds_for 8 prints 1 count_victims
	touch "$CLUSTER_SCRATCH/done"
	wait_for_start "$owner"
	assert_equal "$(count_jobs -u bob -t RUNNING)" 2
}
