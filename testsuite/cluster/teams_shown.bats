#!/usr/bin/env bats
# What the commands show of estimates, standing, classes and users' parts.
# shellcheck disable=SC2154 # run sets stderr

load report

# why JOB FILTER [USER]: a jq filter on the job's first record
why() {
	as_user "${3:-root}" coppice why --json "$1" | jq -cr ".jobs[0] | $2"
}

# says TEXT COMMAND...: wherever its lines break
says() {
	assert_contains "$("${@:2}" | tr -s ' \n' ' ')" "$1"
}

# queue NAME FILTER [USER]
queue() {
	as_user "${3:-root}" coppice status --json |
		jq -cr ".pools[0].queues[] | select(.name == \"$1\") | $2"
}

has_metric() {
	coppice metrics | grep -Fx "coppice_$1"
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
	says "Estimate: it may start at $(date -d "@$((end + 1800))" +%FT%T)" \
		coppice why "$last"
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

@test "why, status, metrics and plan tell guaranteed, borrowed and idle apart" {
	start 'QueueName=a Users=* Capacity=25% MaxPreemptions=2
		QueueName=b Users=dave Capacity=75%' --nodes 4
	safe=$(occupy bob -c4)
	borrowed=$(occupy bob -c4 --comment checkpoint=00:30:00)
	idle=$(occupy bob -c2 --comment class=idle)
	wait_for prints '["idle","idle"]' why "$idle" '[.class, .standing]'
	assert_equal "$(why "$safe" '[.class, .standing]')" '["normal","guaranteed"]'
	assert_equal "$(why "$borrowed" '[.standing, .checkpoint]')" '["borrowed",1800]'
	says 'Class: idle: its --comment asks for class=idle' coppice why "$idle"
	says 'Also uses: cpu=2' coppice why "$idle"
	says 'Standing: borrowed: its queue is above' coppice why "$borrowed"
	says 'at most 00:30:00 of work' coppice why "$borrowed"
	says 'Safe after: 2 more preemptions' coppice why "$borrowed"

	assert_equal "$(queue a '[.used, .guest_used, .standing[]] | map(.cpu)')" \
		'[8,0,4,4,2]'
	says '8 of 16 in use, and 2 by idle jobs' coppice status
	says 'a, by standing: 4 guaranteed, 4 borrowed, 2 idle.' coppice status
	says "guaranteed: $safe borrowed: $borrowed idle: $idle" coppice status -u bob
	labels='pool="main",queue="a",standing="idle"'
	has_metric "queue_standing_used{$labels,resource=\"cpu\"} 2"
	has_metric "queue_standing_jobs{$labels} 1"

	coppice status --json >"$BATS_TEST_TMPDIR/status"
	says 'a gets UserShare=ORDER, gets MaxPreemptions=UNLIMITED.' coppice plan \
		-f <(echo 'QueueName=a Capacity=25% UserShare=ORDER') \
		"$BATS_TEST_TMPDIR/status"
}

@test "why tells what gives a class, and when the guarantee has room" {
	start 'QueueName=a Users=* Capacity=25%
		Class=guaranteed Users=alice
		Class=idle Users=carol' --nodes 4
	safe=$(occupy bob -c4 -t 30)
	short=$(occupy bob -c4 -t 5)
	job=$(submit alice -c4 -t 10)
	wait_for_reason "$job" 'QueueGuarantee*'
	assert_equal "$(why "$job" .estimate.start)" "$(job_time "$safe" EndTime)"
	says 'a Class line makes it guaranteed (coppice.conf:5)' coppice why "$job"
	says 'guaranteed jobs of a give up cpu=4' coppice why "$job"
	assert_equal "$(queue a .jobs.waiting)" '{"QueueGuarantee":1}'
	scontrol update "JobId=$job" Comment=class=normal
	wait_for_start "$job"

	large=$(submit alice -N2 -n2 -c4 -t 40)
	says 'normal: a Class line makes it guaranteed (coppice.conf:5), but it could never fit' \
		coppice why "$large"
	idle=$(submit carol -N4 -n4 -c4 --comment class=guaranteed)
	says 'idle: its --comment may only lower the class' coppice why "$idle"
	assert_equal "$(why "$idle" .estimate.outlook)" later
	assert_equal "$(why "$idle" .estimate.start)" \
		$(($(job_time "$short" EndTime) + 2400))
}

@test "users' parts show, and PrivateData keeps teammates out of them" {
	start 'QueueName=a Users=* Capacity=100% UserShare=RECLAIM' --nodes 2 \
		--conf PrivateData=jobs
	old=$(occupy bob -c4)
	wait_for_age "$old" 1
	victim=$(occupy bob -c4)
	job=$(submit alice -c4)
	assert_served "$job" "$victim"
	wait_for prints user-share why "$victim" .preempted.grounds bob
	says 'above an equal part of the queue' as_user bob coppice why "$victim"
	says 'holds cpu=4 (an equal part is 4)' as_user alice coppice why "$job"
	says 'equal part of a is 4: alice 4, bob 4' coppice status
	assert_equal "$(queue a '[.users[].name]' alice)" '["alice"]'
	refute grep bob <(as_user alice coppice status --json)
	has_metric 'queue_user_used{pool="main",queue="a",user="bob",resource="cpu"} 4'
}

@test "a user whose only job is suspended still has a part" {
	start 'QueueName=a Users=* Capacity=100% UserShare=ORDER' --nodes 1
	scontrol suspend "$(occupy bob --mem=100)"
	wait_for prints '["bob"]' queue a '[.users[].name]'
}

@test "report counts idle hours and grounds, and loses no more than a checkpoint" {
	start 'QueueName=a Users=* Capacity=100%' --nodes 1
	victim=$(occupy bob -c4 --comment 'class=idle checkpoint=2')
	wait_for_age "$victim" 4
	job=$(submit alice -c4)
	assert_served "$job" "$victim"
	wait_for prints 1 figure .grounds.idle
	assert_equal "$(cpu_seconds lost)" 8
	(($(cpu_seconds idle) >= 16))
	assert_equal "$(figure '.queues[0].borrowed.cpu')" 0
	says 'Run time lost in all: at most 00:00:02' coppice why "$victim"
	controller_restart
	says 'Of idle jobs 1' coppice report --start now-1day
	says 'IDLE JOBS' coppice report --start now-1day
	has_metric 'queue_preempted_runs_total{pool="main",queue="a",grounds="idle"} 1'
}

@test "check compares the names in Class lines with the cluster" {
	start 'Class=idle Partitions=mian
		Class=idle Users=nobody-here' --nodes 1
	run -0 --separate-stderr coppice check
	assert_contains "$stderr" ':4: unknown partition mian; did you mean main?'
	assert_contains "$stderr" ':5: unknown user nobody-here'
}
