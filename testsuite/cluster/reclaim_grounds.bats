#!/usr/bin/env bats
# Who has a claim on whom, and what stands in its way.

load reclaim

@test "a job of any queue may preempt an owner who is over a soft limit" {
	start 'QueueName=all Users=*
		Limit=Soft User=* Max=cpu=4' --nodes 2
	occupy bob --array=1-2 --exclusive
	assert_harmless "$(submit carol -N2 --exclusive)"
	occupy alice --exclusive
	log_has 'grounds: soft-limit'
	victim=$(grep -oP 'preempting JobId=\K[0-9_]+' "$CLUSTER_LOG")
	coppice why --json "$victim" | grep 'owner was over a soft limit'
	submit dave --exclusive
	holds_for 3 prints 1 count_victims
}

@test "an express job takes a lower queue's guarantee, and is not taken back" {
	start 'ExpressPriority=10
		QueueName=rush Accounts=rush Priority=10
		QueueName=owner Accounts=own Capacity=100%' --nodes 1
	owner=$(occupy bob -A own --exclusive)
	assert_served "$(submit alice -A rush --exclusive)" "$owner"
	wait_for_reason "$(submit bob -A own)" \
		'QueueReclaiming: blocked by express queue rush'
	assert_victims "$owner"
}

@test "Balance evens out what is borrowed, and only Balance does" {
	local queues='QueueName=a Accounts=a Capacity=25%
		QueueName=b Accounts=b Capacity=25%'
	start "$queues" --nodes 4
	occupy alice -A a --exclusive
	occupy bob -A b --array=1-3 --exclusive
	submit alice -A a --array=1-3 --exclusive
	holds_for 3 assert_victims
	echo Balance=YES >>"$CLUSTER_ETC/coppice.conf"
	cluster_reconfigure
	wait_for prints 2 count_started -u alice
	log_has 'grounds: balance'
	holds_for 2 prints 1 count_victims
}

@test "a sibling that fills the parent's ceiling gives way, though nodes are idle" {
	start 'QueueName=dept Capacity=50% MaxCapacity=50%
		QueueName=dept.a Accounts=a Capacity=50%
		QueueName=dept.b Accounts=b Capacity=50%' --nodes 4
	occupy bob -A b --array=1-2 --exclusive
	occupy alice -A a --exclusive
	assert_equal "$(count_victims)" 1
	assert_equal "$(count_started)" 2
}

OWN='QueueName=lab Accounts=lab OwnNodes=n[1-2]
QueueName=guest Users=* Capacity=100%'

@test "an owner gets its own nodes back while half the cluster is idle" {
	start "$OWN" --conf '
		NodeName=n[1-2] CPUs=4 RealMemory=100 Features=bought
		NodeName=n[3-4] CPUs=4 RealMemory=100'
	guest=$(occupy bob -N2 -C bought --exclusive)
	assert_served "$(submit alice -A lab -C bought)" "$guest"
	log_has 'grounds: own-nodes'
}

@test "an owner's job that can start on idle shared nodes preempts nobody" {
	start "$OWN" --nodes 4
	occupy bob -w 'n[1-2]' --exclusive
	assert_served "$(submit alice -A lab -N2 --exclusive)"
}

@test "an owner is not preempted on its own nodes, even by an express job" {
	start "ExpressPriority=10
		QueueName=rush Accounts=rush Priority=10
		$OWN" --nodes 3
	occupy alice -A lab -N2 --exclusive
	shared=$(occupy alice -A lab --exclusive --no-requeue)
	assert_served "$(submit bob -A rush --exclusive)" "$shared"
}

@test "a claim that cannot be met names the queue in its way, and blocks no other" {
	start 'QueueName=owner Accounts=own Capacity=50%
		QueueName=modest Accounts=modest Capacity=50%
		QueueName=guest Users=*' --nodes 4
	occupy carol -A modest -w n1 --exclusive
	guest=$(occupy bob -N3 --exclusive)
	assert_blocked "$(submit alice -A own -w n1 -N2 --exclusive)" \
		'blocked by modest, within its guarantee'
	assert_served "$(submit alice -A own --exclusive)" "$guest"
}

@test "PreemptExemptTime protects a job for that long" {
	start "$ALL_OWNED PreemptExemptTime=6" --nodes 1
	guest=$(occupy bob --exclusive)
	started=$(job_time "$guest" StartTime)
	owner=$(submit alice -A own)
	assert_served "$owner" "$guest"
	(($(job_time "$owner" StartTime) >= started + 6))
}

@test "a job whose queue has gone from the file is not preempted" {
	start "QueueName=old Accounts=old
		$ALL_OWNED" --nodes 1
	occupy bob -A old --exclusive
	sed -i /=old/d "$CLUSTER_ETC/coppice.conf"
	cluster_reconfigure
	assert_blocked "$(submit alice -A own)" 'blocked by protected *'
}

@test "Mode=Limit reports its victims once, and preempts none" {
	start "Mode=Limit
		$ALL_OWNED" --nodes 1
	guest=$(occupy bob --exclusive)
	owner=$(submit alice -A own)
	wait_for_log "coppice: would preempt JobId=$guest .* for JobId=$owner "
	assert_harmless "$owner"
	assert_equal "$(grep -c 'would preempt' "$CLUSTER_LOG")" 1
	assert_equal "$(job_field "$guest" Admin_Comment)" \
		"coppice:queue=guest coppice:standing=borrowed"
}

@test "beside preempt/partition_prio it reports, and the site's rule still acts" {
	start "$ALL_OWNED" --nodes 1 --conf '
		PreemptType=preempt/partition_prio
		PartitionName=main Nodes=ALL Default=YES
		PartitionName=high Nodes=ALL PriorityTier=2'
	guest=$(occupy bob --exclusive)
	owner=$(submit alice -A own)
	wait_for_log "coppice: would preempt JobId=$guest .* for JobId=$owner "
	assert_harmless "$owner"
	assert_served "$(submit carol -p high)" "$guest"
	refute log_has 'coppice: preempting'
}
