#!/usr/bin/env bats
# coppice report, and the counters of coppice metrics, on a live controller.

load report

# A line for each run: state, first submission, start, seconds, CPUs and GPUs
accounted_runs() {
	SLURM_TIME_FORMAT=%s sacct --allusers --allocations --duplicates --noheader \
		--parsable2 --starttime=now-1day \
		--format=JobIDRaw,State,Submit,Start,ElapsedRaw,AllocCPUS,AllocTRES |
		sort -t '|' -k 3n | awk -F '|' '
		!($1 in first) { first[$1] = $3 }
		{
			gpus = match($7, /gres\/gpu=[0-9]+/) ? substr($7, RSTART + 9, RLENGTH - 9) : 0
			split($2, state, " ")
			print state[1], first[$1], $4, $5, $6, gpus
		}'
}

# accounted AWK-EXPRESSION: its sum over the runs
accounted() {
	accounted_runs | awk "{ sum += $1 } END { print sum + 0 }"
}

assert_within_a_percent() {
	echo "$1: $2 by Coppice, $3 by sacct"
	awk -v ours="$2" -v theirs="$3" \
		'BEGIN { exit !(theirs > 0 && (ours - theirs) ^ 2 <= (theirs / 100) ^ 2) }'
}

batch() {
	as_user "$1" sbatch --parsable --output=/dev/null "${@:2}"
}

# shellcheck disable=SC2016 # for awk
@test "the totals agree with sacct's, through preemptions and a restart" {
	start "$HALVES" --nodes 2 --gpus 2 --accounting --conf "$(quick_requeue)
AccountingStorageTRES=gres/gpu"
	for _ in {1..5}; do
		as_user bob srun --gpus=1 true
	done
	batch bob --array=1-12 -c 2 --wait --wrap 'sleep $((SLURM_ARRAY_TASK_ID % 3))'
	batch bob --wait --wrap 'sleep 2' -c 3 : --gpus=2
	for _ in 1 2; do
		wait_for_start "$(batch bob --exclusive --gpus=2 \
			--wrap '[ "$SLURM_RESTART_COUNT" ] || sleep 12')"
	done
	let_pass 2
	as_user alice srun --account=own --exclusive sleep 1
	cluster_reconfigure
	controller_stop
	let_pass 3
	controller_start
	wait_for -t 90 prints 0 count_jobs
	wait_for prints 22 accounted '$1 == "COMPLETED"'

	assert_equal "$(figure '[.jobs, .finished, .preemptions] | join(" ")')" '22 22 1'
	assert_equal "$(figure '.queues[0].claims')" 1
	assert_within_a_percent 'CPU seconds' "$(cpu_seconds used)" "$(accounted '$4 * $5')"
	assert_within_a_percent 'GPU seconds' "$(figure '.used["gres/gpu"] * 3600')" \
		"$(accounted '$4 * $6')"
	assert_within_a_percent 'CPU seconds lost' "$(cpu_seconds lost)" \
		"$(accounted '($1 == "PREEMPTED") * $4 * $5')"
	assert_within_a_percent 'seconds of delay' "$(figure '.mean_delay * .finished')" \
		"$(accounted '($1 == "COMPLETED") * ($3 - $2)')"
	assert_equal "$(figure '.capacity.cpu * 3600 / (.end - .start) * 100 | round')" 800
	assert_equal "$(figure '[.queues[] | .lent.cpu > 0, .borrowed.cpu > 0] | join(" ")')" \
		'true false false true'
}

@test "a reconfigure and a stop lose no second, no job and no counter" {
	start "$ALL_OWNED" --nodes 1 --gpus 1
	preempt_bob --gpus=1 --no-requeue
	lost=$(run_seconds "$victim")
	cluster_reconfigure
	end_job "$claimant"
	as_user bob srun true
	controller_restart
	assert_equal "$(figure '[.jobs, .finished, .preemptions] | join(" ")')" '3 2 1'
	assert_equal "$(cpu_seconds used -q owner)" $((4 * $(run_seconds "$claimant")))
	assert_equal "$(cpu_seconds lost)" $((4 * lost))
	assert_equal "$(counter queue_preemptions_total guest)" 1
	assert_equal "$(counter queue_time_to_reclaim_seconds_count owner)" 1
	assert_equal "$(counter queue_work_lost_cpuhours_total guest | jq '. * 3600 | round')" $((4 * lost))
	assert_equal "$(counter queue_work_lost_gpuhours_total guest | jq '. * 3600 | round')" "$lost"
}

@test "a victim that ends by itself in its grace has lost nothing" {
	start "GraceTime=600
$ALL_OWNED" --nodes 1
	victim=$(occupy_with 'touch ready; until [ -e finish ]; do sleep 0.1; done')
	claimant=$(submit alice --account=own --exclusive)
	wait_for_victims "$victim"
	touch "$CLUSTER_SCRATCH/finish"
	wait_for_start "$claimant"
	assert_equal "$(figure '[.finished, .preemptions, .lost.cpu] | join(" ")')" '1 0 0'
}

@test "under Mode=Report, what Slurm's own preemption loses is counted" {
	start "Mode=Report
$ALL_OWNED" --nodes 1 --conf 'PreemptType=preempt/partition_prio
PreemptMode=CANCEL
PartitionName=main Nodes=ALL Default=YES PriorityTier=1
PartitionName=urgent Nodes=ALL PriorityTier=2'
	victim=$(occupy bob --exclusive)
	wait_for_age "$victim" 2
	occupy alice --account=own --partition=urgent --exclusive
	assert_equal "$(figure .preemptions -q guest)" 1
	assert_equal "$(cpu_seconds lost)" $((4 * $(run_seconds "$victim")))
}

@test "a queue that is renamed keeps its past under the old name" {
	start 'QueueName=lab Capacity=100%
QueueName=lab.old Users=* Capacity=100%' --nodes 1
	as_user bob srun sleep 1
	before=$(cpu_seconds used)
	sed -i s/lab.old/lab.new/ "$CLUSTER_ETC/coppice.conf"
	cluster_reconfigure
	as_user bob srun sleep 1
	assert_equal "$(figure '[.queues[] | .name, .jobs] | join(" ")' -q lab)" 'lab.old 1 lab.new 1'
	assert_equal "$(cpu_seconds used -q lab.old)" "$before"
	run -1 coppice report -q lab.other
	assert_contains "$output" 'there is no queue lab.other'
}

@test "PrivateData shows a user only the queues where they have jobs" {
	start 'QueueName=owner Accounts=own Capacity=50%
QueueName=users Users=* AutoCreate=User' --nodes 1 --conf PrivateData=usage
	as_user alice srun --account=own sleep 1
	occupy bob
	occupy carol
	run -0 as_user bob coppice report --json
	assert_equal "$(jq -c '.runs[0] | [.jobs, .queues[].name]' <<<"$output")" '[1,"users.bob"]'
	assert_contains "$output" PrivateData
	run -1 as_user bob coppice report -q users.carol
	assert_contains "$output" 'there is no queue'
	assert_equal "$(figure .jobs)" 3
	cluster_set PrivateData=partitions
	cluster_reconfigure
	run -1 as_user bob coppice report
	assert_contains "$output" 'only to operators'
}

@test "the stored sample gives tables, JSON and a page, for any of its hours" {
	export TZ=UTC0
	cluster_create --nodes 1 --coppice "$HALVES"
	mkdir "$STORE"
	cp "$TOP/testsuite/formats/coppice_totals.1" "$STORE/2026-11-02"
	cp "$TOP/testsuite/formats/coppice_totals.1" "$STORE/current"
	cluster_boot
	november=(--start 2026-11-02 --end 2026-11-03)
	assert_equal "$(figure '[.used.cpu, .lost["gres/gpu"], .mean_delay, .queues[0].lent.cpu] |
		join(" ")' "${november[@]}")" '36 0.5 317.5 8'
	assert_equal "$(figure .used.cpu --start 2026-11-02T01:30 --end 2026-11-02T02:00)" 12
	run -0 coppice report "${november[@]}" --html "$CLUSTER_SCRATCH/page.html"
	assert_contains "$output" physics
	grep -q physics "$CLUSTER_SCRATCH/page.html"
	assert_equal "$(figure '.queues[1].series.used[:3] | join(" ")' "${november[@]}" \
		--html "$CLUSTER_SCRATCH/page.html")" '3 3 2'
	run -0 coppice report --end 2020-01-01
	assert_contains "$output" 'no totals for this period'
	assert_contains "$output" '2019-12-01 00:00 to 2020-01-01 00:00'
	run -0 coppice report --start 2099-01-01 --end 2099-02-01
	assert_contains "$output" '2099-01-01 00:00 to 2099-02-01 00:00'
	run -1 coppice report --html /missing/page.html
	assert_contains "$output" 'cannot write /missing/page.html'
}

@test "wrong dates are refused before slurmctld is asked" {
	run -2 coppice report --start soon
	assert_contains "$output" 'soon is not a date'
	run -2 coppice report --start 2026-12 --end 2026-11-01
	assert_contains "$output" '--start must be before --end'
}

@test "each run of a scrontab job finishes, with a delay from when it was due" {
	start "$ALL_OWNED" --nodes 1 --conf ScronParameters=enable
	as_user bob scrontab - <<-END
		#SCRON --output=/dev/null --chdir=$CLUSTER_SCRATCH
		* * * * * /bin/date +%-S >second
	END
	wait_for -t 90 test -s "$CLUSTER_SCRATCH/second"
	wait_for_reason "$(squeue -ho %i)" BeginTime
	assert_equal "$(figure .finished)" 1
	[ "$(figure .mean_delay)" -le "$(<"$CLUSTER_SCRATCH/second")" ]
}
