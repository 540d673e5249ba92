#!/usr/bin/env bats
# The planner in front of cons_tres: what it answers, what it leaves, and that it
# follows the cluster. planner_diff.bats has the random jobs.

load helpers
load planner

# start_of SBATCH-OPTION...: when and where Slurm expects the job to start.
start_of() {
	sbatch --test-only "$@" --wrap true 2>&1 |
		sed -nE 's/.* to start at ([^ ]*) .* on nodes ([^ ]*) .*/\1 \2/p'
}

# run_on NODE MINUTES [SBATCH-OPTION...]: prints the id of a job that has started.
run_on() {
	local job
	job=$(submit alice --nodelist="$1" --time="$2" "${@:3}") &&
		wait_for_state "$job" RUNNING && echo "$job"
}

# Stock 24.11 takes running jobs away in batches, and so plans for the second end here.
start_with_two_close_ends() {
	cluster_start --nodes 2 --tree 1 "$@"
	first=$(run_on n1 60 --exclusive)
	second=$(run_on n2 60 --exclusive)
	scontrol update "JobId=$second" \
		"EndTime=$(date -d "$(job_field "$first" EndTime) 10 seconds" +%FT%T)"
}

is_planned_after() {
	prints "$(job_field "$2" EndTime)" job_field "$1" StartTime
}

@test "with topology/coppice alone, backfill plans a job for the very end that frees its room" {
	start_with_two_close_ends --plugins topology \
		--conf SchedulerParameters=bf_interval=1
	job=$(submit bob --time=10)
	wait_for is_planned_after "$job" "$first"
	assert_equal "$(job_field "$job" SchedNodes)" n1
}

@test "NoCoppicePlanner leaves all plans to cons_tres" {
	start_with_two_close_ends --coppice 'QueueName=all Users=*' \
		--conf TopologyParam=NoCoppicePlanner
	start=$(start_of)
	slurm_since 25.05 || assert_contains "$start" "$(job_field "$second" EndTime)"
	[ -n "$start" ]
	assert_equal "$(planner_count answers)" 0
}

@test "a plan follows new time limits, and a restart" {
	cluster_start --nodes 2 --tree 1 --plugins topology \
		--conf SchedulerParameters=bf_interval=1
	first=$(run_on n1 60 --exclusive)
	second=$(run_on n2 90 --exclusive)
	job=$(submit bob --time=10)
	wait_for is_planned_after "$job" "$first"
	scontrol update "JobId=$first" TimeLimit=120
	wait_for is_planned_after "$job" "$second"
	controller_restart
	scontrol update "JobId=$first" TimeLimit=30
	wait_for is_planned_after "$job" "$first"
}

@test "ordinary jobs are planned without cons_tres, and others are counted" {
	cluster_start --emulate --nodes 16 --cpus 16 --gpus a100:4 --tree 2 \
		--features fast --coppice 'QueueName=all Users=*' --conf '
		TopologyParam=CheckCoppicePlanner
		Licenses=solver:1
		PartitionName=main Nodes=ALL Default=YES
		PartitionName=gpu Nodes=ALL DefCpuPerGPU=4 DefMemPerGPU=500
		PartitionName=whole Nodes=ALL OverSubscribe=EXCLUSIVE'
	wait_for_state "$(submit alice -N16 --exclusive --time=60)" CONFIGURING
	while read -r -a options; do
		echo "${options[*]}"
		before=$(planner_count 'answers.*planned')
		[ -n "$(start_of "${options[@]}")" ]
		(($(planner_count 'answers.*planned') > before))
	done <<-END
		-n1
		-N1 -c2
		-n40 -c2 --mem-per-cpu=100
		-N2-4 --ntasks-per-node=4 --mem=0
		-N2 --exclusive -C fast -w n3,n9 -x n4
		-N2 -p whole
		--gres=gpu:2 -c8 --mem=1000
		-N2 --gpus-per-node=a100:4 --ntasks-per-node=4 -c4
		--gpus=12 --cpus-per-gpu=2 --mem-per-gpu=500
		-n8 --gpus-per-task=1
		-p gpu --gpus=6
		-p gpu -n4 --gpus-per-task=1
	END
	assert_equal "$(planner_count fallbacks)" 0
	while read -r reason option; do
		before=$(planner_count "fallbacks.*$reason")
		[ -n "$(start_of -N2 --gpus-per-node=1 "$option")" ]
		(($(planner_count "fallbacks.*$reason") > before))
	done <<-END
		layout --ntasks-per-socket=1
		layout --mincpus=6
		gres --gres-flags=enforce-binding
		network --contiguous
		licenses --licenses=solver
	END
	assert_equal "$(planner_count differences)" 0
}

@test "GPUs for each task on single threads are left to cons_tres" {
	cluster_start --emulate --tree 1 --coppice 'QueueName=all Users=*' --conf '
		NodeName=n[1-2] Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 RealMemory=12000 Gres=gpu:4
		TopologyParam=CheckCoppicePlanner'
	wait_for_state "$(submit alice -N2 --exclusive --time=60)" CONFIGURING
	start_of -n8 --ntasks-per-node=4 --gpus-per-task=1 --cpus-per-gpu=3 \
		--mem-per-gpu=2500 --hint=nomultithread
	(($(planner_count 'fallbacks.*gres') > 0))
	assert_equal "$(planner_count 'fallbacks.*overruled')" 0
}

@test "a whole node for fewer tasks with GPUs than --ntasks-per-node is found" {
	cluster_start --emulate --nodes 3 --gpus 4 --tree 1 \
		--coppice 'QueueName=all Users=*' --conf TopologyParam=CheckCoppicePlanner
	wait_for_state "$(submit alice -N3 --exclusive --time=60)" CONFIGURING
	for size in '-n3' '-N2 -n4' '-N2-3 -n4' '-N3 -n5'; do
		# shellcheck disable=SC2086 # one or two options
		start=$(start_of $size --ntasks-per-node=4 --gpus-per-task=1 --exclusive)
		slurm_since 25.05 || [ -n "$start" ]
	done
	assert_equal "$(planner_count differences)" 0
}

@test "suspended, resumed and shrunk jobs leave the room that cons_tres sees" {
	cluster_start --nodes 3 --gpus 1 --tree 1 --coppice 'QueueName=all Users=*' \
		--conf 'TopologyParam=CheckCoppicePlanner
		SchedulerParameters=bf_interval=1'
	sleeper=$(run_on n1 60 -c2 --gpus=1)
	wide=$(run_on 'n[2-3]' 90 -N2 --exclusive)
	scontrol suspend "$sleeper"
	gpu=$(submit bob --gpus=1 --time=10 --nodelist=n1)
	wait_for is_planned_after "$gpu" "$sleeper"
	over=$(run_on n1 5 -c2)
	scontrol resume "$sleeper"
	run_on n1 5 -c1
	end_job "$over"
	scontrol update "JobId=$wide" NodeList=n2
	run_on n3 5 --exclusive
	assert_equal "$(planner_count differences)" 0
}

@test "a node that is given more GRES takes the job that was waiting for it" {
	cluster_start --nodes 1 --tree 1 --plugins topology \
		--conf 'NodeName=n1 CPUs=4 RealMemory=4000 Gres=nic:1'
	run_on n1 60 --gres=nic:1
	job=$(submit bob --gres=nic:1)
	wait_for_reason "$job" Resources
	scontrol update NodeName=n1 Gres=nic:2
	submit bob
	wait_for_state "$job" RUNNING
}

@test "a job starts on more nodes than it has tasks, where cons_tres lets it" {
	! slurm_since 26.05 || skip "is about Slurm before 26.05"
	cluster_start --emulate --nodes 4 --gpus 4 --tree 1 --plugins topology \
		--conf 'PartitionName=main Nodes=ALL Default=YES
		PartitionName=whole Nodes=ALL OverSubscribe=EXCLUSIVE'
	[ -n "$(start_of -n1 --gpus=6 --partition=whole)" ]
	wait_for_state "$(submit alice -n1 --gpus=6 -m plane=1)" CONFIGURING
}

# assert_planned_after JOB NODE: a job of one CPU must wait for JOB's end there.
assert_planned_after() {
	assert_equal "$(start_of --nodelist="$2")" "$(job_field "$1" EndTime) $2"
	assert_equal "$(planner_count 'fallbacks.*(overruled|nodes)')" 0
	wait_for is_planned_after "$(submit bob --time=10 --nodelist="$2")" "$1"
	assert_equal "$(planner_count differences)" 0
}

@test "a job holds the cores of a node on which it has no task" {
	! slurm_since 25.11 || skip "is about Slurm before 25.11"
	cluster_start --emulate --nodes 3 --gpus 2 --tree 1 \
		--coppice 'QueueName=all Users=*' --conf '
		TopologyParam=CheckCoppicePlanner
		SchedulerParameters=bf_interval=1'
	wide=$(submit alice -n2 --gpus=6 -m block:block --time=60)
	wait_for_state "$wide" CONFIGURING
	assert_planned_after "$wide" n3
}

@test "a job of an exclusive partition waits even for a job with no task on the node" {
	! slurm_since 26.05 || skip "is about Slurm before 26.05"
	cluster_start --emulate --nodes 2 --gpus 2 --tree 1 \
		--coppice 'QueueName=all Users=*' --conf '
		TopologyParam=CheckCoppicePlanner
		SchedulerParameters=bf_interval=1
		PartitionName=main Nodes=ALL Default=YES
		PartitionName=whole Nodes=ALL OverSubscribe=EXCLUSIVE'
	wide=$(submit alice -n1 --gpus=4 -m block:block --time=60)
	wait_for_state "$wide" CONFIGURING
	job=$(submit bob --time=10 --nodelist=n2 --partition=whole)
	wait_for is_planned_after "$job" "$wide"
	assert_equal "$(planner_count differences)" 0
}

@test "a job with --core-spec holds the cores that it spares" {
	cluster_start --emulate --nodes 1 --tree 1 \
		--coppice 'QueueName=all Users=*' --conf '
		AllowSpecResourcesUsage=YES
		TopologyParam=CheckCoppicePlanner
		SchedulerParameters=bf_interval=1'
	whole=$(submit alice --core-spec=2 --time=60)
	wait_for_state "$whole" CONFIGURING
	assert_planned_after "$whole" n1
}

@test "under bf_busy_nodes, a plan leaves the idle node free" {
	cluster_start --nodes 3 --tree 1 --plugins topology \
		--conf SchedulerParameters=bf_interval=1,bf_busy_nodes
	run_on 'n[2-3]' 60 -N2 --exclusive
	job=$(submit bob -N2 --time=10)
	wait_for prints 'n[2-3]' job_field "$job" SchedNodes
}

# selections_for_a_start POLICY: the selections in the pass that starts one job.
selections_for_a_start() {
	local job
	cluster_start --emulate --nodes 8 --tree 2 --coppice "$1" --conf '
		SchedulerParameters=defer,bf_interval=-1,sched_interval=1
		SlurmctldDebug=verbose
		DebugFlags=SelectType' >&2
	job=$(submit alice -N2)
	wait_for_state "$job" CONFIGURING
	grep -c "JobId=$job node_mode:.*Run_Now" "$CLUSTER_LOG"
}

@test "OwnNodes costs the jobs of other queues no trial selection" {
	for keys in '' DisablePreemption=YES; do
		assert_equal "$(selections_for_a_start "
			QueueName=owner Users=bob OwnNodes=n[1-2]
			QueueName=other Users=* Capacity=100% $keys")" 1
	done
}
