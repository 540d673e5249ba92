#!/usr/bin/env bats
# coppice reroute

load teams

BEFORE='QueueName=old Users=* Capacity=50%
QueueName=other Capacity=50% AllowUsers=carol'

# A line above the old one takes bob's jobs, which stay where they are.
change_policy() {
	sed -i "1i ${1:-QueueName=new Users=bob}" "$CLUSTER_ETC/coppice.conf"
	cluster_reconfigure
}

@test "a dry run prints what would move, and the real one moves it for good" {
	start "$BEFORE"
	stays=$(occupy alice --exclusive)
	running=$(occupy bob --exclusive)
	waiting=$(submit bob --hold --array=1-3)
	change_policy
	run -0 coppice reroute --dry-run
	assert_equal "$(xargs <<<"$output")" "JOB STATE FROM TO \
$running RUNNING old new ${waiting}_[1-3] PENDING old new Would move 2 of 3 jobs."
	assert_equal "$(word_of "$running" queue)" old
	run -0 coppice reroute
	assert_contains "$output" 'Moved 2 of 3 jobs.'
	controller_restart
	assert_equal "$(word_of "$running" queue) $(word_of "$waiting" queue)" \
		'new new'
	wait_for_standing borrowed "$running"
	wait_for_standing guaranteed "$stays"
	prints 'Moved 0 of 3 jobs.' coppice reroute
}

@test "only the jobs named move: a task, or a whole array" {
	start "$BEFORE"
	array=$(occupy bob --array=1-3)
	other=$(occupy bob)
	change_policy
	coppice reroute "${array}_2"
	assert_equal "$(word_of "$array" queue | sort | xargs)" 'new old old'
	run -0 coppice reroute --json "$array"
	assert_equal "$(jq -c '[.examined, (.moved | length)]' <<<"$output")" '[3,2]'
	assert_equal "$(word_of "$other" queue)" old
}

@test "a running job gets today's class, and can then be preempted" {
	start "$BEFORE" --nodes 2
	job=$(occupy bob --exclusive)
	occupy alice --exclusive
	change_policy 'Class=idle Users=bob'
	wait_for_standing guaranteed "$job"
	run -0 coppice reroute
	assert_contains "$output" 'old (idle)'
	assert_served "$(submit alice --exclusive)" "$job"
}

@test "a running job whose queue has gone is no longer spared" {
	start "$BEFORE" --nodes 1
	job=$(occupy bob --exclusive)
	sed -i 's/=old Users=\* Capacity=50%/=new Users=*/; s/50%/100%/' \
		"$CLUSTER_ETC/coppice.conf"
	cluster_reconfigure
	owner=$(submit carol --exclusive --comment=queue=other)
	assert_blocked "$owner" 'blocked by protected*'
	coppice reroute "$job"
	assert_served "$owner" "$job"
}

@test "a job that no queue takes stays, and is listed" {
	start "$BEFORE"
	job=$(occupy bob)
	sed -i 's/Users=\*/Users=alice/' "$CLUSTER_ETC/coppice.conf"
	cluster_reconfigure
	run -0 coppice reroute
	assert_contains "$output" 'stays: no queue takes it'
	assert_equal "$(word_of "$job" queue)" old
}

@test "a user is refused, and so is a name that is no job" {
	start "$BEFORE"
	job=$(occupy bob)
	change_policy
	run -1 as_user bob coppice reroute "$job"
	assert_equal "$output" 'coppice: only an operator may reroute jobs'
	run -1 coppice reroute 999
	assert_equal "$output" 'coppice: 999 is no job that waits or runs'
	run -2 coppice reroute all
	assert_equal "$(word_of "$job" queue)" old
}
