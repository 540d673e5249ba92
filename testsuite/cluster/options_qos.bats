#!/usr/bin/env bats
# Queues and reclaim for jobs that list several QOS.

load options

# alice may use the QOS "high" and "low". Slurm tries "high" first.
start_with_qos() {
	start "$1" --nodes 1 --accounting \
		--conf AccountingStorageEnforce=associations,limits,qos \
		--conf PriorityType=priority/multifactor \
		--conf PriorityWeightQOS=1000
	sacctmgr -i add qos high priority=10
	sacctmgr -i add qos low priority=1
	sacctmgr -i add account own,other
	sacctmgr -i add user bob account=other
	sacctmgr -i add user alice account=own qos=high,low defaultqos=low
	wait_for as_user alice sbatch --test-only --qos=high,low --wrap true
	wait_for as_user bob sbatch --test-only --wrap true
}

# limit_qos QOS LIMIT TEXT: returns once slurmctld shows TEXT for it.
limit_qos() {
	sacctmgr -i modify qos "$1" set "$2"
	wait_for qos_shows "$1" "$3"
}

qos_shows() {
	scontrol show assoc_mgr flags=qos "qos=$1" | grep -q -- "$2"
}

@test "a job runs only under those of its QOS that its queue takes" {
	start_with_qos 'QueueName=paid QOS=high Capacity=100%
		QueueName=free Users=*'
	limit_qos high GrpJobs=1 GrpJobs=1
	occupy alice --qos=high
	listed=$(submit alice --qos=high,low)
	moved=$(submit alice --hold --qos=low)
	run ! as_user alice scontrol update "JobId=$moved" QOS=high,low \
		Comment=queue=paid
	assert_contains "$output" 'queue paid takes it only with QOS=high'
	occupy bob
	assert_harmless "$listed"
	assert_equal "$(charged paid cpu)" 1
}

@test "a claimant is served under whichever of its QOS lets it run" {
	start_with_qos "$ALL_OWNED"
	limit_qos high MaxTRESPerJob=cpu=1 MaxTRESPJ=cpu=1
	limit_qos low MaxTRESPerJob=mem=50 MaxTRESPJ=mem=50
	first=$(occupy bob -c2)
	second=$(occupy bob -c2 --no-requeue)
	wide=$(submit alice --qos=high,low -c2)
	assert_served "$wide" "$first"
	assert_equal "$(job_field "$wide" QOS)" low
	large=$(submit alice --qos=high,low --mem=100)
	assert_served "$large" "$first" "$second"
	assert_equal "$(job_field "$large" QOS)" high
}

@test "a QOS that is full does not end the claim of a job that lists another" {
	start_with_qos "$ALL_OWNED"
	limit_qos low GrpJobs=1 GrpJobs=1
	occupy alice --qos=low
	guest=$(occupy bob -c3)
	assert_served "$(submit alice --qos=high,low)" "$guest"
}
