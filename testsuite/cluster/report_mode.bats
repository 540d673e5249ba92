#!/usr/bin/env bats
# Mode=Report logs all that Mode=Limit would refuse, bar or change.

load queues

PARTITIONS='PartitionName=main Nodes=n[1-2] Default=YES DefaultTime=600
PartitionName=gpu Nodes=n[3-4]'

@test "the defaults that a queue would fill in are logged, and judged" {
	quick_cluster --conf "$PARTITIONS" --coppice 'Mode=Report
QueueName=ml Users=alice Partitions=gpu DefaultPartition=gpu
QueueName=usual Users=bob DefaultTime=00:05:00 MaxTime=10
QueueName=capped Users=carol MaxTime=30
Match=ml Users=alice'
	job=$(submit alice --hold)
	log_has "would send JobId=$job to partition gpu"
	assert_equal "$(job_field "$job" Partition)" main
	job=$(submit bob --hold)
	log_has "would give JobId=$job a time limit of 00:05:00"
	assert_equal "$(job_field "$job" TimeLimit)" 10:00:00
	job=$(submit carol --hold -p gpu)
	log_has "would give JobId=$job a time limit of 00:30:00"
	scontrol update "JobId=$job" NumCPUs=2
	refute log_has 'would refuse'
	submit carol --hold -t 40
	log_has 'would refuse a job .*queue capped has MaxTime'
}

@test "the partitions that a job would be barred from are logged" {
	quick_cluster --conf "$PARTITIONS" --coppice 'Mode=Report
QueueName=accel Partitions=gpu'
	job=$(submit alice --hold -p main,gpu)
	log_has "would bar JobId=$job from partition main, where queue accel"
	job=$(submit alice --hold -p gpu)
	refute log_has "would bar JobId=$job "
	scontrol update "JobId=$job" Partition=main,gpu
	log_has "would bar JobId=$job from partition main"
}

@test "an update and a resume that would be refused are logged, and go through" {
	quick_cluster --coppice 'Mode=Report
QueueName=a Users=* MaxTime=30
Limit=Running User=* Max=jobs=1'
	first=$(submit alice -t 10)
	wait_to_start "$first"
	scontrol update "JobId=$first" TimeLimit=40
	log_has "would refuse a job of uid $(id -u alice): job $first cannot be changed.*MaxTime"
	assert_equal "$(job_field "$first" TimeLimit)" 40:00
	scontrol suspend "$first"
	wait_to_start "$(submit alice -t 10)"
	scontrol resume "$first"
	log_has "would keep JobId=$first suspended: user alice may run jobs=1"
	wait_to_start "$first"
}

@test "nodes and sizes that a job would not get are logged" {
	quick_cluster --coppice 'Mode=Report
QueueName=fenced Users=alice Nodes=n1
QueueName=owner Users=bob OwnNodes=n2
QueueName=safe Users=carol DisablePreemption=YES
QueueName=rest Users=*
Limit=Running User=dave Max=node=1'
	job=$(submit alice -w n3)
	log_has "would refuse a job .*JobId=$job needs nodes that Nodes"
	wait_for_log "would keep JobId=$job off n3"
	job=$(submit carol -w n2)
	wait_for_log "would keep JobId=$job off n2"
	job=$(submit alice -w n1)
	wait_to_start "$job"
	wide=$(submit dave -N1-2 -x 'n[1-2]')
	wait_for_log "would hold JobId=$wide: QueueUserLimit"
	refute log_has "would .*JobId=$job "
}
