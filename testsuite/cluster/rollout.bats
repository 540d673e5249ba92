#!/usr/bin/env bats
# The steps of doc/rolling-out.md, forth and back, on a cluster that has jobs.

load rollout
load manual

SITE_PREEMPTION=(PreemptType=preempt/partition_prio PreemptMode=REQUEUE)

start_stock_cluster() {
	cluster_start --plugins none --nodes 6 \
		--conf "$(printf '%s\n' "${SITE_PREEMPTION[@]}")"
	cp "$SLURM_CONF" "$BATS_TEST_TMPDIR/stock.conf"
}

turn_on_reports() {
	{
		echo 'ReclaimAfter=0 GraceTime=0'
		example rolling-out.md '1\. Report'
	} >"$CLUSTER_ETC/coppice.conf"
	coppice check
	load_plugins
}

@test "from stock Slurm to Mode=Reclaim and back, no job is lost" {
	start_stock_cluster
	early=$(submit bob --exclusive --array=1-5)
	wait_for prints 5 count_jobs -t RUNNING

	turn_on_reports
	assert_contains "$(job_field "${early}_1" Admin_Comment)" \
		"coppice:queue=others coppice:standing="
	wait_for_state "$(submit bob --exclusive)" RUNNING
	held=$(submit bob)
	wait_for_log "would hold JobId=$held: QueueUserLimit"

	set_mode Limit
	wait_for_reason "$held" 'QueueUserLimit*'

	set_mode Reclaim
	: >"$CLUSTER_LOG"
	owner=$(submit alice -A physics --exclusive)
	wait_for_log "would preempt .* for JobId=$owner"
	assert_equal "$(count_jobs -u bob -t RUNNING)" 6

	switch_over
	wait_for_state "$owner" RUNNING
	assert_equal "$(count_jobs -u bob -t RUNNING)" 5
	end_job "$owner"
	wait_for_reason "$held" 'QueueUserLimit*'

	cp "$BATS_TEST_TMPDIR/stock.conf" "$SLURM_CONF"
	restart_with
	refute grep /slurm-coppice/ "/proc/$(controller_pid)/maps"
	wait_for_state "$held" RUNNING 70
	assert_equal "$(count_jobs -u bob)" 7
}

# An owner's job takes the nodes of a scavenger that has just started there.
owner_preempts() {
	local guest owner
	guest=$(submit bob -p scavenger -N6 --exclusive --no-requeue)
	wait_for_state "$guest" RUNNING
	owner=$(submit alice -A chem -p chem,scavenger -N2 --exclusive)
	wait_for_state "$owner" RUNNING 70
	state_is "$guest" PREEMPTED
	end_job "$owner"
}

@test "owners have their preemption at every step, forth and back" {
	start_stock_cluster
	cluster_set 'PartitionName=scavenger Nodes=ALL Default=YES' \
		'PartitionName=chem Nodes=n[1-2] PriorityTier=9'
	turn_on_reports
	printf '%s\n' 'Mode=Report' 'ReclaimAfter=0 GraceTime=0' \
		'PoolName=all Partitions=chem,scavenger' \
		"$(example queues.md 'Choosing the queue')" >"$CLUSTER_ETC/coppice.conf"
	for mode in Report Limit Reclaim; do
		set_mode "$mode"
		owner_preempts
	done
	switch_over
	owner_preempts
	log_has 'coppice: preempting'
	restart_with "${SITE_PREEMPTION[@]}"
	owner_preempts
}

@test "check and the log warn where nobody would preempt" {
	cluster_start --coppice 'Mode=Limit'
	log_has 'coppice: nobody is preempted'
	run -0 coppice check
	assert_contains "$output" 'nobody is preempted'
}

@test "going back to Mode=Report lets a held job start" {
	start_stock_cluster
	turn_on_reports
	set_mode Limit
	submit bob --array=1-4
	held=$(submit bob)
	wait_for_reason "$held" 'QueueUserLimit*'
	set_mode Report
	wait_for_state "$held" RUNNING 70
}

@test "PriorityTier preempts beside the site's plugin, but not under ours" {
	start_stock_cluster
	cluster_set 'PartitionName=main Nodes=ALL Default=YES' \
		'PartitionName=urgent Nodes=ALL PriorityTier=9'
	turn_on_reports
	set_mode Limit
	submit bob -N3 --exclusive --array=1-2
	wait_for prints 2 count_jobs -t RUNNING
	wait_for_state "$(submit carol -p urgent -N3 --exclusive)" RUNNING
	assert_equal "$(count_jobs -u bob -t RUNNING)" 1

	switch_over
	set_mode Reclaim
	second=$(submit carol -p urgent -N3 --exclusive)
	wait_for_reason "$second" Resources
	holds_for 3 prints 1 count_jobs -u bob -t RUNNING
}

@test "a partition's PreemptMode=OFF exempts its jobs; CANCEL is ignored" {
	cluster_start --nodes 2 --coppice 'ReclaimAfter=0 GraceTime=0
		PoolName=all Partitions=safe,harsh
		QueueName=owner Accounts=own Capacity=100%
		QueueName=guest Users=*' \
		--conf 'PartitionName=safe Nodes=ALL PreemptMode=OFF
		PartitionName=harsh Nodes=ALL PreemptMode=CANCEL Default=YES'
	exempt=$(submit bob -p safe --exclusive)
	victim=$(submit bob --exclusive)
	wait_for prints 2 count_jobs -t RUNNING
	wait_for_state "$(submit alice -A own --exclusive)" RUNNING
	state_is "$victim" PENDING
	wait_for_reason "$(submit alice -A own --exclusive)" '*: blocked by *'
	state_is "$exempt" RUNNING
}
