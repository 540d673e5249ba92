#!/usr/bin/env bats
# The nine promises of doc/reclaim.md.

load reclaim

@test "1: a queue at its guarantee loses nothing, though its jobs are cheapest" {
	start 'QueueName=owner Accounts=own Capacity=50%
		QueueName=modest Accounts=modest Capacity=25%
		QueueName=guest Users=* Capacity=25%' --nodes 4
	large=$(occupy bob -N3 --exclusive)
	wait_for_age "$large" 1
	occupy carol -A modest --exclusive
	assert_served "$(submit alice -A own --exclusive)" "$large"
}

@test "1: a child that borrows is safe while its parent is within its guarantee" {
	start 'QueueName=owner Accounts=own Capacity=25%
		QueueName=dept Capacity=50%
		QueueName=dept.a Accounts=a Capacity=50%
		QueueName=dept.b Accounts=b Capacity=50%
		QueueName=guest Users=* Capacity=25%' --nodes 4
	large=$(occupy bob -N2 --exclusive)
	wait_for_age "$large" 1
	occupy carol -A a --array=1-2 --exclusive
	assert_served "$(submit alice -A own --exclusive)" "$large"
}

@test "1: use above a target goes before use that is only above a guarantee" {
	start 'QueueName=owner Accounts=own Capacity=12.5%
		QueueName=big Accounts=big Capacity=37.5%
		QueueName=small Accounts=small Capacity=12.5%' --nodes 8
	large=$(occupy bob -A small -N4 --exclusive)
	wait_for_age "$large" 1
	occupy carol -A big --array=1-4 --exclusive
	assert_served "$(submit alice -A own --exclusive)" "$large"
}

@test "2: a queue claims its guarantee and no more" {
	start "$HALVES" --nodes 4
	occupy bob --array=1-4 --exclusive
	assert_harmless "$(submit alice -A own -N3 --exclusive)"
	scancel -u alice
	submit alice -A own --array=1-4 --exclusive
	wait_for prints 2 count_started -u alice
	holds_for 2 prints 2 count_victims
}

@test "3: protection is inherited, can be overridden, and binds express jobs" {
	start 'ExpressPriority=10
		QueueName=rush Accounts=rush Priority=10 Capacity=100%
		QueueName=safe DisablePreemption=YES
		QueueName=safe.heir Accounts=heir
		QueueName=safe.open Accounts=open DisablePreemption=NO' --nodes 3
	open=$(occupy bob -A open -N2 --exclusive)
	occupy carol -A heir --exclusive
	whole=$(submit alice -A rush -N3 --exclusive)
	assert_blocked "$whole" 'blocked by protected queue safe.heir'
	assert_served "$(submit alice -A rush --exclusive)" "$open"
}

@test "4: nobody goes for a job that the selector would still not place" {
	start 'QueueName=owner Accounts=own Capacity=100%
		QueueName=safe Accounts=safe DisablePreemption=YES
		QueueName=guest Users=*' \
		--conf 'NodeName=n1 CPUs=4 RealMemory=100 Features=fat
			NodeName=n[2-3] CPUs=4 RealMemory=100 Features=thin'
	occupy carol -A safe -w n1 --exclusive
	occupy bob --array=1-2 --exclusive
	assert_blocked "$(submit alice -A own -N2 -C '[fat*1&thin*1]' \
		--exclusive)" \
		'no preemption would let it start'
}

@test "4: nobody goes for a job that its limit stops" {
	start "$ALL_OWNED
		Limit=Running User=alice Max=jobs=1" --nodes 2
	occupy alice -A own --exclusive
	occupy bob --exclusive
	second=$(submit alice -A own --exclusive)
	wait_for_reason "$second" 'QueueUserLimit*'
	assert_harmless "$second"
}

@test "5: no victim is spare, and the newest of equal jobs goes" {
	start "$ALL_OWNED" --nodes 2
	occupy bob -w n1 -c2
	occupy bob -w n2 -c2
	old=$(occupy bob -w n2 -c2)
	wait_for_age "$old" 2
	new=$(occupy bob -w n1 -c2)
	assert_served "$(submit alice -A own -c2)" "$new"
}

@test "5: a job that can be requeued goes before a cheaper one that cannot" {
	start "$ALL_OWNED" --nodes 3
	large=$(occupy bob -N2 --exclusive)
	wait_for_age "$large" 1
	occupy bob --exclusive --no-requeue
	assert_served "$(submit alice -A own --exclusive)" "$large"
}

@test "5: a job over a soft limit goes before a cheaper one that is not" {
	start "$ALL_OWNED
		Limit=Soft User=carol Max=cpu=4" --nodes 3
	large=$(occupy carol -N2 --exclusive --no-requeue)
	wait_for_age "$large" 1
	occupy bob --exclusive
	assert_served "$(submit alice -A own --exclusive)" "$large"
}

@test "5: runs that were preempted count as lost work, after a restart too" {
	start "$ALL_OWNED" --nodes 2
	old=$(occupy bob --exclusive)
	wait_for_age "$old" 2
	unlucky=$(occupy bob --exclusive)
	scontrol update "JobId=$unlucky" "AdminComment=coppice:queue=guest \
coppice:preempted=for:99,queue:owner,grounds:guarantee,at:2026-01-01T00:00:00,ran:9000"
	controller_restart
	assert_served "$(submit alice -A own --exclusive)" "$old"
}

@test "5: after a restart, no victim is chosen until the nodes have reported" {
	start "$ALL_OWNED" --nodes 2
	cheapest=$(occupy bob --exclusive -w n1)
	occupy bob --exclusive -w n2 --no-requeue
	slurmd=$(_daemon_pid slurmd-n1)
	kill -STOP "$slurmd"
	controller_restart
	owner=$(submit alice -A own --exclusive)
	wait_for prints allocated sinfo --noheader --nodes=n2 --format=%T
	assert_harmless "$owner"
	kill -CONT "$slurmd"
	assert_served "$owner" "$cheapest"
}

@test "5: a node that never reports holds up claims only for a while" {
	start "$ALL_OWNED" --nodes 2
	occupy bob --exclusive -w n1
	reachable=$(occupy bob --exclusive -w n2 --no-requeue)
	kill "$(_daemon_pid slurmd-n1)"
	wait_for _daemon_is_gone slurmd-n1
	controller_restart
	assert_served "$(submit alice -A own --exclusive)" "$reachable"
}

@test "6: a time limit that is near is waited for, and its room is held" {
	start "GraceTime=600
		$ALL_OWNED" --nodes 2
	ending=$(occupy bob -w n1 -c2 --time=9)
	occupy bob -w n2 --exclusive
	owner=$(submit alice -A own --exclusive)
	assert_blocked "$owner" 'waiting for 1 job to end'
	refute grab salloc --no-shell
	scancel "$ending"
	assert_served "$owner"
}

@test "7: victims stay chosen, and what they free is held" {
	start "GraceTime=600
		$ALL_OWNED" --nodes 3
	first=$(occupy bob --exclusive)
	second=$(occupy bob --exclusive)
	spared=$(occupy carol --exclusive --no-requeue)
	owner=$(submit alice -A own -N2 --exclusive)
	wait_for_victims "$first" "$second"
	thief=$(submit dave -A own --time=1)
	scontrol update "JobId=$thief" Priority=4294900000
	end_job "$first"
	holds_for 2 prints '' job_nodes "$owner"
	refute has_started "$thief"
	end_job "$thief" "$second"
	wait_for_start "$owner"
	has_started "$spared"
}

@test "8: the first claim of a round is served whole, and the next waits" {
	start "RoundLimit=1% RoundInterval=600 TerminationFactor=0.1
		$ALL_OWNED" --nodes 4
	occupy bob --array=1-4 --exclusive
	occupy alice -A own -N3 --exclusive
	second=$(submit alice -A own --exclusive)
	wait_for_reason "$second" 'QueueReclaiming: waiting for the next round'
	assert_equal "$(count_victims)" 3
}

@test "9: a job that was preempted does not preempt in turn, but on a guarantee" {
	start 'ExpressPriority=10
		QueueName=high Accounts=high Priority=20
		QueueName=mid Accounts=mid Priority=10
		QueueName=low Accounts=low' --nodes 2
	mid=$(occupy bob -A mid --exclusive)
	low=$(occupy carol -A low --exclusive)
	assert_served "$(submit alice -A high -w "$(job_nodes "$mid")" \
		--exclusive)" "$mid"
	wait_for_state "$mid" PENDING
	scontrol update "JobId=$mid" StartTime=now
	holds_for 3 has_started "$low"
	assert_victims "$mid"
	assert_served "$(submit bob -A mid --exclusive)" "$mid" "$low"
}
