#!/usr/bin/env bats
# A waiting job's reason names what really keeps it from starting.

load reclaim

# Two nodes, of which only n1 is big and has the a100
MIXED='GresTypes=gpu
NodeName=n1 CPUs=4 RealMemory=4000 Features=big Gres=gpu:a100:1
NodeName=n2 CPUs=4 RealMemory=4000 Gres=gpu:t4:1'

TWO_PARTITIONS='PartitionName=p1 Nodes=n[1-2] Default=YES
PartitionName=p2 Nodes=n[3-4]'

# The owner's claims are not heard, so its jobs stay as they are.
PATIENT="ReclaimAfter=600
$ALL_OWNED"

WAITS='QueueReclaiming: it may preempt after waiting 00:10:00'

count_claims() {
	coppice status --json | jq '.claims | length'
}

reclaiming_in_metrics() {
	coppice metrics | grep -E 'QueueReclaiming|queue_claims|queue_longest_claim' |
		grep -v '^#' | grep -qv ' 0$'
}

# has_no_claim JOB PATTERN: Slurm's reason stays, and nothing tells of a claim.
has_no_claim() {
	wait_for_reason "$1" "$2"
	wait_for prints 0 count_claims
	# Until the claim's first try has failed, the job may be looking for room.
	wait_for holds_for 2 reason_is "$1" "$2"
	refute reclaiming_in_metrics
	assert_victims
}

reserve() {
	scontrol create reservation ReservationName=r Users=root Duration=60 "$@"
}

why() {
	coppice why "$1" | tr -s ' \n' ' '
}

@test "a job that cannot end before maintenance has no claim until that is called off" {
	start "$ALL_OWNED" --nodes 1
	guest=$(occupy bob --exclusive -t 30)
	reserve StartTime=now+1hour Nodes=ALL Flags=MAINT
	owner=$(submit alice -A own -t 120)
	has_no_claim "$owner" 'ReqNodeNotAvail, Reserved for maintenance'
	assert_contains "$(why "$owner")" 'no preemption would help'
	scontrol delete ReservationName=r
	assert_served "$owner" "$guest"
}

@test "a heterogeneous job has no claim while a component is held, or has no grounds" {
	start "$ALL_OWNED" --nodes 2
	occupy bob -N2 --exclusive
	held=$(submit alice -A own : -A own --hold)
	mixed=$(submit alice -A own : -A other)
	holds_for 5 refute reclaiming_in_metrics
	assert_victims
	assert_contains "$(why "$held+0")" "Slurm's reason has to clear"
	assert_contains "$(why "$mixed+0")" 'another of its components has no claim'
}

@test "a job whose licences are reserved has no claim, and one whose are in use has" {
	start "$ALL_OWNED" --nodes 1 --conf Licenses=x:1,y:1
	guest=$(occupy bob -L y)
	reserve StartTime=now Licenses=x:1 Flags=ANY_NODES
	has_no_claim "$(submit alice -A own -L x)" Licenses
	assert_served "$(submit alice -A own -L y)" "$guest"
}

@test "a claim lapses while the only node that would do is drained" {
	start "$PATIENT" --conf "$MIXED"
	occupy bob -N2 --exclusive
	for need in --nodelist=n1 --exclude=n2 --constraint=big \
		--gres=gpu:a100:1; do
		owner=$(submit alice -A own "$need")
		wait_for_reason "$owner" "$WAITS"
		reclaiming_in_metrics
		scontrol update NodeName=n1 State=DRAIN Reason=test
		has_no_claim "$owner" '@(ReqNodeNotAvail|Resources|Nodes required)*'
		scontrol update NodeName=n1 State=RESUME
		wait_for_reason "$owner" "$WAITS"
		scancel "$owner"
	done
}

@test "a job has no claim while no slurmd has ever answered" {
	cluster_create --nodes 2 --coppice "$PATIENT"
	controller_start
	has_no_claim "$(submit alice -A own)" '@(ReqNodeNotAvail|Nodes required)*'
}

@test "no component has a claim while the partition of one is down" {
	start "$PATIENT" --conf "$TWO_PARTITIONS"
	occupy bob -p p1 -N2 --exclusive
	owner=$(submit alice -A own -p p1 : -A own -p p2)
	wait_for prints "$WAITS" squeue -h -t PD -p p1 -o %r
	scontrol update PartitionName=p2 State=DOWN
	has_no_claim "$((owner + 1))" PartitionDown
	refute prints "$WAITS" squeue -h -t PD -p p1 -o %r
}

@test "nobody is preempted for a job whose chance ends during the grace" {
	start "GraceTime=600
$ALL_OWNED" --nodes 1
	occupy bob --exclusive -t 30
	owner=$(submit alice -A own -t 10 --deadline=now+15minutes)
	has_no_claim "$owner" Resources
	scancel "$owner"
	reserve StartTime=now+1hour Nodes=ALL Flags=MAINT
	has_no_claim "$(submit alice -A own -t 55)" Resources
}

@test "a job whose deadline comes before ReclaimAfter has no claim" {
	start "$PATIENT" --nodes 1
	occupy bob --exclusive
	has_no_claim "$(submit alice -A own -t 10 --deadline=now+15minutes)" Resources
}

@test "the reason says never only of a job that is too large with all nodes up" {
	start 'QueueName=a Users=* MaxCapacity=50%
Limit=Running User=alice Max=cpu=2' --emulate
	wait_for_reason "$(submit alice -n3)" \
		'QueueUserLimit: user alice may run cpu=2 and so it can never start (*)'
	wait_for_reason "$(submit bob -n9)" \
		'QueueMaxCapacity: a may hold cpu=8 and so it can never start (*)'
	scontrol update NodeName='n[3-4]' State=DRAIN Reason=test
	wait_for_log 'node n4 state set to DRAIN'
	wait_for prints 8 pool_cpus
	job=$(submit bob -n6)
	wait_for_reason "$job" 'QueueMaxCapacity: a may hold cpu=4 (coppice.conf:+([0-9]))'
	assert_contains "$(why "$job")" 'wait for nodes to return'
}

pool_cpus() {
	coppice status --json | jq '.pools[0].total.cpu'
}

@test "the reason of a job with several partitions gives the rule of each" {
	start 'Limit=Running User=* Partition=p1 Max=jobs=1
Limit=Running User=* Partition=p2 Max=cpu=2' --conf "$TWO_PARTITIONS"
	occupy alice -p p1
	occupy alice -p p2 -n2
	wait_for_reason "$(submit alice -p p1,p2)" \
		'QueueUserLimit: *jobs=1 (*) in partition p1; *cpu=2 (*) in partition p2'
}

@test "the reason names the idle OwnNodes or Nodes that a job may not use" {
	start 'Mode=Limit
ExpressPriority=5
QueueName=chem Accounts=chem OwnNodes=n2
QueueName=safe Accounts=safe DisablePreemption=YES
QueueName=rush Accounts=rush Priority=5
QueueName=lab Accounts=lab Nodes=n3
QueueName=guest Users=*' --nodes 3 --conf 'PartitionName=main Nodes=ALL Default=YES
PartitionName=off Nodes=n[1-2] PreemptMode=OFF'
	filler=$(occupy bob -w n1 --exclusive -t 10)
	own_nodes='QueueLimit: the OwnNodes of chem take only jobs that can be preempted*'
	off=$(submit alice -p off)
	wait_for_reason "$off" "$own_nodes"
	wait_for_reason "$(submit alice -A safe -x n3)" "$own_nodes"
	wait_for_reason "$(submit alice -A rush -x n3)" "$own_nodes"
	occupy carol -A chem --exclusive
	wait_for_reason "$off" '@(Resources|Priority|Nodes required*)'
	wait_for_reason "$(submit dave)" \
		"QueueLimit: the Nodes of lab take no other queue's jobs*"
	end_job "$filler"
	wait_for_start "$off"
}

@test "why says what narrows the nodes of a claim" {
	start "$PATIENT" --conf "$MIXED"
	occupy bob -N2 --exclusive
	for need in --constraint=big --nodelist=n1 --exclude=n2 --switches=1 \
		--gres=gpu:a100:1; do
		owner=$(submit alice -A own "$need")
		assert_contains "$(why "$owner")" "Nodes: only those that meet ${need%:1}"
	done
	owner=$(submit alice -A own --gres=gpu:1)
	assert_equal "$(coppice why --json "$owner" | jq '.jobs[0].constraints')" '[]'
}
