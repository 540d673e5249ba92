#!/usr/bin/env bats
# The signal and the line that a victim gets, and how long its grace is.

load reclaim

SAVES='trap "touch warned; exit" USR1; touch ready; sleep 600 & wait'

grace_of() {
	echo $(($(job_time "$1" EndTime) - $(job_time "$1" PreemptTime)))
}

# told JOB TEXT: the output has that job's line, once
told() {
	prints 1 grep -cE "coppice: job $1 is preempted$2, and ends at \
[0-9]{2}:[0-9]{2}:[0-9]{2}" "$CLUSTER_SCRATCH/output"
}

# interact srun|salloc [OPTION...] COMMAND: as bob, until it touches "ready"
interact() {
	as_user bob env --chdir="$CLUSTER_SCRATCH" "$1" --exclusive "${@:2}" \
		&>"$CLUSTER_SCRATCH/output" 3>&- &
	wait_for test -e "$CLUSTER_SCRATCH/ready"
}

@test "--signal=B: reaches the script, with nothing in PreemptParameters" {
	start "GraceTime=600
		$ALL_OWNED" --nodes 1
	guest=$(occupy_with "$SAVES" --signal=B:USR1@90)
	assert_served "$(submit alice -A own)" "$guest"
	[ -e "$CLUSTER_SCRATCH/warned" ]
	wait_for_state "$guest" PENDING
}

@test "--signal without B: reaches the steps, and not the script" {
	start "GraceTime=600
		$ALL_OWNED" --nodes 1
	guest=$(occupy_with "trap 'touch script' USR1
		srun $(step_until USR1)" --signal=USR1)
	assert_served "$(submit alice -A own)" "$guest"
	[ -e "$CLUSTER_SCRATCH/warned" ]
	[ ! -e "$CLUSTER_SCRATCH/script" ]
	wait_for_state "$guest" PENDING
}

@test "the grace is the signal's lead, between GraceTime and MaxGraceTime" {
	start "GraceTime=100
		QueueName=long MaxGraceTime=300
		QueueName=long.leaf Accounts=long
		$ALL_OWNED" --nodes 1
	short=$(submit bob -t 60 -A long --signal=B:CONT@50)
	middle=$(submit bob -t 60 -A long --signal=B:CONT@200)
	long=$(submit bob -t 60 -A long --signal=B:CONT@900)
	by_default=$(submit bob -t 60 --signal=B:CONT@900)
	wait_for_start "$short" "$middle" "$long" "$by_default"
	submit alice -A own --exclusive
	wait_for_victims "$short" "$middle" "$long" "$by_default"
	assert_equal "$(grace_of "$short") $(grace_of "$middle")" '100 200'
	assert_equal "$(grace_of "$long") $(grace_of "$by_default")" '300 100'
}

@test "a batch victim has one line in its output, even with no grace" {
	start "$ALL_OWNED" --nodes 1
	guest=$(occupy_with 'touch ready; sleep 600' --array=7)
	assert_served "$(submit alice -A own)" "${guest}_7"
	told "${guest}_7" ' for queue owner'
}

@test "srun without --signal is told, and runs on until its grace is over" {
	start "GraceTime=6
		$ALL_OWNED" --nodes 1
	interact srun "$(step_until TERM)"
	owner=$(submit alice -A own)
	wait_for told 1 ' for queue owner'
	ends=$(grep -oP 'ends at \K[0-9:]+' "$CLUSTER_SCRATCH/output")
	assert_served "$owner" 1
	(($(<"$CLUSTER_SCRATCH/warned") % 86400 >= $(date -d "$ends" +%s) % 86400))
	assert_equal "$(job_state 1)" PREEMPTED
}

@test "srun with --signal gets it" {
	start "GraceTime=600
		$ALL_OWNED" --nodes 1
	interact srun --signal=USR1 "$(step_until USR1)"
	assert_served "$(submit alice -A own)" 1
	[ -e "$CLUSTER_SCRATCH/warned" ]
}

@test "salloc is told, and completes if it finishes in its grace" {
	start "GraceTime=600
		$ALL_OWNED" --nodes 1
	interact salloc srun bash -c 'touch ready
		until grep -q preempted output; do sleep 0.1; done'
	assert_served "$(submit alice -A own)" 1
	told 1 ' for queue owner'
	wait_for_state 1 COMPLETED
}

@test "under PrivateData nothing that the victim's owner sees names the claimant" {
	start "GraceTime=600
		$ALL_OWNED" --nodes 1 --conf PrivateData=jobs
	guest=$(occupy_with 'touch ready; sleep 600')
	owner=$(submit alice -A own)
	wait_for told "$guest" ''
	assert_contains "$(as_user bob scontrol show job "$guest")" \
		'coppice:preempted=for:0,queue:-,grounds:guarantee,'
	assert_contains "$(as_user bob coppice why "$guest")" 'for another job'
	controller_restart
	wait_for_reason "$owner" 'QueueReclaiming: waiting for 1 job to leave'
}

@test "the log gives the figures for each of the grounds" {
	start 'ExpressPriority=5
		QueueName=lab Capacity=cpu=8
		QueueName=lab.a Accounts=lab
		QueueName=fast Accounts=fast Priority=5
		QueueName=home Accounts=home OwnNodes=n1
		QueueName=guest Users=*' --nodes 3
	occupy bob --array=1-3 --exclusive
	wait_for prints 3 count_started
	occupy alice -A home --exclusive
	log_has 'guest \(a guest\) .* home \(OwnNodes of home\); grounds: own-nodes'
	occupy alice -A fast --exclusive
	log_has 'guest \(priority 0\) .* fast \(priority 5\); grounds: express'
	occupy alice -A lab --exclusive
	log_has 'guest \(cpu=4 used, guaranteed 0\) .* lab.a \(lab: cpu=0 used \+ 4 asked, guaranteed 8\); grounds: guarantee'
}
