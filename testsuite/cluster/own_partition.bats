#!/usr/bin/env bats
# OwnPartition, and what "coppice check" says of OwnNodes beside a partition.

load queues

PARTITIONS='PartitionName=main Nodes=ALL Default=YES
PartitionName=chem Nodes=n[1-2]'

POLICY='ReclaimAfter=0 GraceTime=0
PoolName=all Partitions=main,chem
QueueName=chem Partitions=chem OwnPartition=chem
QueueName=safe Users=carol DisablePreemption=YES BorrowMaxTime=UNLIMITED
QueueName=rest Users=*'

own_cpus() {
	coppice metrics |
		awk '/^coppice_queue_own_size.*queue="chem".*resource="cpu"/ { print $NF }'
}

# owner_warnings POLICY
owner_warnings() {
	printf '%s\n' "$1" >"$CLUSTER_SCRATCH/c.conf"
	coppice check --json -f "$CLUSTER_SCRATCH/c.conf" 2>/dev/null |
		jq -r '.warnings[]' | sed "s|^$CLUSTER_SCRATCH/||; s/;.*//" |
		{ grep -E 'Own|does not own|unknown' || true; }
}

@test "a node that joins the partition is reclaimed, and one that leaves is shared" {
	quick_cluster --conf "$PARTITIONS" --coppice "$POLICY"
	wait_for prints 8 own_cpus
	guest=$(submit bob -w n3 --exclusive)
	wait_for_state "$guest" RUNNING
	safe=$(submit carol -x n4)
	wait_for_reason "$safe" 'QueueLimit: the OwnNodes of chem*'

	scontrol update PartitionName=chem 'Nodes=n[2-3]'
	wait_for_state "$safe" RUNNING
	owner=$(submit alice -p chem -N2 --exclusive)
	wait_for_state "$owner" RUNNING
	log_has "preempting JobId=$guest .*grounds: own-nodes"

	cluster_set "${PARTITIONS/1-2/2-4}"
	cluster_reconfigure
	wait_for prints 12 own_cpus
}

@test "the own nodes follow a dynamic node and a deleted partition" {
	quick_cluster --emulate --plugins queues --conf MaxNodeCount=8 \
		--conf 'PartitionName=main Nodes=ALL Default=YES
PartitionName=chem Nodes=n1,bought' --conf 'NodeSet=bought Feature=chem' \
		--coppice "${POLICY/OwnPartition=chem/OwnPartition=chem OwnNodes=n4}"
	wait_for prints 8 own_cpus
	scontrol create NodeName=n5 CPUs=4 RealMemory=4000 State=CLOUD Features=chem
	wait_for prints 12 own_cpus
	scontrol delete NodeName=n5
	wait_for prints 8 own_cpus
	scontrol delete PartitionName=chem
	wait_for prints 4 own_cpus
}

@test "a replay gives an owner the nodes that slurm.conf puts in its partition" {
	cd "$BATS_TEST_TMPDIR"
	printf '%s\n' 'NodeName=n[1-2] CPUs=1 RealMemory=100' \
		'PartitionName=main Nodes=ALL Default=YES' \
		'PartitionName=chem Nodes=n2' >slurm.conf
	echo "$POLICY" >policy.conf
	echo "${POLICY/OwnPartition=chem/OwnPartition=chemm}" >typo.conf
	cat >past <<-END
		JobID|User|Partition|State|Submit|Start|End|TimelimitRaw|AllocTRES
		1|bob|main|COMPLETED|2026-11-02T10:00:00|2026-11-02T10:00:00|2026-11-02T15:00:00|600|cpu=2,node=2
		2|alice|chem|COMPLETED|2026-11-02T11:00:00|2026-11-02T15:00:00|2026-11-02T16:00:00|600|cpu=1,node=1
	END
	run -0 "$COPPICE_PREFIX/bin/coppice" replay --cluster slurm.conf \
		-f policy.conf -f typo.conf past
	grep -E '^For own nodes +0 +1 +0$' <<<"$output"
	assert_contains "$output" 'the cluster has no partition chemm'
}

@test "check names the nodes in which OwnNodes and their partition differ" {
	cluster_start --emulate --nodes 8 --conf 'PartitionName=main Nodes=ALL Default=YES
PartitionName=chem Nodes=n[1-4]
PartitionName=bio Nodes=n[5-6]'
	assert_equal "$(owner_warnings 'QueueName=c Partitions=chem OwnNodes=n[1,7]')" \
		'c.conf:1: partition chem has n[2-4], which the OwnNodes of queue c lack
c.conf:1: the OwnNodes of queue c have n7, which partition chem lacks'
	assert_equal "$(owner_warnings 'QueueName=c Users=alice OwnNodes=n[1-3]')" \
		'c.conf:1: partition chem has n4, which the OwnNodes of queue c lack'
	for keys in 'Users=alice OwnNodes=n1' 'Partitions=chem OwnNodes=n[1-4]' \
		'Partitions=chem,bio OwnNodes=n[1-6]' 'Partitions=main OwnNodes=n[2-8]' \
		'Partitions=chem OwnPartition=chem OwnNodes=n7'; do
		assert_equal "$(owner_warnings "QueueName=c $keys")" ''
	done
	assert_equal "$(owner_warnings 'QueueName=c Users=alice OwnPartition=chem,bioo
QueueName=d Users=bob OwnNodes=n4')" 'c.conf:1: unknown partition bioo
c.conf:1: queue c does not own n4: queue d, which is declared later, does'
}

@test "status and the metrics show the use of a pool whose nodes all have owners" {
	quick_cluster --nodes 2 --conf "$PARTITIONS" --coppice "$POLICY
Class=idle Users=dave"
	wait_to_start "$(submit alice -p chem -c3)" "$(submit bob -c2)" "$(submit dave)"
	wait_for prints 8 own_cpus
	run -0 coppice status
	assert_contains "$output" 'Pool all, cpu: none to share; idle jobs use 1'
	assert_contains "$output" 'chem also uses 3 of 8 on its own nodes.'
	assert_contains "$output" "rest also uses 2 on other queues' own nodes."
	coppice status --json | coppice plan -f "$CLUSTER_ETC/coppice.conf" -
	refute grep -iE ' [-+]?(nan|inf)$' <(coppice metrics)
}
