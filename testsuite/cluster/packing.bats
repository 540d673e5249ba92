#!/usr/bin/env bats
# Jobs that take only some of a node's GPUs go where the fewest are free.

load helpers

readonly POLICY='QueueName=all Users=*'
readonly AT_ONCE=SchedulerParameters=batch_sched_delay=0,sched_interval=1

# start OPTION...: eight nodes of 8 GPUs, unless changed.
start() {
	cluster_start --emulate --nodes 8 --cpus 16 --gpus 8 --conf "$AT_ONCE" "$@"
}

# gets NODES SBATCH-OPTION...: the job starts there, and stays. Sets job.
gets() {
	local expected=$1
	shift
	job=$(submit "${who:-alice}" "$@") &&
		wait_for_state "$job" CONFIGURING &&
		assert_equal "$*: $(job_nodes "$job")" "$*: $expected"
}

# would_get NODES SBATCH-OPTION...: the same, but the room is free afterwards.
would_get() {
	gets "$@" && end_job "$job"
}

# leave NODE:GPUS...: fills each node until it has so many GPUs free.
leave() {
	local each
	for each; do
		gets "${each%:*}" -w "${each%:*}" --gres=gpu:$((8 - ${each#*:}))
	done
}

# Where there are two leaves, n1 to n4 are one of them.
packs_each_kind_of_request() {
	leave n2:5 n4:3 n6:2 n7:1 n8:2
	would_get n7 --gres=gpu:1
	would_get n6 --gres=gpu:2
	would_get n4 --gpus=3
	would_get n2 --gpus=4
	would_get n4 --gpus-per-node=3
	would_get n2 -n2 --gpus-per-task=2
	would_get n4 --gres=gpu:3 --cpus-per-gpu=2 --mem-per-gpu=10
	would_get n2 --gres=gpu:4 --gres-flags=enforce-binding
	would_get n2 --gres=gpu:4 --licenses=tool
	would_get 'n[6,8]' -N2 --gres=gpu:2
	would_get 'n[2,4]' -N2 --gpus-per-node=3
	would_get 'n[6,8]' -N2 --gpus=4
	would_get 'n[6-8]' -N3 -n3 --gpus-per-task=1
	would_get n4 --gres=gpu:2 --exclude='n[6,8]'
	gets n7 -w n7 -c15
	would_get n6 --gres=gpu:1
}

@test "with the queues and no topology" {
	start --plugins queues --coppice "$POLICY" --conf Licenses=tool
	packs_each_kind_of_request
}

@test "with the queues and topology/tree" {
	start --plugins queues --tree 2 --coppice "$POLICY" --conf Licenses=tool
	packs_each_kind_of_request
}

@test "with the queues and topology/coppice" {
	start --tree 2 --coppice "$POLICY" --conf Licenses=tool
	packs_each_kind_of_request
}

@test "with topology/coppice alone" {
	start --plugins topology --tree 2 --conf Licenses=tool
	packs_each_kind_of_request
}

@test "with topology/coppice and no topology.conf" {
	start --plugins topology --conf Licenses=tool
	packs_each_kind_of_request
}

@test "with topology/coppice and no planner" {
	start --plugins topology --tree 2 --conf Licenses=tool \
		--conf TopologyParam=NoCoppicePlanner
	packs_each_kind_of_request
}

@test "among so many nodes that the planner chooses" {
	start --nodes 64 --tree 16 --coppice "$POLICY" --conf Licenses=tool
	packs_each_kind_of_request
}

@test "with no policy, or under Mode=Report, Slurm chooses" {
	local nodes stock=
	for options in '--plugins none' '--plugins queues' \
		'--plugins queues --coppice Mode=Report'; do
		# shellcheck disable=SC2086 # several words
		start $options
		leave n7:1
		gets n2 -w n2 -c8
		job=$(submit alice --gres=gpu:1)
		wait_for_state "$job" CONFIGURING
		nodes=$(job_nodes "$job")
		assert_equal "$nodes" "${stock:=$nodes}"
		refute test "$nodes" = n7
	done
}

@test "weights, the common switch and the number of leaves come first" {
	for plugins in queues all; do
		start --plugins $plugins --tree 2x2 --coppice "$POLICY" --conf '
			NodeName=n[1-15] CPUs=16 RealMemory=4000 Gres=gpu:8 Weight=1
			NodeName=n16 CPUs=16 RealMemory=4000 Gres=gpu:8 Weight=2' --nodes 16
		leave n16:1 n1:2 n5:2 n9:6 n10:6 n11:6 n13:6 n14:6
		would_get n1 --gres=gpu:1
		would_get 'n[13-14]' -N2 --gres=gpu:1
		would_get 'n[9-11,13-14]' -N5 --gres=gpu:1
	done
}

@test "a job that names a type counts the free GPUs of all types" {
	for plugins in queues all; do
		start --plugins $plugins --tree 2 --gpus a100:4,t4:4 --coppice "$POLICY"
		gets n3 -w n3 --gres=gpu:a100:3
		gets n6 -w n6 --gres=gpu:t4:4
		would_get n6 --gres=gpu:a100:1
		would_get n6 --gpus=a100:4
		would_get n3 --gpus-per-node=t4:2
	done
}

@test "a partition that asks for the least loaded node gets that" {
	start --plugins queues --coppice "$POLICY" \
		--conf 'PartitionName=main Nodes=ALL Default=YES LLN=YES'
	leave n1:1
	would_get n2 --gres=gpu:1
}

@test "the tasks of an array fill one node after another" {
	start --plugins queues --coppice "$POLICY"
	leave n5:4
	submit alice --array=1-12 --gres=gpu:1
	wait_for prints 13 count_jobs -t CONFIGURING
	assert_equal "$(squeue -h -o %N | sort -u | xargs)" 'n1 n5'
}

@test "backfill packs the jobs that it starts, also after a restart" {
	for plugins in queues all; do
		cluster_start --plugins $plugins --gpus 4 --tree 2 --coppice "$POLICY" \
			--conf "$AT_ONCE,bf_interval=1"
		wait_for_state "$(submit bob -w n2 --gres=gpu:1 -t 60)" RUNNING
		wait_for_state "$(submit bob -w n4 --gres=gpu:2 -t 60)" RUNNING
		controller_restart
		wait_for_reason "$(submit alice -N4 --exclusive -t 60)" Resources
		job=$(submit alice --gres=gpu:2 -t 5)
		wait_for_state "$job" RUNNING
		assert_equal "$(job_nodes "$job")" n4
		assert_contains "$(scontrol show job "$job")" Scheduler=Backfill
	done
}

@test "srun and a heterogeneous job are packed on real nodes" {
	cluster_start --plugins queues --nodes 4 --gpus 4 --coppice "$POLICY" \
		--conf "$AT_ONCE,bf_interval=1"
	wait_for_state "$(submit bob -w n3 --gres=gpu:3)" RUNNING
	wait_for_state "$(submit bob -w n4 --gres=gpu:2)" RUNNING
	assert_equal "$(as_user alice srun --gpus=1 printenv SLURMD_NODENAME)" n3
	wait_for prints 2 count_jobs
	job=$(submit alice --gres=gpu:2 : --gres=gpu:1)
	wait_for prints 4 count_jobs -t RUNNING
	assert_equal "$(squeue -h -u alice -S i -o %N | xargs)" 'n4 n3'
}

@test "among equally full nodes, jobs go beside those of their own standing" {
	for options in '--plugins queues' '--plugins queues --tree 2' '--tree 2' \
		'--tree 8 --nodes 32'; do
		# shellcheck disable=SC2086 # several words
		start $options --coppice '
			QueueName=owner Users=alice Capacity=gres/gpu=32
			QueueName=guest Users=bob Capacity=0%'
		who=bob leave n1:4 n3:4
		leave n2:4
		would_get n2 --gres=gpu:1
		who=bob would_get n3 --gres=gpu:1 --exclude=n1
		who=bob leave n7:3
		would_get n7 --gres=gpu:1
	done
}
