#!/usr/bin/env bats
# A job that lists several partitions has a queue in each.

load teams

CONDOMINIUM='QueueName=chem Accounts=chem Partitions=chem OwnNodes=n[1-2]
QueueName=others Users=* Capacity=100%
PoolName=all Partitions=chem,scavenger
Class=idle Partitions=scavenger'

start_condominium() {
	start "$CONDOMINIUM
${1:-}" --conf "$(quick_requeue)" \
		--conf 'PartitionName=chem Nodes=n[1-2] PriorityTier=10
PartitionName=scavenger Nodes=n[1-4] Default=YES'
}

both() {
	submit alice -A chem -p "${ORDER:-chem,scavenger}" --exclusive "$@"
}

@test "an owner's job on its nodes, and a scavenger elsewhere, in either order" {
	start_condominium
	for ORDER in chem,scavenger scavenger,chem; do
		array=$(both --array=1-4)
		wait_for_standing guaranteed "${array}_1" "${array}_2"
		wait_for_standing idle "${array}_3" "${array}_4"
		controller_restart
		assert_equal "$(word_of "${array}_2" queue)" chem
		assert_equal "$(word_of "${array}_3" queue)" others
		scancel "$array"
		wait_for prints 0 count_jobs -t RUNNING,COMPLETING
	done
}

@test "a scavenger that is preempted is an owner's job again" {
	start_condominium
	first=$(occupy alice -A chem -p chem -N2 --exclusive)
	job=$(both -N2)
	wait_for_standing idle "$job"
	scontrol create PartitionName=plain Nodes='n[3-4]'
	assert_served "$(submit bob -p plain -N2 --exclusive)" "$job"
	wait_for prints chem word_of "$job" queue
	controller_restart
	end_job "$first"
	wait_for_standing guaranteed "$job"
	assert_equal "$(job_nodes "$job")" 'n[1-2]'
}

@test "with no room anywhere, the job takes back its queue's nodes" {
	start_condominium
	guests=$(occupy bob --exclusive --array=1-4)
	job=$(both -N2)
	wait_for_standing guaranteed "$job"
	assert_equal "$(count_victims)" 2
	assert_equal "$(count_started --jobs="$guests")" 2
}

@test "each queue's Submitted limit counts the job, and one that is full refuses" {
	start_condominium 'Limit=Submitted Queue=others Max=jobs=1'
	both --hold
	refused_with 'Limit=Submitted allows queue others' submit bob
	refused_with 'Limit=Submitted allows queue others' both
	submit alice -A chem -p chem
}

@test "an update that adds a partition adds its queue" {
	start_condominium
	occupy bob -N2 --exclusive --nodelist='n[3-4]'
	job=$(submit alice -A chem --exclusive --hold)
	as_user alice scontrol update "JobId=$job" Partition=chem,scavenger
	wait_for prints chem word_of "$job" queue
	scontrol release "$job"
	wait_for_standing guaranteed "$job"
}

@test "a job that names its queue has no other" {
	start_condominium
	occupy alice -A chem -p chem -N2 --exclusive
	job=$(both --comment=queue=chem)
	assert_harmless "$job"
}

# salloc returns as the job starts, so the restart comes before the next tick.
@test "a job that has only just started keeps its queue through a restart" {
	start_condominium
	occupy alice -A chem -p chem -N2 --exclusive
	for restart in cluster_reconfigure controller_restart; do
		as_user alice salloc -A chem -p chem,scavenger --no-shell
		$restart
	done
	wait_for_standing idle 2 3
	assert_equal "$(word_of 2,3 queue | xargs)" 'others others'
}

@test "why names the job's queue in each partition" {
	start_condominium
	job=$(both --hold)
	run -0 coppice why "$job"
	assert_contains "$output" 'Partition:  chem, where'
	assert_contains "$output" 'Partition:  scavenger, in queue others, where'
	run -0 coppice why --json "$job"
	assert_equal "$(jq -c '[.jobs[0].partitions[].queue]' <<<"$output")" \
		'["chem","others"]'
}

@test "why names the rule that keeps a job out of its other queue" {
	start_condominium
	sed -i '/=others/s/$/ MaxTime=60/' "$CLUSTER_ETC/coppice.conf"
	cluster_reconfigure
	occupy alice -A chem -p chem -N2 --exclusive
	job=$(both --time=61)
	assert_contains "$(coppice why "$job" | tr -s ' \n' ' ')" \
		"node=1 Class: idle"
	assert_contains "$(coppice why --json "$job" |
		jq -r '.jobs[0].partitions[1].stopped_by.rule')" \
		"; the job's time limit is 01:01:00, and queue others has MaxTime="
	as_user alice scontrol update JobId="$job" TimeLimit=60
	wait_for_standing idle "$job"
}

@test "a job that is requeued and held has all its queues, and is not told to wait" {
	start_condominium
	occupy alice -A chem -p chem -N2 --exclusive
	job=$(both)
	wait_for_standing idle "$job"
	scontrol requeuehold "$job"
	wait_for prints chem word_of "$job" queue
	run -0 coppice why "$job"
	assert_contains "$output" 'in queue others'
	assert_contains "$output" "Slurm's reason has to clear"
}

@test "salloc starts in the owners' partition by its tier, or by its place in the list" {
	start_condominium
	as_user alice salloc -A chem -p scavenger,chem --no-shell
	scontrol update PartitionName=chem PriorityTier=1
	as_user alice salloc -A chem -p chem,scavenger --no-shell
	wait_for_standing guaranteed 1 2
	assert_equal "$(word_of 1,2 queue | xargs)" 'chem chem'
}

@test "jobs that start during a roll-back get the queue of their partition" {
	start_condominium
	array=$(both --array=1-4 --hold)
	cluster_set PreemptType= PreemptMode= BurstBufferType= JobSubmitPlugins=
	cluster_reconfigure
	scontrol release "$array"
	wait_for prints 4 count_started
	cluster_set PreemptType=preempt/coppice PreemptMode=REQUEUE \
		BurstBufferType=burst_buffer/coppice JobSubmitPlugins=coppice
	cluster_reconfigure
	wait_for_standing idle "${array}_3" "${array}_4"
	assert_equal "$(squeue -ho %P -j "${array}_2,${array}_3" | sort | xargs)" \
		'chem scavenger'
	assert_equal "$(word_of "${array}_2" queue)" chem
	assert_equal "$(word_of "${array}_3" queue)" others
	prints 'Moved 0 of 4 jobs.' coppice reroute
}
