#!/usr/bin/env bats
# A site of owners and scavengers goes from stock Slurm to Coppice and back.

load rollout

SITE_PREEMPTION=(PreemptType=preempt/partition_prio 'PreemptMode=SUSPEND,GANG')
PARTITIONS='PartitionName=chem Nodes=n1 PriorityTier=10 PreemptMode=OFF AllowAccounts=chem
PartitionName=bio Nodes=n2 PriorityTier=10 PreemptMode=OFF AllowAccounts=bio
PartitionName=scavenger Nodes=ALL Default=YES'

# write_script NAME OPTION...: a user's script, which nobody edits afterwards
write_script() {
	{
		echo '#!/bin/sh'
		printf '#SBATCH %s\n' --output=/dev/null -c4 --mem=100 --time=60 "${@:2}"
		echo 'exec sleep infinity'
	} >"$CLUSTER_SCRATCH/$1"
}

# run_script USER NAME
run_script() {
	as_user "$1" sbatch --parsable "$CLUSTER_SCRATCH/$2"
}

# Scavengers fill both nodes, and a third one waits.
start_site() {
	quick_cluster --plugins none --nodes 2 --accounting \
		--conf "$(printf '%s\n' "${SITE_PREEMPTION[@]}")" \
		--conf AccountingStorageEnforce=associations,qos
	sacctmgr -i add qos long
	sacctmgr -i add account chem,bio,guests
	sacctmgr -i add user alice Account=chem QOS=normal,long
	sacctmgr -i add user carol Account=guests
	restart_with "$PARTITIONS"
	cp "$SLURM_CONF" "$BATS_TEST_TMPDIR/stock.conf"

	write_script owner '-p chem,scavenger' --qos=long
	write_script guest '-p scavenger'
	guests=("$(run_script carol guest)" "$(run_script carol guest)")
	wait_to_start "${guests[@]}"
	wait_for prints 2 pgrep --count --uid carol --exact sleep
	waiting=$(run_script carol guest)
	victim=$(squeue --noheader --nodelist=n1 --format=%i)
}

owner_arrives() {
	owner=$(run_script alice owner)
	wait_to_start "$owner"
	assert_equal "$(job_field "$owner" Partition) $(job_nodes "$owner")" 'chem n1'
	wait_for_state "$victim" SUSPENDED
}

owner_leaves() {
	state_is "$victim" SUSPENDED
	end_job "$owner"
	wait_to_start "$victim"
	state_is "$waiting" PENDING
}

# has_run_for SECONDS JOB, as slurmdbd has it
has_run_for() {
	(($(sacct -XnP -j "$2" -o ElapsedRaw) >= $1))
}

import_and_replay() {
	coppice import slurm >"$CLUSTER_ETC/coppice.conf"
	grep '^QueueName=chem .*OwnPartition=chem' "$CLUSTER_ETC/coppice.conf"
	sed s/^Mode=Report/Mode=Reclaim/ "$CLUSTER_ETC/coppice.conf" \
		>"$BATS_TEST_TMPDIR/final.conf"
	run -0 coppice replay -f "$BATS_TEST_TMPDIR/final.conf"
	echo "$output"
	grep -E '^For own nodes +0 +[12]$' <<<"$output"
	grep -E '^Share of CPU work lost +0% +0%$' <<<"$output"
}

# The manual's step for a job that gang scheduling has left suspended.
resume_by_hand() {
	end_job "$owner"
	assert_contains "$(coppice check 2>&1)" \
		"run: scontrol resume $victim && scontrol reconfigure"
	scontrol resume "$victim"
	cluster_reconfigure
	wait_to_start "$victim"
}

@test "running, waiting and suspended jobs come through every step, with the same scripts" {
	start_site
	owner_arrives
	holds_for 2 state_is "$victim" SUSPENDED
	owner_leaves
	# In a replay the victim must outlast the first owner's arrival.
	wait_for has_run_for 10 "$victim"
	owner_arrives

	import_and_replay
	load_plugins
	for mode in Report Limit Reclaim; do
		set_mode "$mode"
		owner_leaves
		owner_arrives
	done

	switch_over
	resume_by_hand
	owner_arrives
	log_has "coppice: suspending JobId=$victim .* for JobId=$owner"
	owner_leaves
	owner_arrives

	restart_with "${SITE_PREEMPTION[@]}"
	holds_for 4 state_is "$victim" SUSPENDED
	owner_leaves
	cp "$BATS_TEST_TMPDIR/stock.conf" "$SLURM_CONF"
	restart_with
	refute grep /slurm-coppice/ "/proc/$(controller_pid)/maps"
	owner_arrives
	owner_leaves

	for guest in "${guests[@]}"; do
		assert_equal "$(job_field "$guest" RestartCnt)" 0
	done
	end_job "$victim"
	wait_to_start "$waiting"
}
