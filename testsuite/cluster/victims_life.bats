#!/usr/bin/env bats
# A victim runs again if it has work left, and only then.

load reclaim

UNTIL_GO='touch ready; until [ -e go ]; do sleep 0.1; done'

runs() {
	wc -l <"$CLUSTER_SCRATCH/runs"
}

@test "a script that outlives its grace completes on its next run" {
	start "GraceTime=2
		$ALL_OWNED" --nodes 1 --conf "$(quick_requeue)"
	guest=$(occupy_with "echo >>runs; trap : USR1; $UNTIL_GO" --signal=B:USR1)
	owner=$(submit alice -A own)
	assert_served "$owner" "$guest"
	touch "$CLUSTER_SCRATCH/go"
	end_job "$owner"
	wait_for_state "$guest" COMPLETED
	assert_equal "$(runs) $(job_field "$guest" RestartCnt)" '2 1'
}

@test "a script that got no signal and finishes in its grace is completed" {
	start "GraceTime=600
		$ALL_OWNED" --nodes 2
	plain=$(occupy_with "$UNTIL_GO")
	rm "$CLUSTER_SCRATCH/ready"
	no_steps=$(occupy_with "$UNTIL_GO" --signal=USR1 --no-requeue)
	owner=$(submit alice -A own -N2)
	wait_for_victims "$plain" "$no_steps"
	touch "$CLUSTER_SCRATCH/go"
	wait_for_start "$owner"
	assert_equal "$(job_state "$plain") $(job_state "$no_steps")" \
		'COMPLETED COMPLETED'
}

@test "exits on the warning do not count toward MaxBatchRequeue" {
	start "GraceTime=600
		$ALL_OWNED" --nodes 1 --conf "$(quick_requeue)
		MaxBatchRequeue=1"
	guest=$(occupy_with 'trap exit USR1; touch ready; sleep 600 & wait' \
		--signal=B:USR1)
	for _ in 1 2; do
		rm "$CLUSTER_SCRATCH/ready"
		end_job "$(occupy alice -A own)"
		wait_for test -e "$CLUSTER_SCRATCH/ready"
	done
	assert_equal "$(job_field "$guest" RestartCnt)" 2
	assert_contains "$(scontrol show job "$guest")" 'BatchFlag=1 '
}

@test "a heterogeneous victim that exits on its warning comes back whole" {
	start "GraceTime=600
		$ALL_OWNED" --nodes 2 --conf "$(quick_requeue),bf_interval=1
		MaxBatchRequeue=1"
	guest=$(occupy_with 'trap exit USR1; touch ready; sleep 600 & wait' \
		--signal=B:USR1 : --exclusive)
	end_job "$(occupy alice -A own)"
	# Backfill alone starts it, and runs only after some change.
	comes_back() {
		scontrol update PartitionName=main Hidden=NO
		prints 2 count_started
	}
	wait_for comes_back
	assert_equal "$(job_field "$guest" RestartCnt | xargs)" '1 1'
}

@test "a scrontab job keeps its schedule, even where victims are cancelled" {
	start "GraceTime=2
		$ALL_OWNED PreemptMode=CANCEL" --nodes 1 --conf "$(quick_requeue)
		ScronParameters=enable"
	as_user bob scrontab - <<-END
		#SCRON --exclusive --output=output --chdir=$CLUSTER_SCRATCH
		* * * * * SLURM_CONF=$SLURM_CONF $SLURM_PREFIX/bin/srun /bin/sh -c ': >ready; /bin/sleep 600'; /bin/sleep 600
	END
	cron=$(squeue -ho %i)
	wait_for -t 90 test -e "$CLUSTER_SCRATCH/ready"
	assert_served "$(submit alice -A own)" "$cron"
	wait_for_reason "$cron" BeginTime
	assert_contains "$(scontrol show job "$cron")" CronJob=Yes
	refute grep DISABLED <<<"$(as_user bob scrontab -l)"
}

# crash: kill -9, and lose all that Slurm has saved since remember_state
remember_state() {
	controller_restart
	cp -a "$CLUSTER_DIR/state/job_state" "$CLUSTER_DIR/job_state"
}

crash() {
	controller_stop KILL
	cp -a "$CLUSTER_DIR/job_state" "$CLUSTER_DIR/state/job_state"
}

@test "a victim that saves and exits while the controller is down is requeued" {
	start "GraceTime=600
		$ALL_OWNED" --nodes 1
	guest=$(occupy_with "trap 'touch warned' USR1; $UNTIL_GO; touch saved" \
		--signal=B:USR1)
	remember_state
	submit alice -A own
	wait_for test -e "$CLUSTER_SCRATCH/warned"
	crash
	touch "$CLUSTER_SCRATCH/go"
	wait_for test -e "$CLUSTER_SCRATCH/saved"
	controller_start
	wait_for_state "$guest" PENDING 60
	assert_equal "$(job_field "$guest" RestartCnt)" 1
}

@test "a script that finishes unsignalled while the controller is down is completed" {
	start "GraceTime=4
		$ALL_OWNED" --nodes 1
	guest=$(occupy_with "$UNTIL_GO")
	remember_state
	submit alice -A own
	wait_for_victims "$guest"
	ends=$(job_time "$guest" EndTime)
	crash
	touch "$CLUSTER_SCRATCH/go"
	is_over() { (($(date +%s) > ends)); }
	wait_for is_over
	controller_start
	wait_for_state "$guest" COMPLETED 60
	assert_equal "$(job_field "$guest" RestartCnt)" 0
}

@test "a script that exits 0 on the kill after its grace is requeued, despite a crash" {
	start "GraceTime=2
		$ALL_OWNED" --nodes 1 --conf KillWait=120
	guest=$(occupy_with "trap 'touch killed' TERM; $UNTIL_GO")
	remember_state
	submit alice -A own
	wait_for test -e "$CLUSTER_SCRATCH/killed"
	crash
	controller_start
	touch "$CLUSTER_SCRATCH/go"
	wait_for prints 1 job_field "$guest" RestartCnt
}

@test "a job that gang scheduling once suspended is a victim like any other" {
	start "$ALL_OWNED" --nodes 1 --conf '
		PreemptType=preempt/partition_prio
		PreemptMode=SUSPEND,GANG
		PartitionName=main Nodes=ALL Default=YES OverSubscribe=FORCE:1
		PartitionName=high Nodes=ALL PriorityTier=2 OverSubscribe=FORCE:1'
	guest=$(occupy bob -n4)
	urgent=$(occupy carol -p high -n4)
	wait_for_state "$guest" SUSPENDED
	end_job "$urgent"
	wait_for_start "$guest"
	cluster_set PreemptType=preempt/coppice PreemptMode=REQUEUE \
		'PartitionName=main Nodes=ALL Default=YES'
	controller_restart
	wait_for_start "$(submit alice -A own --exclusive)"
	log_has "coppice: preempting JobId=$guest "
}
