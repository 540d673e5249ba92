#!/usr/bin/env bats
# Nodes and OwnNodes that name what is no node.

load queues

lines_about() {
	grep -cE -- "$1" "$CLUSTER_LOG"
}

@test "a million names that are no nodes take one line, once" {
	quick_cluster --emulate --plugins queues --conf MaxNodeCount=8 \
		--coppice 'QueueName=a Users=alice OwnNodes=x[1-1000]y[1-1000]
QueueName=b Users=bob Nodes=n[4-60000],z[1-900]y[1-1000]'
	scontrol create NodeName=n5 CPUs=4 RealMemory=4000 State=CLOUD
	scontrol update PartitionName=main MaxTime=60
	job=$(submit bob -N2 --exclusive)
	wait_for prints 'n[4-5]' job_nodes "$job"
	assert_equal "$(lines_about 'only 0 of the 1000000 names in OwnNodes of queue a')" 1
	assert_equal "$(lines_about 'names in Nodes of queue b')" 1
	refute log_has 'x1y1'
	run coppice check
	assert_contains "$output" 'unknown nodes x1y[1-1000] and more'
}

@test "short lists on a large cluster are looked up" {
	quick_cluster --emulate --nodes 512 \
		--coppice 'QueueName=a Users=* Nodes=n7,n[511-513]'
	log_has 'only 3 of the 4 names in Nodes of queue a'
	job=$(submit alice -N3)
	wait_for prints 'n[7,511-512]' job_nodes "$job"
}
