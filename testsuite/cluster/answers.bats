#!/usr/bin/env bats
# What a submitter is told: error codes, --test-only and --immediate.

load queues

# start_of USER [SBATCH-OPTION...]: when --test-only says, in seconds since 1970
start_of() {
	date +%s -d "$(submit "$@" --test-only 2>&1 | grep -oP 'to start at \K\S+')"
}

@test "only a refusal that may pass later has the code of a submit limit" {
	quick_cluster --coppice 'QueueName=a Users=alice MaxTime=10 MaxPerJob=cpu=2
QueueName=shut Users=bob State=DRAIN
QueueName=closed Users=dave DenyGroups=students
Limit=Submitted User=* Max=jobs=2'
	refused 'Access/permission denied' carol
	refused 'Access/permission denied' dave
	refused 'Access/permission denied' alice --comment=queue=none
	refused 'Required partition not available' bob
	refused 'Requested time limit is invalid' alice -t 20
	refused '(TRES) specification' alice -n3
	refused '(TRES) specification' alice --array=1-3
	job=$(submit alice --hold)
	refused 'job submit limit' alice --array=1-2
	update_refused 'Requested time limit is invalid' alice "$job" TimeLimit=20
}

@test "--test-only gives the time when a window opens, and the rule" {
	opens=$(date -d '+5 hours' +%FT%T)
	quick_cluster --coppice "WindowName=later Start=$opens End=$(date -d '+7 hours' +%FT%T) Spill=0
QueueName=night Users=alice When=later
QueueName=down Users=bob State=DOWN
QueueName=rest Users=*"
	assert_equal "$(start_of alice -t 60)" "$(date -d "$opens" +%s)"
	(($(start_of alice -t 180) > $(date -d '+300 days' +%s)))
	(($(start_of bob) > $(date -d '+300 days' +%s)))
	(($(start_of carol) <= $(date +%s)))
	run submit alice -t 60 --test-only
	assert_contains "$output" 'would wait: QueueWindow: night starts jobs only in later (coppice.conf:1)'
	run as_user bob srun --test-only true
	assert_contains "$output" 'would wait: QueueDown'
	run submit carol --test-only
	[[ $output != *coppice* ]]
}

@test "--test-only at a limit or a ceiling gives the time when there is room" {
	quick_cluster --conf 'PartitionName=main Nodes=n[1-2] Default=YES
PartitionName=other Nodes=n[3-4]' --coppice 'QueueName=a Users=alice
QueueName=b Users=bob MaxCapacity=cpu=1
Limit=Running User=alice Partition=main Max=cpu=2'
	short=$(submit alice -t 60)
	long=$(submit alice -t 120)
	capped=$(submit bob -t 30)
	wait_to_start "$short" "$long" "$capped"
	end_of() { date +%s -d "$(job_field "$1" EndTime)"; }
	assert_equal "$(start_of alice)" "$(end_of "$short")"
	assert_equal "$(start_of alice -n2)" "$(end_of "$long")"
	assert_equal "$(start_of bob)" "$(end_of "$capped")"
	(($(start_of alice -p main,other) <= $(date +%s)))
	run submit alice --test-only
	assert_contains "$output" 'would wait: QueueUserLimit: user alice may run cpu=2'
}

@test "a job that will not wait is told the rule that stops it" {
	quick_cluster --coppice 'QueueName=down Users=bob State=DOWN
QueueName=rest Users=*
Limit=Running User=* Max=jobs=1'
	job=$(submit alice)
	wait_to_start "$job"
	for command in salloc srun; do
		run as_user alice "$command" -I true
		assert_equal "$status" 1
		assert_contains "$output" 'QueueUserLimit: user alice may run jobs=1 (coppice.conf:3)'
		[[ $output != *'urst buffer'* ]]
	done
	run as_user bob salloc -I true
	assert_contains "$output" 'QueueDown'
	assert_equal "$(count_jobs)" 1
	end_job "$job"
	as_user alice srun -I true
}
