#!/usr/bin/env bats
# To change or give up a claim gets a queue no more victims than its guarantee.

load reclaim

FORFEITED='QueueReclaiming: waiting for the victims of a changed or cancelled job*'

# start_small TIMES: guests $on_n1 and $on_n2, and a claim for one CPU of n1
start_small() {
	start "$1
		QueueName=owner Accounts=own Capacity=cpu=1
		QueueName=guest Users=*" --nodes 2
	on_n1=$(occupy bob -w n1 --exclusive)
	on_n2=$(occupy bob -w n2 --exclusive)
	owner=$(submit alice -A own -w n1)
	wait_for_victims "$on_n1"
}

@test "a claim that is moved takes nobody until its victim has gone" {
	start_small GraceTime=600
	as_user alice scontrol update "JobId=$owner" ReqNodeList=n2
	wait_for_reason "$owner" "$FORFEITED"
	assert_victims "$on_n1"
	scancel "$on_n1"
	wait_for_victims "$on_n1" "$on_n2"
}

@test "nor does a job that takes the place of a cancelled or held claimant" {
	for give_up in scancel 'scontrol hold'; do
		start_small GraceTime=600
		# shellcheck disable=SC2086 # words
		as_user alice $give_up "$owner"
		wait_for_reason "$(submit alice -A own -w n2)" "$FORFEITED"
		assert_victims "$on_n1"
	done
}

@test "a changed claimant waits ReclaimAfter anew" {
	start_small 'GraceTime=600 ReclaimAfter=6'
	changed=$(date +%s)
	as_user alice scontrol update "JobId=$owner" ReqNodeList=n2
	scancel "$on_n1"
	wait_for_victims "$on_n1" "$on_n2"
	(($(job_time "$on_n2" PreemptTime) - changed >= 6))
}

@test "a change that needs no other victim keeps the room" {
	start_small 'GraceTime=600 ReclaimAfter=3'
	as_user alice scontrol update "JobId=$owner" Comment=renamed
	wait_for_reason "$owner" 'QueueReclaiming: waiting for 1 job to end'
	scancel "$on_n1"
	assert_served "$owner" "$on_n1"
}
