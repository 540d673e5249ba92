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
