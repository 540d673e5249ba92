#!/usr/bin/env bats
# PreemptMode=SUSPEND, through restarts, an admin's commands and roll-back.

# shellcheck disable=SC2030,SC2031 # each test sets its own, by suspend_one
# shellcheck disable=SC2016 # for the jobs' shells

load teams

SITE="$ALL_OWNED PreemptMode=SUSPEND"

# suspend_one [OPTION...]: sets victim, whose script is $pid, and claimant
suspend_one() {
	victim=$(occupy_with 'echo $$ >pid; touch ready; exec sleep infinity' "$@")
	pid=$(<"$CLUSTER_SCRATCH/pid")
	claimant=$(occupy alice -A own -c2)
	is_suspended "$victim"
	wait_for is_stopped
}

is_stopped() {
	grep -q '^State:.T' "/proc/$pid/status"
}

node_is_silent() {
	scontrol show node "$1" | grep -q NOT_RESPONDING
}

is_suspended() {
	state_is "$1" SUSPENDED && word_of "$1" suspended >/dev/null
}

assert_resumes() {
	end_job "$claimant"
	wait_for_state "$victim" RUNNING
	wait_for grep -q '^State:.S' "/proc/$pid/status"
	assert_equal "$(job_field "$victim" RestartCnt)" 0
	refute word_of "$victim" suspended
	refute log_has 'overflow|underflow|mis-count|audit: '
}

@test "a victim is suspended, and resumes before the jobs that wait" {
	start "$SITE" --nodes 1 --conf DebugFlags=BurstBuffer
	suspend_one --no-requeue --time=10
	log_has "coppice: suspending JobId=$victim .* for JobId=$claimant .*; grounds: guarantee; work lost: none"
	reason_is "$victim" 'QueueSuspended: for queue owner; it resumes when*'
	assert_contains "$(coppice why "$victim")" 'was suspended for another job'
	waiting=$(submit carol)
	refute grab srun true
	holds_for 3 state_is "$waiting" PENDING
	assert_resumes
	state_is "$waiting" PENDING
	assert_victims
	(($(job_field "$victim" PriorityLong) > 0))
	(($(job_time "$victim" EndTime) - $(job_time "$victim" StartTime) > 602))
}

@test "other cores of the node stay in use, and the victim's are kept" {
	start "$SITE" --nodes 2
	victim=$(occupy bob -N2 --ntasks-per-node=3)
	claimant=$(occupy alice -A own -c4 -w n1)
	is_suspended "$victim"
	occupy carol -w n2
	waiting=$(submit carol)
	holds_for 3 state_is "$waiting" PENDING
	second=$(occupy alice -A own -c3 -w n2)
	end_job "$claimant"
	wait_for_start "$waiting"
	is_suspended "$victim"
	end_job "$second"
	wait_for_state "$victim" RUNNING
	assert_victims
	refute log_has overflow
}

@test "a victim is requeued if its memory, GPU or licence is lacked" {
	for option in --mem=3000 --gres=gpu:1 --licenses=x; do
		start "$SITE" --nodes 1 --gpus 1 --conf Licenses=x:1
		victim=$(occupy bob -c4 "$option")
		assert_served "$(submit alice -A own "$option")" "$victim"
		refute log_has 'coppice: suspending'
	done
}

@test "a whole-node claimant suspends array tasks and an srun" {
	start "$SITE" --nodes 1
	array=$(occupy bob --array=1-2)
	as_user bob srun sh -c 'until [ -e "$0" ]; do sleep 0.2; done' \
		"$CLUSTER_SCRATCH/done" 3>&- &
	wait_for prints 3 count_started
	claimant=$(occupy alice -A own --exclusive)
	assert_equal "$(count_jobs -t SUSPENDED)" 3
	end_job "$claimant"
	wait_for prints 3 count_started
	touch "$CLUSTER_SCRATCH/done"
	wait $!
	has_started "$array"
	assert_victims
}

@test "of an array, only the task that must is suspended" {
	start "$SITE" --nodes 2
	occupy bob --array=1-2 -c4
	occupy alice -A own -w "$(job_nodes 1_2)"
	state_is 1_2 SUSPENDED
	state_is 1_1 RUNNING
}

@test "a heterogeneous victim is requeued" {
	start "$SITE" --nodes 2 --conf SchedulerParameters=bf_interval=1
	victim=$(occupy bob -c4 : -c4)
	wait_for_start "$(submit alice -A own)"
	log_has "coppice: preempting JobId=$victim"
	refute log_has 'coppice: suspending'
}

@test "a later claim on its memory requeues a suspended job, which is not held" {
	start "GraceTime=600
		$SITE" --nodes 1 --conf "$(quick_requeue)"
	suspend_one --mem=3000
	second=$(submit alice -A own --mem=3000)
	assert_served "$second" "$victim"
	refute word_of "$victim" suspended
	end_job "$claimant" "$second"
	wait_for_start "$victim"
}

@test "a suspended job that goes for its GPU frees CPUs that it did not borrow" {
	start 'ExpressPriority=10
		QueueName=fast Accounts=fast Priority=10
		QueueName=owner Accounts=own Capacity=cpu=4,mem=4000M,gres/gpu=2
		QueueName=kept Accounts=kept DisablePreemption=YES
		QueueName=guest Users=* Capacity=cpu=4 PreemptMode=SUSPEND' \
		--nodes 2 --gpus 1
	occupy carol -A kept -c4 -w n2
	victim=$(occupy bob -c4 --gres=gpu:1)
	occupy carol -A fast -c2
	is_suspended "$victim"
	for_cpus=$(submit alice -A own)
	assert_harmless "$for_cpus"
	end_job "$for_cpus"
	assert_served "$(submit alice -A own --gres=gpu:1)" "$victim"
}

@test "a victim stays suspended through restarts, and then resumes" {
	start "$SITE" --nodes 1
	suspend_one
	waiting=$(submit carol)
	for restart in cluster_reconfigure controller_restart 'controller_restart KILL'; do
		$restart
		holds_for 2 is_suspended "$victim"
		state_is "$waiting" PENDING
	done
	assert_resumes
	state_is "$waiting" PENDING
}

@test "a suspension that Slurm had not saved is taken up from the journal" {
	start "$SITE" --nodes 1
	victim=$(occupy_with 'echo $$ >pid; touch ready; exec sleep infinity')
	pid=$(<"$CLUSTER_SCRATCH/pid")
	controller_stop
	cp "$CLUSTER_DIR/state/job_state" "$CLUSTER_DIR/before"
	controller_start
	submit alice -A own
	wait_for is_stopped
	controller_stop KILL
	cp "$CLUSTER_DIR/before" "$CLUSTER_DIR/state/job_state"
	controller_start
	wait_for_log "coppice: resumed JobId=$victim"
	wait_for grep -q '^State:.S' "/proc/$pid/status"
}

@test "the stored forms of a suspension are read" {
	start "ReclaimAfter=600
		$SITE" --nodes 2
	occupy bob --exclusive
	occupy bob --exclusive
	scontrol suspend 2
	since=$(SLURM_TIME_FORMAT=%s scontrol show job 2 | grep -oP 'SuspendTime=\K\d+')
	scontrol update JobId=2 \
		AdminComment="coppice:suspended=for:3,queue:owner,since:$since,priority:77"
	submitted=$(job_time 1 SubmitTime)
	controller_stop
	jq ".suspensions[0].submitted = $submitted" \
		"$TOP/testsuite/formats/coppice_claims.1.suspension" \
		>"$CLUSTER_DIR/state/coppice_claims"
	controller_start
	wait_for_log 'coppice: suspending JobId=1 for JobId=3 of queue owner'
	wait_for_state 2 RUNNING
}

@test "a victim resumes after each step of a roll-back" {
	for policy in "Mode=Limit
		$SITE" "Mode=Report
		$SITE" "$ALL_OWNED" ''; do
		start "$SITE" --nodes 1
		suspend_one
		if [ -n "$policy" ]; then
			echo "$policy" >"$CLUSTER_ETC/coppice.conf"
		else
			rm "$CLUSTER_ETC/coppice.conf"
			cluster_set PreemptType= PreemptMode=
		fi
		cluster_reconfigure
		refute grab srun true
		is_suspended "$victim"
		assert_resumes
	done
}

@test "without the plugins, check names the command that resumes a victim" {
	start "$SITE" --nodes 1
	suspend_one
	refute grep -q 'nothing will resume' <(coppice check 2>&1)
	cluster_set PreemptType= PreemptMode= BurstBufferType= JobSubmitPlugins=
	cluster_reconfigure
	end_job "$claimant"
	assert_contains "$(coppice check 2>&1)" "run: scontrol resume $victim"
	scontrol resume "$victim"
	wait_for grep -q '^State:.S' "/proc/$pid/status"
	refute log_has overflow
}

@test "a report names the job that it would suspend" {
	start "Mode=Report
		$SITE" --nodes 1
	victim=$(occupy bob -c4)
	submit alice -A own
	wait_for_log "coppice: would suspend JobId=$victim "
	state_is "$victim" RUNNING
}

@test "an admin resumes no victim on another job's CPUs, and can suspend it for good" {
	start "$SITE" --nodes 1
	suspend_one
	refute scontrol resume "$victim"
	log_has "JobId=$victim stays suspended: another job has its CPUs"
	assert_resumes
	scontrol suspend "$victim"
	controller_restart
	holds_for 5 state_is "$victim" SUSPENDED
}

@test "a victim whose mark is removed is left to the admin" {
	start "$SITE" --nodes 1
	suspend_one
	scontrol update JobId="$victim" AdminComment=mine
	end_job "$claimant"
	wait_for_log 'stays suspended until "scontrol resume"'
	holds_for 4 state_is "$victim" SUSPENDED
}

@test "a victim that is cancelled leaves its CPUs to others" {
	start "$SITE" --nodes 1
	suspend_one
	waiting=$(submit carol)
	as_user bob scancel "$victim"
	wait_for_start "$waiting"
	refute test -e "/proc/$pid"
}

# Each command follows the release too soon for the next tick.
@test "holding and releasing a victim does not get it its CPUs" {
	start "$SITE" --nodes 1
	victim=$(occupy_with 'echo $$ >pid; touch ready; exec sleep infinity')
	pid=$(<"$CLUSTER_SCRATCH/pid")
	as_user bob scontrol hold "$victim"
	claimant=$(occupy alice -A own -c2)
	as_user bob scontrol release "$victim"
	scontrol update PartitionName=main MaxTime=600
	log_has "release hold on JobId=$victim"
	refute log_has overflow
	for restart in cluster_reconfigure controller_restart; do
		scontrol release "$victim"
		$restart
		is_suspended "$victim"
	done
	scontrol release "$victim"
	wait_for prints 0 job_field "$victim" PriorityLong
	assert_resumes
}

@test "a victim that asked to oversubscribe is requeued" {
	start "PoolName=all Partitions=main,whole
		$SITE" --nodes 1 --conf '
		PartitionName=main Nodes=ALL Default=YES
		PartitionName=whole Nodes=ALL OverSubscribe=EXCLUSIVE'
	victim=$(occupy bob --oversubscribe)
	assert_served "$(submit alice -A own -p whole)" "$victim"
	refute log_has 'coppice: suspending'
}

@test "a victim with --core-spec keeps the cores that it spared" {
	start "$SITE" --nodes 1 --conf AllowSpecResourcesUsage=YES
	suspend_one --core-spec=2
	waiting=$(submit carol)
	holds_for 3 state_is "$waiting" PENDING
	assert_resumes
	state_is "$waiting" PENDING
}

@test "a victim keeps the cores of a node on which it has no task" {
	! slurm_since 25.11 || skip "is about Slurm before 25.11"
	start "$SITE" --nodes 3 --gpus 2
	victim=$(occupy bob -n2 --gpus=6 -m block:block)
	claimant=$(occupy alice -A own -c4 -w n1)
	is_suspended "$victim"
	waiting=$(submit carol -w n3)
	holds_for 3 state_is "$waiting" PENDING
	end_job "$claimant"
	wait_for_state "$victim" RUNNING
	state_is "$waiting" PENDING
	refute log_has overflow
}

@test "a victim is not requeued for memory on a node on which it has no task" {
	! slurm_since 26.05 || skip "is about Slurm before 26.05"
	start "$SITE" --nodes 3 --gpus 2 --memory 4000
	victim=$(occupy bob -n2 --gpus=6 -m block:block --mem=3000)
	occupy alice -A own -c4 -w n3 --mem=2000
	is_suspended "$victim"
}

@test "a claimant takes its own victim's cores, not an earlier victim's" {
	start 'QueueName=a Accounts=a Capacity=50%
		QueueName=b Accounts=b Capacity=25% PreemptMode=SUSPEND
		QueueName=guest Users=* PreemptMode=SUSPEND' --nodes 2
	wide=$(occupy bob -A b -N2 --ntasks-per-node=2)
	victim=$(occupy carol -c2 -w n2)
	first=$(occupy alice -A a -c4 -w n1)
	is_suspended "$wide"
	holds_for 2 state_is "$victim" RUNNING
	occupy bob -A b -c2 -w n2
	is_suspended "$victim"
	holds_for 5 is_suspended "$victim"
	end_job "$first"
	wait_for_state "$wide" RUNNING
	refute log_has overflow
}

# Two jobs have two cores each of both nodes, and are suspended for n1's owner.
@test "a claimant leaves the idle cores of a job that it could not preempt" {
	local order
	for order in 'b guest' 'guest b'; do
		start 'QueueName=a Accounts=a OwnNodes=n1
			QueueName=b Accounts=b Capacity=50% PreemptMode=SUSPEND
			QueueName=c Accounts=c Capacity=50%
			QueueName=guest Users=* PreemptMode=SUSPEND' --nodes 2
		local -A job_of
		for account in $order; do
			job_of[$account]=$(occupy bob -A "$account" -N2 --ntasks-per-node=2)
		done
		owner=$(occupy alice -A a -c4 -w n1)
		occupy carol -A c -c2 -w n2
		end_job "$owner"
		wait_for_state "${job_of[b]}" RUNNING
		is_suspended "${job_of[guest]}"
	done
}

@test "a claimant awaits its victim rather than take such cores, after a restart too" {
	start 'QueueName=a Accounts=a OwnNodes=n1
		QueueName=b Accounts=b Capacity=50% PreemptMode=SUSPEND
		QueueName=c Accounts=c Capacity=50%
		QueueName=guest Users=* GraceTime=600' --nodes 2
	wide=$(occupy bob -A b -N2 --ntasks-per-node=2)
	victim=$(as_user bob sbatch --parsable --output=/dev/null -c2 -w n2 \
		--wrap "trap '' TERM; exec sleep infinity")
	wait_for_start "$victim"
	owner=$(occupy alice -A a -c4 -w n1)
	is_suspended "$wide"
	claimant=$(submit carol -A c -c2 -w n2)
	wait_for_victims "$victim"
	wait_for grep -qP "\"spared\": ?\\[ ?$wide\\b" "$CLUSTER_DIR/state/coppice_claims"
	controller_restart
	holds_for 4 state_is "$claimant" PENDING
	scancel --signal=KILL "$victim"
	wait_for_start "$claimant"
	end_job "$owner"
	wait_for_state "$wide" RUNNING
}

@test "a victim waits while an admin has its claimant suspended" {
	start "$SITE" --nodes 1
	suspend_one
	scontrol suspend "$claimant"
	holds_for 5 is_suspended "$victim"
	refute scontrol resume "$victim"
	scontrol resume "$claimant"
	assert_resumes
}

@test "a victim is told in its output, and keeps its reason through an update" {
	start "$SITE" --nodes 1
	suspend_one --time=10
	wait_for grep -q "coppice: job $victim is suspended for queue owner, and resumes" \
		"$CLUSTER_SCRATCH/output"
	as_user bob scontrol update JobId="$victim" TimeLimit=5
	wait_for_reason "$victim" 'QueueSuspended: for queue owner; *'
}

@test "a suspended srun is told" {
	start "$SITE" --nodes 1
	as_user bob srun -c4 sleep infinity 2>"$CLUSTER_SCRATCH/said" 3>&- &
	wait_for prints 1 count_started
	occupy alice -A own
	wait_for grep -q 'coppice: job 1 is suspended' "$CLUSTER_SCRATCH/said"
}

@test "a completing job delays a victim only if it had the victim's cores" {
	local epilog=$SANDBOX_DIR/epilog
	printf '#!/bin/sh\nwhile [ -e %s$SLURM_JOB_ID ]; do /bin/sleep 0.2; done\n' \
		"$CLUSTER_SCRATCH/slow" >"$epilog"
	chmod 755 "$epilog"
	start "$SITE" --nodes 1 --conf "Epilog=$epilog"
	victim=$(occupy bob -c3)
	other=$(occupy alice -A own)
	claimant=$(occupy alice -A own -c3)
	touch "$CLUSTER_SCRATCH/slow"{"$other","$claimant"}
	scancel "$other" "$claimant"
	holds_for 5 is_suspended "$victim"
	rm "$CLUSTER_SCRATCH/slow$claimant"
	wait_for_state "$victim" RUNNING
	state_is "$other" COMPLETING
	rm "$CLUSTER_SCRATCH/slow$other"
}

@test "an admin wakes a victim whose slurmd has missed its resumption" {
	start "$SITE" --nodes 2
	victim=$(occupy_with 'echo $$ >pid; touch ready; exec sleep infinity' -N2)
	pid=$(<"$CLUSTER_SCRATCH/pid")
	claimant=$(occupy alice -A own -w n2)
	wait_for is_stopped
	kill "$(_daemon_pid slurmd-n1)"
	wait_for _daemon_is_gone slurmd-n1
	end_job "$claimant"
	wait_for_state "$victim" RUNNING
	wait_for -t 60 node_is_silent n1
	_daemon_start slurmd-n1 slurmd -D -N n1
	wait_for refute node_is_silent n1
	holds_for 2 is_stopped
	scontrol update 'NodeName=n[1-2]' State=DRAIN Reason=resuming
	scontrol suspend "$victim"
	holds_for 5 is_stopped
	scontrol resume "$victim"
	scontrol update 'NodeName=n[1-2]' State=RESUME
	wait_for grep -q '^State:.S' "/proc/$pid/status"
}
