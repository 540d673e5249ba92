#!/usr/bin/env bats
# Mode, a site's own preemption, a file that fails, and set-ups that cannot work.

load queues

RULES='QueueName=a Users=alice DefaultTime=00:05:00 Nodes=n1
QueueName=b Users=bob
Limit=Running User=* Max=jobs=1'

SITE_PREEMPTION='PreemptType=preempt/partition_prio
PartitionName=main Nodes=ALL Default=YES PriorityTier=1
PartitionName=high Nodes=ALL PriorityTier=2'

# stops_with TEXT OPTION...
stops_with() {
	local text=$1
	shift
	cluster_create "$@"
	run timeout 60 slurmctld -D
	assert_equal "$status" 1
	assert_contains "$output" "$text"
	rm -rf "$CLUSTER_DIR"
}

@test "with no coppice.conf, jobs run as on stock Slurm" {
	quick_cluster
	job=$(submit alice --array=1-16)
	wait_for prints 16 count_started
	assert_equal "$(job_field "${job}_1" Admin_Comment)" '(null)'
}

@test "Mode=Report changes no job's fate, and says what it would do" {
	quick_cluster --coppice "Mode=Report
$RULES"
	first=$(submit alice -N2)
	wait_to_start "$first"
	refute prints 5:00 job_field "$first" TimeLimit
	assert_equal "$(queue_of "$first")" a
	second=$(submit alice)
	wait_to_start "$second" "$(submit carol)"
	log_has 'would refuse a job of uid [0-9]+: no queue takes this job'
	wait_for_log "would hold JobId=$second: QueueUserLimit: user alice may run jobs=1"
}

@test "beside preempt/partition_prio limits hold, and the site still preempts" {
	cluster_start --nodes 2 --conf "$SITE_PREEMPTION" --coppice 'Mode=Limit
Limit=Running User=alice Max=jobs=1'
	submit bob --array=1-2 --exclusive
	wait_for prints 2 count_started
	array=$(submit alice -p high --array=1-2 --exclusive)
	wait_for_state "${array}_1" RUNNING
	wait_for_reason "${array}_2" 'QueueUserLimit*'
	assert_equal "$(count_started -u bob)" 1
}

@test "Mode=Report leaves preempt/partition_prio as it is" {
	cluster_start --nodes 2 --conf "$SITE_PREEMPTION" --coppice 'Mode=Report
QueueName=a Users=* DisablePreemption=YES
Limit=Running User=alice Max=jobs=0'
	wait_for_state "$(submit bob -N2 --exclusive)" RUNNING
	wait_for_state "$(submit alice -p high --exclusive)" RUNNING
}

@test "a file that fails leaves the last good policy in force, and says so" {
	quick_cluster --coppice 'Limit=Running User=* Max=jobs=1'
	wait_to_start "$(submit alice)"
	set_policy 'Limit=Running User=* Max=jobs=5
QueueName=a Capacty=50%
Mode=Sometimes'
	log_has 'coppice.conf:2: .*Capacty.*Capacity'
	log_has 'coppice.conf:3: '
	log_has 'the last good policy stays in force'
	wait_for_reason "$(submit alice)" '*may run jobs=1 (coppice.conf:1)'
	controller_restart KILL
	wait_for_reason "$(submit alice)" '*may run jobs=1 (coppice.conf:1)'
}

@test "a first file that fails on reconfigure leaves the controller running" {
	quick_cluster
	set_policy 'Nonsense'
	log_has 'stays in force, which is to have no queues'
	wait_to_start "$(submit alice)"
}

@test "a set-up that cannot keep the promises stops with the line to add" {
	stops_with 'slurm.conf: JobSubmitPlugins=coppice' --conf JobSubmitPlugins=
	stops_with 'slurm.conf: BurstBufferType=burst_buffer/coppice' \
		--conf BurstBufferType=
	stops_with 'slurm.conf: SelectType=select/cons_tres' \
		--conf SelectType=select/linear --conf SelectTypeParameters=
	stops_with 'slurm.conf: PreemptMode=REQUEUE' --conf PreemptMode=OFF
	stops_with 'slurm.conf: PluginDir=' \
		--conf "PluginDir=$SLURM_PREFIX/lib/slurm:$COPPICE_PREFIX/lib/slurm-coppice"
	stops_with 'no policy has loaded before' --coppice Nonsense
}
