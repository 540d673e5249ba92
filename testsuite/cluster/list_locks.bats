#!/usr/bin/env bats
# Slurm calls the plugins inside its walks of a job's lists, which lock them.

load queues

setup() {
	quick_cluster --nodes 2 --coppice 'QueueName=a Users=alice Capacity=50%
		QueueName=b Users=*
		Limit=Running User=* Max=cpu=6' --conf '
		PartitionName=p1 Nodes=n1 Default=YES
		PartitionName=p2 Nodes=ALL'
}

@test "--test-only answers for a job of several partitions" {
	for options in '' --array=1-3 -N2 '-n1 : -n1 -p p2,p1'; do
		# shellcheck disable=SC2086 # words
		run -0 as_user alice sbatch --test-only --wrap true -p p1,p2 $options
		assert_contains "$output" 'to start at'
	done
	run -0 as_user bob srun --test-only -p p2,p1 true
	assert_contains "$output" 'to start at'
	assert_equal "$(count_jobs)" 0
}

@test "a heterogeneous job can be updated, held, suspended and requeued" {
	job=$(as_user alice sbatch --parsable --output=/dev/null --hold \
		--wrap 'exec sleep infinity' -p p1 : -p p2)
	scontrol update "JobId=$job" TimeLimit=20 Comment=changed
	scontrol release "$job"
	wait_for prints 2 count_started
	scontrol update "JobId=$job" TimeLimit=10
	scontrol suspend "$job"
	scontrol resume "$job"
	wait_for prints 2 count_started
	scontrol requeue "$job"
	wait_for prints 2 count_jobs -t PENDING
	scontrol update "JobId=$job" TimeLimit=5
	assert_equal "$(squeue -ho %l | xargs)" '5:00 5:00'
}
