#!/usr/bin/env bats
# Claims count against slurmdbd's limits, and leave its usage as it was.

load reclaim

# start_with_accounts ALICE'S-LIMIT...: six guests of bob fill six CPUs.
start_with_accounts() {
	start "GraceTime=600
		$ALL_OWNED" --nodes 1 --cpus 6 --accounting --conf '
		AccountingStorageEnforce=associations,limits,qos
		PriorityType=priority/multifactor'
	sacctmgr -i add qos few MaxJobsPerUser=2
	sacctmgr -i add account own,other
	sacctmgr -i add user bob account=other
	sacctmgr -i add user alice account=own "$@"
	wait_for as_user alice sbatch --test-only --time=1 --wrap true
	wait_for as_user bob sbatch --test-only --wrap true
	occupy bob --array=1-6
	wait_for prints 6 count_started
}

usage_of_alice() {
	scontrol show assoc_mgr flags=assoc users=alice accounts=own |
		grep -E 'UsageRaw|GrpJobs=|GrpTRES|GrpWall' |
		sed -E 's/Grp(JobsAccrue|SubmitJobs)=\S*//'
	sshare -hP -A own -u alice -o RawUsage,GrpTRESRaw,TRESRunMins
}

@test "claims leave the claimant's usage and fair share untouched" {
	start_with_accounts GrpTRESRunMins=cpu=5000
	before=$(usage_of_alice)
	assert_contains "$before" 'GrpTRESRunMins=cpu=5000(0)'
	for _ in {1..6}; do
		submit alice --time=600
	done
	wait_for prints 6 count_victims
	assert_equal "$(usage_of_alice)" "$before"
	scancel -u bob
	wait_for prints 6 count_started -u alice
}

@test "claims in progress count against GrpTRESRunMins" {
	start_with_accounts GrpTRESRunMins=cpu=2000
	submit alice --time=600 --array=1-6
	wait_for prints 3 count_victims
	holds_for 3 prints 3 count_victims
}

@test "claims in progress count against a QOS's limit on each user" {
	start_with_accounts QOS=few DefaultQOS=few
	submit alice --array=1-6
	wait_for prints 2 count_victims
	holds_for 3 prints 2 count_victims
}
