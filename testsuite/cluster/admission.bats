#!/usr/bin/env bats
# Choosing a job's queue, at submission and when the job is changed.

load queues

TWO_PARTITIONS='PartitionName=main Nodes=n[1-2] Default=YES
PartitionName=gpu Nodes=n[3-4]'

@test "the first line whose keys all match takes the job" {
	quick_cluster --conf "$TWO_PARTITIONS" --coppice 'DefaultQueue=rest
QueueName=hep Accounts=hep Users=alice
QueueName=class Groups=students
QueueName=accel Partitions=gpu
QueueName=keyed WCKeys=blue
QueueName=rest
Match=hep Users=erin'
	goes_to hep alice -A HEP
	goes_to rest alice -A astro
	goes_to class bob -A hep
	goes_to class dave -p gpu
	goes_to accel carol -p gpu
	goes_to keyed carol --wckey=blue
	goes_to hep erin
}

@test "accounts match their sub-accounts, and defaults come from slurmdbd" {
	quick_cluster --accounting --coppice 'QueueName=urgent QOS=high
QueueName=science Accounts=science
QueueName=rest Users=*'
	sacctmgr -i add qos high
	sacctmgr -i add account science
	sacctmgr -i add account hep parent=science
	sacctmgr -i add user alice account=hep qos=normal,high defaultqos=normal
	sacctmgr -i add user bob account=hep qos=high defaultqos=high
	wait_for goes_to urgent bob
	goes_to science alice
	goes_to urgent alice --qos=high
	goes_to rest carol
}

@test "a job may name its queue, within the queue's rules" {
	quick_cluster --coppice 'QueueName=hep Accounts=hep
QueueName=open Accounts=open AllowGroups=g1 DenyUsers=bob
QueueName=all Users=*
QueueName=dept DenyUsers=erin
QueueName=dept.free MaxPerJob=cpu=2'
	goes_to dept.free alice --comment='run 7, queue=dept.free'
	goes_to open alice --comment=queue=open
	refused 'does not match the Accounts of queue hep (coppice.conf:1)' \
		alice --comment=queue=hep
	refused 'DenyUsers of queue open' bob --comment=queue=open
	refused 'no Allow list of queue open' carol --comment=queue=open
	refused 'DenyUsers of queue dept keeps' erin --comment=queue=dept.free
	refused 'the job has cpu=3, and queue dept.free has MaxPerJob=cpu=2' \
		alice --comment=queue=dept.free -n3
	refused 'there is no queue "dept"' alice --comment=queue=dept
	refused 'there is no queue "x\x1b[2J"' alice --comment=$'queue=x\e[2J'
}

@test "a job that no queue takes is refused, with each near miss" {
	quick_cluster --coppice 'QueueName=short Users=alice MaxTime=10
QueueName=wide Users=alice MinPerJob=node=3
QueueName=hep Users=alice Accounts=hep
QueueName=other Users=bob'
	run submit alice -t 20
	assert_equal "$status" 1
	assert_contains "$output" 'no queue takes this job (user alice, group g1'
	assert_contains "$output" 'time limit is 00:20:00, and queue short has MaxTime=00:10:00 (coppice.conf:1)'
	assert_contains "$output" 'the job has node=1, and queue wide has MinPerJob=node=3'
	assert_contains "$output" 'does not match the Accounts of queue hep'
	[[ $output != *other* ]]
	refused 'no queue takes' alice -t 20 --test-only
	run as_user alice srun -t 20 true
	assert_contains "$output" 'queue short has MaxTime'
	assert_equal "$(count_jobs)" 0
}

@test "a queue's defaults fill in what a job leaves out" {
	quick_cluster --conf "$TWO_PARTITIONS" --coppice 'QueueName=accel Partitions=gpu Users=alice,bob
QueueName=ml Users=alice DefaultPartition=gpu DefaultTime=02:00:00
QueueName=capped Users=bob MaxTime=30'
	job=$(submit alice --hold)
	assert_equal "$(queue_of "$job") $(job_field "$job" Partition)" 'ml gpu'
	assert_equal "$(job_field "$job" TimeLimit)" 2:00:00
	job=$(submit alice --hold -p main -t 5)
	assert_equal "$(job_field "$job" Partition)" main
	assert_equal "$(job_field "$job" TimeLimit)" 5:00
	job=$(submit bob --hold)
	assert_equal "$(job_field "$job" TimeLimit)" 30:00
}

@test "a route queue hands a job to the first queue that takes it" {
	quick_cluster --coppice 'QueueName=entry Users=* Route=closed,short,long
QueueName=closed State=DRAIN
QueueName=short MaxTime=10
QueueName=long MinTime=5 MaxTime=60
Limit=Submitted Queue=short Max=jobs=1'
	goes_to long alice -t 30
	goes_to short alice -t 7
	goes_to long alice -t 7
	refused 'Limit=Submitted allows queue short jobs=1' alice -t 2
	refused 'queue long has MaxTime=01:00:00' alice -t 90
}

@test "State says whether a queue accepts jobs and starts them" {
	quick_cluster --coppice 'QueueName=down Users=alice State=DOWN
QueueName=drain Users=bob
QueueName=off State=INACTIVE
QueueName=off.leaf Users=carol
QueueName=rest Users=*'
	refused 'queue off accepts no jobs: State=INACTIVE (coppice.conf:3)' carol
	stopped=$(submit alice)
	draining=$(submit bob --hold)
	wait_for_reason "$stopped" 'QueueDown: down starts no jobs (coppice.conf:1)'
	set_policy 'QueueName=down Users=alice
QueueName=drain Users=bob State=DRAIN'
	refused 'State=DRAIN' bob
	scontrol release "$draining"
	wait_to_start "$stopped" "$draining"
}

@test "a job that lists several partitions runs only in those of its queue" {
	quick_cluster --conf "$TWO_PARTITIONS" \
		--coppice 'QueueName=accel Partitions=gpu'
	submit alice -p main,gpu --array=1-3 --exclusive
	wait_for prints 2 count_started -p gpu
	let_both_schedulers_run
	assert_equal "$(count_started)" 2
	controller_restart
	let_both_schedulers_run
	assert_equal "$(count_started)" 2
}

@test "an update moves a job to the queue that takes it, or is refused" {
	quick_cluster --gpus 2 --coppice 'QueueName=short Accounts=a MaxTime=10 MaxPerJob=node=2,gres/gpu=1,mem=1G
QueueName=long Accounts=a MinTime=11 MaxTime=60
QueueName=full Accounts=full
QueueName=private AllowUsers=bob
Limit=Submitted Queue=full Max=jobs=0'
	job=$(submit alice --hold -A a -t 5)
	update_refused 'MaxPerJob=node=2' alice "$job" NumNodes=3
	update_refused 'MaxPerJob=gres/gpu=1' alice "$job" Gres=gpu:2
	update_refused 'MaxPerJob=mem=1G' alice "$job" MinMemoryNode=2000
	update_refused 'no queue takes' alice "$job" Account=b
	update_refused 'Limit=Submitted' alice "$job" Account=full
	update_refused 'no Allow list' alice "$job" Comment=queue=private
	update_refused 'MaxTime=01:00:00' root "$job" TimeLimit=90
	assert_equal "$(queue_of "$job")" short
	scontrol update "JobId=$job" TimeLimit=30
	wait_for prints long queue_of "$job"
	scontrol release "$job"
	wait_to_start "$job"
	update_refused 'MaxTime=01:00:00' root "$job" TimeLimit=90
	scontrol update "JobId=$job" TimeLimit=50
}

@test "the queue's word stands beside the site's own AdminComment" {
	quick_cluster --coppice 'QueueName=a Users=alice
QueueName=b Users=bob'
	job=$(submit alice --hold)
	scontrol update "JobId=$job" AdminComment='ticket 7 coppice:queue=b seen'
	wait_for prints 'ticket 7 seen coppice:queue=a' \
		job_field "$job" Admin_Comment
}

@test "a heterogeneous job is sized whole" {
	quick_cluster --coppice 'QueueName=a Users=* MaxPerJob=cpu=3'
	refused 'the job has cpu=4' alice -n2 : -n2
	assert_equal "$(count_jobs)" 0
	submit alice -n2 : -n1
}

@test "each user gets a leaf, and with LeafWhenFull=Refuse only while there is room" {
	quick_cluster --coppice 'QueueName=guests Users=* Capacity=100% AutoCreate=User LeafCapacity=50% LeafWhenFull=Refuse'
	first=$(submit alice --hold)
	assert_equal "$(queue_of "$first")" guests.alice
	goes_to guests.bob bob --comment=queue=guests.bob
	refused 'there is no queue "guests.bob"' alice --comment=queue=guests.bob
	refused 'no guarantee left for guests.carol' carol
	scancel "$first"
	wait_for goes_to guests.carol carol
}

@test "a job that Slurm could never run is refused, even over a limit" {
	quick_cluster --coppice 'Limit=Running Max=jobs=0'
	refused 'configuration is not available' alice --mem=8G
	refused 'configuration is not available' alice -N1 -c8
	run as_user alice srun --immediate true
	assert_equal "$status" 1
	assert_equal "$(count_jobs)" 0
}
