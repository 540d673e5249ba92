#!/usr/bin/env bats
# A heterogeneous claimant starts once its room is free, not at the next backfill.

load reclaim

# No test lasts until the first cycle.
NO_BACKFILL=SchedulerParameters=batch_sched_delay=0,bf_interval=3600

# claim_pair SCRIPT [OPTION...]: alice's job of two whole nodes
claim_pair() {
	as_user alice sbatch --parsable --output=/dev/null -A own --exclusive \
		"${@:2}" : -A own --exclusive "${@:2}" --wrap "$1"
}

@test "a heterogeneous batch job starts without backfill, and its script runs once" {
	start "$ALL_OWNED" --nodes 3 --conf "$NO_BACKFILL"
	occupy bob --array=1-3 --exclusive
	claim_pair "srun --het-group=0,1 printenv SLURMD_NODENAME >>$CLUSTER_SCRATCH/nodes"
	wait_for prints 2 count_jobs -u alice -t COMPLETED
	assert_equal "$(sort -u "$CLUSTER_SCRATCH/nodes" | wc -l)" 2
	assert_equal "$(wc -l <"$CLUSTER_SCRATCH/nodes")" 2
	assert_equal "$(count_victims)" 2
}

@test "a heterogeneous srun starts without backfill" {
	start "$ALL_OWNED" --nodes 2 --conf "$NO_BACKFILL"
	occupy bob -N2 --exclusive
	run -0 as_user alice timeout 60 srun --quiet -A own --exclusive \
		printenv SLURMD_NODENAME : -A own --exclusive printenv SLURMD_NODENAME
	assert_equal "$(grep '^n' <<<"$output" | sort | xargs)" 'n1 n2'
}

@test "a heterogeneous claimant that just fits its association's limit starts without backfill" {
	start "$ALL_OWNED" --nodes 2 --accounting --conf "$NO_BACKFILL
		AccountingStorageEnforce=associations,limits,qos"
	sacctmgr -i add account own,other
	sacctmgr -i add user bob account=other
	sacctmgr -i add user alice account=own GrpTRES=cpu=8
	wait_for as_user alice sbatch --test-only --wrap true
	wait_for as_user bob sbatch --test-only --wrap true
	occupy bob -N2 --exclusive
	claim_pair 'sleep infinity'
	wait_for prints 2 count_started -u alice
}

@test "no component starts while another's room is still taken" {
	start "GraceTime=600
		$ALL_OWNED" --nodes 2 --conf "$NO_BACKFILL"
	first=$(occupy bob --exclusive)
	second=$(occupy bob --exclusive)
	claim_pair 'sleep infinity'
	wait_for_victims "$first" "$second"
	end_job "$first"
	holds_for 3 prints 0 count_started -u alice
	end_job "$second"
	wait_for prints 2 count_started -u alice
}

@test "a heterogeneous claimant that waits for its victims holds up no other claimant" {
	start "GraceTime=600
		$ALL_OWNED" --nodes 3 --conf "$NO_BACKFILL"
	wide=$(occupy bob -w 'n[1-2]' --exclusive)
	single=$(occupy bob --exclusive)
	claim_pair 'sleep infinity' --exclude=n3
	wait_for_victims "$wide"
	claimant=$(submit alice -A own --exclusive)
	wait_for_victims "$wide" "$single"
	end_job "$single"
	wait_for_start "$claimant"
}

@test "if Slurm refuses a later component, the earlier one waits again" {
	cluster_create --emulate --nodes 5 --coppice "ReclaimAfter=0
		$ALL_OWNED" --conf "$NO_BACKFILL
		SlurmctldParameters=max_powered_nodes=2"
	controller_start
	wait_for_state "$(submit bob --exclusive)" CONFIGURING
	submit alice -A own --exclusive : -A own --exclusive -N3
	wait_for_log 'so the components before it wait again'
	wait_for prints 2 count_jobs -u alice -t PENDING
	assert_equal "$(sinfo --noheader --states=ALLOCATED --format=%D)" 1
}

@test "a heterogeneous claimant that was taken back takes no more victims" {
	cluster_create --emulate --nodes 2 --coppice "ReclaimAfter=0 GraceTime=0
		RoundLimit=100% RoundInterval=1
		$ALL_OWNED" --conf "$(quick_requeue),bf_interval=3600
		SlurmctldParameters=max_powered_nodes=1"
	controller_start
	wait_for_state "$(submit bob -w n1 --exclusive --no-requeue)" CONFIGURING
	claimant=$(submit alice -A own --exclusive -w n1 : -A own --exclusive -w n2)
	wait_for_log 'so the components before it wait again'
	# A hold also clears the reason that Slurm gave, which bars a claim by itself.
	scontrol hold "$claimant+0" "$claimant+1"
	wait_for_state "$(submit bob -w n1 --exclusive --no-requeue)" CONFIGURING
	scontrol release "$claimant+0" "$claimant+1"
	holds_for 10 prints 1 count_victims
}

@test "nobody is preempted for whole nodes whose GPUs would pass Slurm's limit" {
	start "$ALL_OWNED" --nodes 2 --gpus 2 --accounting --conf '
		AccountingStorageTRES=gres/gpu
		AccountingStorageEnforce=associations,limits,qos'
	sacctmgr -i add account own,other
	sacctmgr -i add user bob account=other
	sacctmgr -i add user alice account=own GrpTRES=gres/gpu=3
	wait_for as_user alice sbatch --test-only --wrap true
	wait_for as_user bob sbatch --test-only --wrap true
	occupy bob -N2 --exclusive
	pair=$(claim_pair 'sleep infinity' --gpus=1)
	wide=$(submit alice -A own -N2 --exclusive --gpus=2)
	holds_for 6 prints 0 count_victims
	scancel "$pair" "$wide"
	wait_for_state "$(submit alice -A own --exclusive --gpus=1)" RUNNING
}
