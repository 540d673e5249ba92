#!/usr/bin/env bats
# Victims are chosen for what the claimant really asks.

load reclaim

@test "GPUs and CPUs are freed on one node" {
	start "$ALL_OWNED" --nodes 2 --gpus 2
	gpus=$(submit bob -w n1 --gpus=2)
	cpus=$(submit bob -w n1 -c3)
	other=$(submit bob -w n2 --gpus=2 -c4 --no-requeue)
	wait_for_start "$gpus" "$cpus" "$other"
	assert_served "$(submit alice -A own --gpus=1 -c2)" "$gpus" "$cpus"
}

@test "a GPU guarantee takes only the job that has the type" {
	start 'QueueName=owner Accounts=own Capacity=gres/gpu:a100=1
		QueueName=guest Users=*' --nodes 1 --gpus a100:1,t4:1
	a100=$(occupy bob --gpus=a100:1 --no-requeue)
	occupy bob --gpus=t4:1
	occupy bob
	assert_served "$(submit alice -A own --gpus=a100:1)" "$a100"
}

@test "a feature, and a count of features, decide where room is made" {
	start "$ALL_OWNED" --conf '
		NodeName=n[1-2] CPUs=4 RealMemory=100 Features=fat
		NodeName=n[3-5] CPUs=4 RealMemory=100 Features=thin'
	dear=$(submit bob -w n1 --exclusive --no-requeue)
	fat=$(submit bob -w n2 --exclusive)
	thin=$(submit bob -w n3 --exclusive)
	pair=$(submit bob -w 'n[4-5]' --exclusive --no-requeue)
	wait_for_start "$dear" "$fat" "$thin" "$pair"
	assert_served "$(submit alice -A own -C fat --exclusive)" "$fat"
	assert_served "$(submit alice -A own -N2 -C '[fat*1&thin*1]' \
		--exclusive)" "$fat" "$dear" "$thin"
}

@test "memory is freed where CPUs are idle" {
	start "$ALL_OWNED" --nodes 1
	small=$(submit bob --mem=500)
	large=$(submit bob --mem=3000)
	wait_for_start "$small" "$large"
	assert_served "$(submit alice -A own --mem=2000)" "$large"
}

@test "a licence is freed where nodes are idle, and is held" {
	start 'GraceTime=600
		QueueName=owner Accounts=own Capacity=license/sim=2
		QueueName=guest Users=*' --conf Licenses=sim:2
	occupy bob
	holder=$(occupy bob -L sim:1)
	owner=$(submit alice -A own -L sim:2)
	wait_for_victims "$holder"
	refute grab salloc --no-shell -L sim:1
	scancel "$holder"
	assert_served "$owner" "$holder"
}

@test "--switches puts the victims under one switch" {
	start "$ALL_OWNED" --nodes 4 --tree 2
	one=$(submit bob -w n1 --exclusive)
	two=$(submit bob -w n2 --exclusive)
	dear=$(submit bob -w n3 --exclusive --no-requeue)
	cheap=$(submit bob -w n4 -c1)
	wait_for_start "$one" "$two" "$dear" "$cheap"
	owner=$(submit alice -A own -N2 --exclusive --switches=1@10)
	assert_served "$owner" "$one" "$two"
	assert_equal "$(job_nodes "$owner")" 'n[1-2]'
}

@test "a job that keeps others off its node goes for a single CPU" {
	start "$ALL_OWNED" --nodes 2
	whole=$(occupy bob --exclusive)
	private=$(occupy carol --exclusive=user --no-requeue)
	assert_served "$(submit alice -A own -c4)" "$whole"
	assert_served "$(submit alice -A own)" "$whole" "$private"
}

@test "--exclusive=user clears a node of other users' jobs only" {
	start "$ALL_OWNED" --nodes 1
	occupy alice
	other=$(occupy bob)
	assert_served "$(submit alice -A own --exclusive=user)" "$other"
}

@test "--exclusive=mcs clears a node of jobs with another label" {
	start "$ALL_OWNED" --nodes 1 --conf '
		MCSPlugin=mcs/user
		MCSParameters=enforced,ondemandselect'
	other=$(occupy bob)
	assert_served "$(submit alice -A own --exclusive=mcs)" "$other"
}

@test "a claim crosses the partitions of a pool, whatever their tiers" {
	start "PoolName=all Partitions=high,low
		$ALL_OWNED" --nodes 1 --conf '
		PartitionName=high Nodes=ALL PriorityTier=2
		PartitionName=low Nodes=ALL PriorityTier=1 Default=YES'
	guest=$(occupy bob -p high -c4)
	assert_served "$(submit alice -A own -p low)" "$guest"
}

@test "array tasks go one by one, and claim one by one" {
	start "$ALL_OWNED" --nodes 4
	occupy bob --array=1-4 --exclusive
	submit alice -A own --array=1-9%2 --exclusive
	wait_for prints 2 count_started -u alice
	holds_for 2 prints 2 count_victims
	assert_equal "$(count_started -u bob)" 2
}

# submit_pair USER OPTION...: a heterogeneous job of two such components
submit_pair() {
	as_user "$1" sbatch --parsable --output=/dev/null "${@:2}" : "${@:2}" \
		--wrap 'exec sleep infinity'
}

@test "a heterogeneous victim goes whole, after its grace" {
	start "GraceTime=1
		$ALL_OWNED" --nodes 2 --conf SchedulerParameters=bf_interval=1
	pair=$(submit_pair bob --exclusive)
	wait_for prints 2 count_jobs -t RUNNING
	assert_served "$(submit alice -A own --exclusive)" "$pair"
	wait_for prints 2 count_jobs -u bob -t PENDING
}

@test "a heterogeneous claimant gets room for all its components, or for none" {
	start "$HALVES" --nodes 4 --conf SchedulerParameters=bf_interval=1
	occupy bob --array=1-4 --exclusive
	wait_for prints 4 count_jobs -t RUNNING
	submit_pair alice -A own -N2 --exclusive
	holds_for 3 assert_victims
	scancel -u alice
	submit_pair alice -A own --exclusive
	wait_for prints 2 count_jobs -u alice -t RUNNING
	assert_equal "$(count_victims)" 2
}

@test "a component in an idle pool does not cost a job its claim in another" {
	start "$ALL_OWNED" --conf 'SchedulerParameters=bf_interval=1
PartitionName=p1 Nodes=n[1-2] Default=YES
PartitionName=p2 Nodes=n[3-4]'
	victim=$(occupy bob -p p1 -N2 --exclusive)
	submit alice -A own -p p1 : -A own -p p2
	wait_for prints 2 count_jobs -u alice -t RUNNING
	assert_victims "$victim"
}

@test "each component of a claimant shows what stands in the job's way" {
	start "$ALL_OWNED DisablePreemption=YES" --nodes 2 \
		--conf SchedulerParameters=bf_interval=1
	occupy bob -N2 --exclusive
	pair=$(submit_pair alice -A own --exclusive)
	assert_blocked $((pair + 1)) 'blocked by protected queue guest'
}

@test "srun and salloc claim as a batch job does" {
	start "$ALL_OWNED" --nodes 2
	occupy bob --array=1-2 --exclusive
	wait_for prints 2 count_jobs -t RUNNING
	as_user alice timeout 60 salloc -A own --exclusive --no-shell
	assert_equal "$(count_victims)" 1
	as_user alice timeout 60 srun -A own --exclusive true
	assert_equal "$(count_victims)" 2
}
