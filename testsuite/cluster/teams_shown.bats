#!/usr/bin/env bats
# What the commands show of estimates, standing, classes and users' parts.

load reclaim

# why JOB FILTER [USER]: a jq filter on the job's first record
why() {
	as_user "${3:-root}" coppice why --json "$1" | jq -cr ".jobs[0] | $2"
}

@test "why estimates a start from the time limits in the job's way" {
	start 'Limit=Running User=* Max=jobs=1' --nodes 2
	first=$(occupy bob -t 60)
	array=$(submit bob -t 10 --array 1-3)
	last=$(submit bob)
	endless=$(submit bob)
	end=$(job_time "$first" EndTime)
	wait_for prints "$end" why "$array" .estimate.start
	assert_equal "$(why "$last" .estimate.start)" $((end + 1800))
	assert_contains "$(coppice why "$last" | xargs)" \
		"Estimate: it may start at $(date -d "@$((end + 1800))" +%FT%T)"
	assert_equal "$(why "$endless" .estimate.outlook)" endless
	assert_contains "$(coppice why "$endless")" 'no start is in sight'
	scontrol update "JobId=$first" TimeLimit=120
	wait_for prints $((end + 3600)) why "$array" .estimate.start
}

@test "an estimate counts components together, and names nobody" {
	start 'QueueName=a Users=* Capacity=50% MaxCapacity=50%' --nodes 4 \
		--conf PrivateData=jobs,usage
	occupy alice -c4 -t 10
	longer=$(occupy carol -c4 -t 20)
	job=$(submit bob -c4 : -c4)
	wait_for prints "$(job_time "$longer" EndTime)" \
		why "$job" .estimate.start bob
	refute grep -E 'alice|carol' <(as_user bob coppice why --json "$job")
}
