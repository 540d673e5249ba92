#!/usr/bin/env bats
# A stream of mixed jobs, with the ledger audited throughout. The long form
# needs gdb:
#
#   SOAK_JOBS=20000 contribs/test -f "long soak" soak

load queues

CHURN=$TOP/build/plain/testsuite/bench/churn

start_soak_cluster() {
	quick_cluster --nodes 8 --gpus 2 --tree 2 --conf "DebugFlags=NO_CONF_HASH,BurstBuffer
Licenses=sim:3
MinJobAge=$1
PartitionName=main Nodes=ALL Default=YES
PartitionName=side Nodes=n[5-8]" --coppice 'ReclaimAfter=0 GraceTime=0 RoundLimit=100%
PoolName=all Partitions=main,side
QueueName=safe Accounts=a0 Capacity=20% MaxCapacity=40% DisablePreemption=YES
QueueName=dept Capacity=60%
QueueName=dept.a Accounts=a1 Capacity=50%
QueueName=dept.b Accounts=a2 Capacity=50% OwnNodes=n1
QueueName=guests Users=* Capacity=20% AutoCreate=User LeafCapacity=50%
Limit=Running User=* Max=cpu=12,node=5,gres/gpu=4,license/sim=2
Limit=Running User=erin Max=jobs=1
Limit=Soft Group=* Max=cpu=16'
}

# Samples Slurm's own account of who has what, until the file "done" is there.
watch_cpus() {
	until [ -e "$CLUSTER_SCRATCH/done" ]; do
		squeue --noheader --states=RUNNING --format='%u %C %T' 2>/dev/null |
			awk '$3 == "RUNNING" { sum[$1] += $2 }
				END { for (user in sum) print sum[user] }'
		sleep 0.2
	done >"$CLUSTER_SCRATCH/cpus" 3>&- &
	watcher=$!
}

# A fast stream may end before any claim is due, so one is made afterwards.
assert_reclaim_works() {
	local guest owner
	squeue --noheader --format=%F | xargs -r scancel --quiet
	guest=$(submit bob -w n1 --exclusive)
	wait_to_start "$guest"
	owner=$(submit alice -A a2 -w n1 --exclusive)
	wait_to_start "$owner"
	log_has "coppice: preempting (JobId=)?$guest "
	scancel "$guest" "$owner"
}

# The stream may never be sampled at the limit, so a last job stands there.
assert_rules_held() {
	local full
	full=$(submit dave -n12 -N3)
	wait_for grep -qx 12 "$CLUSTER_SCRATCH/cpus"
	scancel "$full"
	touch "$CLUSTER_SCRATCH/done"
	wait "$watcher"
	assert_equal "$(sort -n "$CLUSTER_SCRATCH/cpus" | tail -n 1)" 12
	log_has 'coppice: audited [1-9]'
	refute log_has 'coppice: audit:'
	refute log_has 'coppice: preempting [^ ]+ of queue safe'
}

@test "mixed jobs keep the ledger true and the limits held" {
	start_soak_cluster 2
	watch_cpus
	"$CHURN" soak 600 1 >/dev/null 2>&1
	wait_for -t 120 prints 0 count_jobs
	assert_reclaim_works
	assert_rules_held
	wait_for prints '[[0],["safe","dept","dept.a","dept.b","guests"]]' jq_status \
		'[([.pools[].queues[].used[]] | unique), [.pools[].queues[].name]]'
}

jq_status() {
	coppice status --json | jq -c "$1"
}

# Slurm purges the records of ended jobs once a minute.
heap_at_rest() {
	wait_for -t 180 prints 0 count_jobs --states=all &&
		gdb -batch -nx -readnever -p "$(controller_pid)" -ex \
			'printf "heap %lu\n", (long) __sanitizer_get_current_allocated_bytes()' |
		grep -oP '^heap \K\d+'
}

@test "a long soak leaves the controller's memory flat" {
	[ -n "${SOAK_JOBS:-}" ] || skip "needs SOAK_JOBS"
	SANDBOX_SANITIZE=1 start_soak_cluster 2
	watch_cpus
	for round in {1..8}; do
		jobs=$("$CHURN" soak $((SOAK_JOBS / 8)) "$round" 2>/dev/null | wc -l)
		heap[round]=$(heap_at_rest)
		echo "# $jobs jobs, then ${heap[round]} bytes" >&3
	done
	echo "# $(grep -c 'coppice: preempting' "$CLUSTER_LOG") preemptions," \
		"$(grep -c 'coppice: audited' "$CLUSTER_LOG") recounts" >&3
	((heap[8] <= heap[2] * 102 / 100))
	assert_reclaim_works
	assert_rules_held
}

@test "crashes and reconfigures under load lose no job and break no rule" {
	start_soak_cluster 3600
	held=$(submit alice --hold)
	protected=$(submit erin -A a0 -w n8)
	wait_to_start "$protected"
	waiting=$(submit erin)
	# Slurm itself loses a job that it has had no time to save.
	cluster_reconfigure
	watch_cpus
	"$CHURN" soak 900 2 >/dev/null 2>&1 3>&- &
	churn=$!
	RANDOM=1
	for fault in KILL reconfigure KILL reconfigure KILL; do
		[ -e "/proc/$churn" ] || break
		lines_then=$(wc -l <"$CLUSTER_LOG")
		wait_for log_grew_or_ended $((lines_then + 100 + RANDOM % 400)) "$churn"
		if [ "$fault" = KILL ]; then
			controller_restart KILL
		else
			cluster_reconfigure
		fi
	done
	wait "$churn"
	assert_equal "$(job_reason "$held") $(queue_of "$held")" 'JobHeldUser guests.alice'
	assert_equal "$(job_state "$protected") $(job_field "$protected" RestartCnt)" 'RUNNING 0'
	wait_for_reason "$waiting" 'QueueUserLimit*'
	end_job "$protected"
	wait_to_start "$waiting"
	assert_reclaim_works
	assert_rules_held
}

# log_grew_or_ended LINES PID
log_grew_or_ended() {
	(($(wc -l <"$CLUSTER_LOG") > $1)) || [ ! -e "/proc/$2" ]
}
