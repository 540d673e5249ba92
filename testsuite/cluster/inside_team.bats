#!/usr/bin/env bats
# UserShare and PreemptWithin.

load teams

# wait_for_running USER=COUNT...
wait_for_running() {
	local each
	for each; do
		wait_for -t 60 prints "${each#*=}" count_started -u "${each%=*}" ||
			return
	done
}

@test "ORDER: room goes to the user who holds least, and nobody is preempted" {
	start 'QueueName=a Users=* Capacity=100% UserShare=ORDER' --nodes 2
	blocker=$(occupy dave -N2 --exclusive)
	submit alice -c1 --array=1-20
	for _ in {1..5}; do submit bob -c1; done
	submit carol -c1 --array=1-2
	end_job "$blocker"
	wait_for_running carol=2 alice=3 bob=3
	assert_victims
}

@test "ORDER trades places within the queue, and passes no other queue's job" {
	start 'QueueName=a Accounts=a UserShare=ORDER
QueueName=b Accounts=b
QueueName=c Accounts=c Capacity=100%' --nodes 1
	occupy alice -A a -c1
	blockers=$(occupy dave -A c -c1 --array=1-3)
	first=$(submit alice -A a -c1)
	other=$(submit dave -A b -c1)
	turn=$(submit bob -A a -c1)
	# One pass must find both CPUs free.
	scontrol update PartitionName=main State=DOWN
	end_job "${blockers}_1" "${blockers}_2"
	scontrol update PartitionName=main State=UP
	wait_for_start "$turn" "$other"
	state_is "$first" PENDING
}

@test "RECLAIM: a teammate takes an equal part of a sweep, and no outsider" {
	start 'QueueName=a Accounts=a Capacity=cpu=4 UserShare=RECLAIM
QueueName=b Accounts=b' --nodes 2 --conf "$(quick_requeue)"
	occupy alice -A a -c1 --array=1-4
	occupy carol -A b -c1 --array=1-4
	submit bob -A a -c1 --array=1-4
	wait_for_running bob=2 alice=2 carol=4
	holds_for 10 prints 2 count_victims
	log_has 'user alice: cpu=4 used, equal part 2.*grounds: user-share'
}

@test "RECLAIM spares the class guaranteed" {
	start 'QueueName=a Users=* Capacity=100% UserShare=RECLAIM' --nodes 1
	occupy alice -c1 --array=1-4 --comment=class=guaranteed
	assert_blocked "$(submit bob -c1)" 'blocked by jobs of the class guaranteed*'
}

@test "PreemptWithin: a higher queue takes a lower one's room, and no more" {
	start 'QueueName=t Capacity=50% PreemptWithin=YES
QueueName=t.prod Accounts=prod Priority=2
QueueName=t.dev Accounts=dev Capacity=100%
QueueName=b Accounts=b' --nodes 2 --conf "$(quick_requeue)"
	low=$(occupy alice -A dev --exclusive)
	occupy carol -A b --exclusive
	assert_served "$(submit bob -A prod --exclusive)" "$low"
	assert_grounds "$low" priority
	submit bob -A prod --exclusive
	wait_for_reason "$low" 'QueueReclaiming: blocked*' 60
	assert_victims "$low"
}
