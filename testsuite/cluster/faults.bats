#!/usr/bin/env bats
# The cluster and the policy change under running jobs.

load queues

QUEUES='ReclaimAfter=0 GraceTime=0
QueueName=owner Users=alice Capacity=100%'

# total POOL
total() {
	coppice status --json | jq --arg pool "$1" \
		'[.pools[] | select(.name == $pool) | .total.cpu] | add'
}

# amount POOL QUEUE FIELD
amount() {
	coppice status --json | jq --arg pool "$1" --arg queue "$2" \
		".pools[] | select(.name == \$pool) | .queues[] |
			select(.name == \$queue) | .$3.cpu"
}

@test "a pool is its usable nodes, less what other pools and reservations hold" {
	quick_cluster --conf 'PartitionName=main Nodes=ALL Default=YES
PartitionName=short Nodes=ALL
PartitionName=side Nodes=n[1-2]' --coppice 'PoolName=all Partitions=main,short
QueueName=a Users=alice Capacity=cpu=4
QueueName=b Users=bob Capacity=50%
QueueName=c Users=* Capacity=1w
Share=b Partition=side Capacity=100%'
	assert_equal "$(amount all b guaranteed) $(amount all c guaranteed)" '6 6'
	assert_equal "$(amount side b guaranteed) $(amount side c guaranteed)" '4 0'
	wait_to_start "$(submit alice -p short -w n4 -n3)" "$(submit bob -p side -w n1 -n2)"
	wait_for prints 14 total all
	assert_equal "$(amount all a used) $(total side)" '3 8'
	scontrol create reservation Reservation=r Users=erin Nodes=n2 \
		StartTime=now Duration=60
	wait_for prints 10 total all
	scontrol update NodeName=n3 State=DOWN Reason=test
	wait_for prints 6 total all
	scontrol update NodeName=n3 State=RESUME
	scontrol delete Reservation=r
	wait_for prints 14 total all
}

@test "a leaf's guarantee goes to the oldest job when another leaf falls idle" {
	quick_cluster --coppice 'QueueName=g Users=* Capacity=100% AutoCreate=User LeafCapacity=50%'
	first=$(submit alice)
	wait_to_start "$first" "$(submit bob)"
	submit dave --hold
	submit carol --hold
	assert_equal "$(amount main g.alice guaranteed) $(amount main g.dave guaranteed)" '8 0'
	end_job "$first"
	wait_for prints 8 amount main g.dave guaranteed
	assert_equal "$(amount main g.carol guaranteed)" 0
	wait_for prints '' amount main g.alice guaranteed
}

@test "partitions and nodes come and go" {
	quick_cluster --nodes 2 --plugins queues --conf 'MaxNodeCount=8' \
		--coppice 'QueueName=a Users=* MaxCapacity=50%
Limit=Running Partition=new Max=jobs=1'
	scontrol create PartitionName=new Nodes=n1
	refute as_user alice srun --immediate -p new -n3 true
	array=$(submit alice -p new --array=1-2)
	wait_for_reason "${array}_2" 'QueueLimit*'
	either=$(submit bob -p new,main --hold)
	end_job "$array"
	wait_for scontrol update "JobId=$either" Partition=main
	wait_for scontrol delete PartitionName=new
	wait_for prints null total new
	scontrol create NodeName=extra CPUs=16 State=CLOUD
	wait_for prints 24 total main
	scontrol delete NodeName=extra
	wait_for prints 8 total main
	scontrol release "$either"
	wait_to_start "$either"
}

@test "a queue is renamed: waiting jobs follow, and a running one stays safe" {
	quick_cluster --nodes 1 --coppice "$QUEUES
QueueName=old Users=bob DisablePreemption=YES"
	running=$(submit bob --exclusive)
	wait_to_start "$running"
	waiting=$(submit bob)
	set_policy "$QUEUES
QueueName=new Users=bob"
	wait_for prints new queue_of "$waiting"
	assert_equal "$(amount main new used)" 4
	controller_restart
	wait_for_reason "$(submit alice --exclusive)" 'QueueReclaiming: blocked*'
	state_is "$running" RUNNING
}

@test "a job whose queue is removed still runs" {
	quick_cluster --coppice "$QUEUES
QueueName=gone Users=bob State=DOWN"
	job=$(submit bob)
	wait_for_reason "$job" 'QueueDown*'
	set_policy "$QUEUES"
	wait_to_start "$job"
	refused 'no queue takes' bob
}

@test "Coppice is turned on with jobs running, and off with jobs waiting" {
	quick_cluster --plugins none --coppice 'QueueName=a Users=*
Limit=Running User=* Max=jobs=1'
	stock=$(<"$SLURM_CONF")
	running=$(submit alice)
	wait_to_start "$running"
	controller_stop
	cluster_set "PluginDir=$COPPICE_PREFIX/lib/slurm-coppice:$SLURM_PREFIX/lib/slurm" \
		JobSubmitPlugins=coppice BurstBufferType=burst_buffer/coppice \
		PreemptType=preempt/coppice PreemptMode=REQUEUE
	controller_start
	assert_equal "$(queue_of "$running")" a
	waiting=$(submit alice)
	wait_for_reason "$waiting" 'QueueUserLimit*'
	controller_stop
	echo "$stock" >"$SLURM_CONF"
	controller_start
	wait_to_start "$waiting" "$running"
}

@test "a copy of the policy that cannot be written stops nothing, and spoils no older one" {
	quick_cluster --coppice 'Limit=Running Max=jobs=0'
	ln -s /dev/full "$CLUSTER_DIR/state/coppice_policy.new"
	set_policy 'Limit=Running Max=jobs=1'
	log_has 'cannot keep a copy of the policy .*No space left'
	wait_to_start "$(submit alice)"
	set_policy Nonsense
	wait_for_reason "$(submit alice)" '*may run jobs=0*'
	assert_equal "$(coppice status --json | jq -r .policy.source)" saved
}
