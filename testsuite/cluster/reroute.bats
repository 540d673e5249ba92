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

@test "a borrowed job is not promised the class guaranteed, nor moved each time" {
	start "$BEFORE"
	fits=$(occupy bob --exclusive -N2)
	borrows=$(occupy bob --exclusive -N2)
	wait_for_standing borrowed "$borrows"
	change_policy 'Class=guaranteed Users=bob'
	assert_contains "$(coppice reroute --dry-run)" 'Would move 1 of 2 jobs.'
	assert_contains "$(coppice reroute)" 'Moved 1 of 2 jobs.'
	prints 'Moved 0 of 2 jobs.' coppice reroute
	end_job "$fits"
	wait_for_standing guaranteed "$borrows"
	assert_contains "$(coppice reroute)" 'old (guaranteed)'
}

@test "a heterogeneous job is sorted whole, as a new one is" {
	start "$BEFORE"
	before=$(submit bob --hold -N1 : -N1)
	change_policy 'QueueName=new Users=bob MaxPerJob=node=1'
	after=$(submit bob --hold -N1 : -N1)
	prints 'Moved 0 of 2 jobs.' coppice reroute "$after"
	assert_contains "$(coppice reroute "$before+1")" 'Moved 1 of 2 jobs.'
	for job in "$before" "$after"; do
		assert_equal "$(word_of "$job" queue | sort | xargs)" 'new old'
	done
}

@test "a job stays if the new queue takes it under only some of its QOS" {
	start "$BEFORE" --accounting
	sacctmgr -i add qos high
	sacctmgr -i add account lab
	sacctmgr -i add user bob account=lab qos=normal,high defaultqos=normal
	wait_for submit bob --test-only --qos=normal,high
	job=$(submit bob --hold --qos=normal,high)
	change_policy 'QueueName=new QOS=high'
	assert_contains "$(coppice reroute)" \
		'stays: queue new takes it only with QOS=high'
	assert_equal "$(word_of "$job" queue)" old
	scontrol update JobId="$job" QOS=high
	coppice reroute
	assert_equal "$(word_of "$job" queue)" new
}

@test "a suspended job moves, is listed as such, and resumes" {
	start "$ALL_OWNED PreemptMode=SUSPEND" --nodes 1
	job=$(occupy bob --exclusive)
	owner=$(occupy alice -A own)
	change_policy
	assert_contains "$(coppice reroute | xargs)" "$job SUSPENDED guest new"
	assert_contains "$(coppice status -u bob)" "borrowed: $job (suspended)"
	end_job "$owner"
	wait_for_start "$job"
	assert_equal "$(word_of "$job" queue)" new
}

@test "a victim in its grace and its claimant stay, and are listed" {
	start "GraceTime=600
		$ALL_OWNED" --nodes 1
	victim=$(occupy_with 'trap "" TERM; touch ready; exec sleep infinity')
	owner=$(submit alice -A own)
	wait_for_victims "$victim"
	change_policy 'QueueName=new Users=*'
	run -0 coppice reroute
	assert_equal "$(xargs <<<"$output")" "JOB STATE FROM TO \
$victim RUNNING guest stays: it is being preempted \
$owner PENDING owner stays: its claim is in progress Moved 0 of 2 jobs."
	scancel --signal=KILL "$victim"
	wait_for_start "$owner"
	assert_contains "$(coppice reroute)" 'Moved 1 of 1 job.'
}
