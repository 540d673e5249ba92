#!/usr/bin/env bats
# coppice replay, on histories small enough to work out by hand.
# Runs no plugin.

load helpers
load replay

borrower_and_owner() {
	history "${1:-}" "1 bob b 0 7200 cpu=8,node=2 ${2:-}" \
		"2 ann a 3600 600 cpu=4,node=1 ${2:+.}"
}

@test "an owner takes its share back, and every figure follows" {
	borrower_and_owner
	replay
	assert_equal "$(runs 1)" '0-3690:preempted 4290-11490:finished'
	assert_equal "$(runs 2)" '3690-4290:finished'
	assert_equal "$(figure '[.jobs, .finished, .mean_delay, .p99_delay,
		.preemptions, .lost.cpu, .claims, .mean_claim_wait]')" \
		'[2,2,2190,4290,1,8.2,1,90]'
	assert_equal "$(figure '.used.cpu * 3600 | round')" \
		$((8 * (3690 + 7200) + 4 * 600))
	assert_equal "$(figure '.queues[] | select(.name == "b") |
		[.borrowed.cpu, .lost.cpu, .mean_delay]')" '[12.1,8.2,4290]'
	assert_equal "$(head -n 2 runs.csv | tr '\n' ' ')" \
		"policy,job,queue,submit,start,end,outcome,nodes policy.conf,1,b,$T,$T,$((T + 3690)),preempted,n[1-2] "
}

@test "a checkpoint saves work, and a job's own comes before the option" {
	borrower_and_owner
	replay --checkpoint 01:00:00
	assert_equal "$(runs 1)" '0-3690:preempted 4290-7890:finished'
	assert_equal "$(figure '[.lost.cpu, .p99_delay]')" '[0.2,690]'
	borrower_and_owner Comment x,checkpoint=00:50:00
	replay --checkpoint 01:00:00
	assert_equal "$(runs 1)" '0-3690:preempted 4290-8490:finished'
}

@test "a victim that is suspended loses no work" {
	history '' '1 bob b 0 7200 cpu=8,mem=200M,node=2' \
		'2 ann a 3600 600 cpu=4,mem=100M,node=1'
	sed -i '/=b /s/$/ PreemptMode=SUSPEND/' policy.conf
	replay
	assert_equal "$(runs 1)" '0-3660:suspended 4260-7800:finished'
	assert_equal "$(figure '[.p99_delay, .preemptions, .lost.cpu // 0]')" '[600,1,0]'
	assert_equal "$(figure '.used.cpu * 3600 | round')" $((8 * 7200 + 4 * 600))
}

@test "Mode=Report preempts, limits and refuses nothing" {
	history '' '1 bob b 0 7200 cpu=8,node=2' '2 ann a 3600 600 cpu=4,node=1' \
		'3 eve none 3600 600 cpu=4,node=1'
	printf '%s\n' Mode=Report 'Limit=Running User=* Max=cpu=1' >>policy.conf
	replay
	assert_equal "$(runs 1) $(runs 2) $(runs 3)" \
		'0-7200:finished 7200-7800:finished 7200-7800:finished'
}

@test "a victim that is cancelled never finishes, and the notes say so" {
	borrower_and_owner
	sed -i '2s/$/ PreemptMode=CANCEL/' policy.conf
	replay
	assert_equal "$(runs 1)" '0-3690:preempted'
	assert_equal "$(figure '[.jobs, .finished, .cancelled]')" '[2,1,1]'
	assert_contains "$(<result.json)" '1 job could not be requeued'
}

@test "what was recorded comes first, and the worst-off jobs are named" {
	history 'Start|End|NodeList' '1 bob b 0 7200 cpu=8,node=2 +0 +7200 n[1-2]' \
		'2 ann a 3600 600 cpu=4,node=1 +7200 +7800 n2'
	replay
	assert_equal "$(jq -c '.runs | map([.policy, .mean_delay, .used.cpu > 16])' \
		result.json)" '[["recorded",1800,true],["policy.conf",2190,true]]'
	assert_equal "$(figure '.worst | map([.job, .user, .delay, .first_delay])')" \
		'[["1","bob",4290,0]]'
	assert_contains "$(<runs.csv)" \
		"recorded,2,a,$((T + 3600)),$((T + 7200)),$((T + 7800)),finished,n2"
}

@test "a job that could never run is counted with its cause, and blocks nobody" {
	echo 'PartitionName=short Nodes=ALL MaxTime=5' >>slurm.conf
	echo 'QueueName=c Accounts=c State=DOWN' >>policy.conf
	history 'Partition|TimelimitRaw' '1 ann a 0 9 cpu=12,node=3 main 9' \
		'2 ann a 0 9 cpu=1,mem=9G,node=1 main 9' '3 ann z 0 9 cpu=1 main 9' \
		'4 ann a 0 9 cpu=1 gone 9' '5 ann a 0 9 cpu=1 short 9' \
		'6 ann a 0 9 cpu=1,gres/gpu=1 main 9' '7 ann c 0 9 cpu=1 main 9' \
		'8 ann a 0 9 cpu=1 main 9' '9 ann a 0 never cpu=1 main 9'
	replay
	assert_equal "$(runs 8)" '0-9:finished'
	assert_equal "$(figure '[.jobs, .finished, (.never_ran | map(.count) | add)]')" \
		'[8,1,7]'
	run -0 coppice replay -f policy.conf --cluster slurm.conf jobs.txt
	for cause in 'too large' 'no queue takes' 'no partition gone' MaxTime \
		'no such GRES' 'c starts no jobs' 'line 10'; do
		assert_contains "$(tr -s ' \n' ' ' <<<"$output")" "$cause"
	done
}

@test "Eligible, memory, windows and a queue's time limit are heeded" {
	printf '%s\n' 'WindowName=night Hours=20:00-23:00' \
		'QueueName=c Accounts=c When=night' \
		'QueueName=d Accounts=d MaxTime=1' >>policy.conf
	history Eligible '1 ann a 0 100 cpu=1,mem=3000M,node=1 +500' \
		'2 ann a 510 100 cpu=2,mem=6000M,node=2 +510' \
		'3 ann c 0 100 cpu=1 +0' '4 ann d 0 100 cpu=1 +0'
	replay
	assert_equal "$(runs 1) $(runs 2) $(runs 3) $(runs 4)" \
		'500-600:finished 600-700:finished 72000-72100:finished 0-60:finished'
	assert_equal "$(figure .cut_short)" 1
}

@test "a job runs past its own limit as it did, and may take no time" {
	history TimelimitRaw '1 ann a 0 85 cpu=1 1' '2 ann a 0 0 cpu=1 1'
	replay
	assert_equal "$(runs 1) $(runs 2)" '0-85:finished 0-0:finished'
	assert_equal "$(figure '[.mean_delay, (.used.cpu * 3600 | round)]')" '[0,85]'
}

@test "a heterogeneous job starts whole" {
	history '' '1 ann a 0 100 cpu=4,node=1' '2+0 ann a 5 50 cpu=4,node=1' \
		'2+1 ann a 5 50 cpu=4,node=1'
	replay
	assert_equal "$(runs 2+0)" "$(runs 2+1)"
	assert_equal "$(figure '.finished == 3 and .p99_delay >= 95')" true
}

@test "backfill and priorities follow slurm.conf" {
	echo 'QueueName=all Users=*' >policy.conf
	history TimelimitRaw '1 ann a 0 600 cpu=4,node=1 10' \
		'2 ann a 5 600 cpu=8,node=2 10' '3 bob b 10 60 cpu=4,node=1 2' \
		'4 bob b 10 60 cpu=4,node=1 20'
	replay
	assert_equal "$(runs 2) $(runs 3) $(runs 4)" \
		'600-1200:finished 29-89:finished 1200-1260:finished'
	echo SchedulerType=sched/builtin >>slurm.conf
	replay
	assert_equal "$(runs 3)" '1200-1260:finished'
	printf '%s\n' PriorityWeightJobSize=1000 PriorityFavorSmall=YES >>slurm.conf
	replay
	assert_equal "$(runs 3) $(runs 4)" '10-70:finished 70-130:finished'
}

@test "backfill keeps nodes only for the first tasks of an array" {
	echo 'QueueName=all Users=*' >policy.conf
	history TimelimitRaw '1 ann a 0 120 cpu=4,node=1 2' \
		'2 ann a 0 240 cpu=2,node=1 4' '3_1 ann a 5 900 cpu=4,node=1 15' \
		'3_2 ann a 5 900 cpu=4,node=1 15' '4 bob b 10 60 cpu=1,node=1 10'
	replay
	assert_equal "$(runs 4)" '1020-1080:finished'
	echo SchedulerParameters=bf_max_job_array_resv=1 >>slurm.conf
	replay
	assert_equal "$(runs 4)" '29-89:finished'
}

@test "a job gets the tightest switch of topology.conf" {
	sed -i 's/n\[1-2\]/n[1-5]/; 1i TopologyPlugin=topology/coppice' slurm.conf
	printf '%s\n' 'SwitchName=a Nodes=n[1-3]' 'SwitchName=b Nodes=n[4-5]' \
		'SwitchName=top Switches=a,b' >topology.conf
	history '' '1 ann a 0 9 cpu=8,node=2'
	replay
	assert_contains "$(<runs.csv)" 'finished,n[4-5]'
}

@test "--start and --end choose the jobs, and the others are counted" {
	history '' '1 ann a 0 9 cpu=1' '2 ann a 90000 9 cpu=1' '3 ann a 180000 9 cpu=1'
	replay --start 2026-11-02 --end 2026-11-03
	assert_equal "$(jq -c '[.runs[0].jobs, .omitted[0].count]' result.json)" '[1,2]'
	run -1 replay --start 2026-12-01
	assert_contains "$output" 'no job to replay'
}

@test "a trace's header gives the cluster" {
	printf '%s\n' '; MaxProcs: 10' '; MaxNodes: 3' \
		'1 0 -1 100 10 -1 -1 10 200 -1 1 3 7 -1 -1 -1 -1 -1' \
		'2 5 -1 100 1 -1 -1 1 200 -1 1 3 7 -1 -1 -1 -1 -1' >trace.swf
	echo 'QueueName=seven Accounts=g7' >policy.conf
	coppice replay -f policy.conf --json - <trace.swf >result.json
	assert_equal "$(figure '[.finished, .p99_delay, .queues[0].name]')" \
		'[2,95,"seven"]'
	run -1 coppice replay -f policy.conf <(tail -n 2 trace.swf)
	assert_contains "$output" --cluster
}

@test "names stay text in the CSV" {
	borrower_and_owner
	cp policy.conf $'=1+1,"x"\e.conf'
	replay -f $'=1+1,"x"\e.conf'
	assert_contains "$(<runs.csv)" $'\n"\'=1+1,""x""\\x1b.conf",1,b,'
}

@test "the same input gives the same output, with a long backlog too" {
	"$TOP/contribs/make-history" --jobs 1500 --load 10000 .
	printf '%s\n' PriorityWeightAge=100 PriorityWeightFairshare=1000 >>slurm.conf
	cp shared.conf policy.conf
	replay
	cat result.json runs.csv >first
	replay
	cat result.json runs.csv | cmp - first
	assert_equal "$(figure .finished)" 1500
	assert_contains "$(<result.json)" 'over 500 jobs waited'
}

@test "only a terminal gets a progress bar" {
	borrower_and_owner
	run -0 --separate-stderr replay
	# shellcheck disable=SC2154 # bats sets it
	assert_equal "$stderr" ''
	run -0 script -qec \
		'coppice replay -f policy.conf --cluster slurm.conf jobs.txt' /dev/null
	assert_contains "$output" '#] 100% policy.conf'
}

@test "mistakes are named" {
	borrower_and_owner
	run -2 replay --checkpoint soon
	run -2 replay --start 2026-11-02 --end 2026-11-01
	run -2 replay other.txt
	run -1 replay --runs /dev/full
	assert_contains "$output" 'cannot write /dev/full'
	run -1 replay --cluster nowhere.conf
	assert_contains "$output" nowhere.conf
	echo 'QueueName=c Capasity=1' >>policy.conf
	run -1 replay
	assert_contains "$output" policy.conf:3
}

@test "on a login node it needs only a policy, and no root" {
	cluster_start --accounting --plugins none --nodes 2
	as_user alice srun -A a true
	as_user bob srun -A b -N2 true
	cp policy.conf "$CLUSTER_SCRATCH"
	replay_own() {
		as_user alice coppice replay --json "$@" --start now-1hour \
			--end now+1hour >result.json
	}
	has_both() {
		replay_own -f "$CLUSTER_SCRATCH/policy.conf" &&
			prints '["a","b"]' figure '[.queues[] | select(.finished == 1).name]'
	}
	wait_for has_both
	replay_own
	assert_equal "$(jq -c '.runs | map([.policy, .finished])' result.json)" \
		'[["recorded",2],["stock Slurm",2]]'
}
