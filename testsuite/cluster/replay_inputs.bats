#!/usr/bin/env bats
# coppice replay, on histories, clusters and policies that are out of the ordinary.
# Runs no plugin.

load helpers
load replay

# causes: prints why jobs never ran in the last column, with their counts
causes() {
	figure '.never_ran[] | "\(.count) \(.cause)"'
}

# many COUNT AWK-EXPRESSION: adds jobs of ann's, a minute apart. The expression
# gives the columns from ReqTRES on, by the job's number i.
many() {
	awk -v n="$1" -v t="$T" 'BEGIN { for (i = 1; i <= n; i++)
		print i "|ann|a|" t + 60 * i "|30|" ('"$2"') }' >>jobs.txt
}

@test "the least columns do, in each combination" {
	local id time size
	for id in JobID JobIDRaw; do
		for time in Elapsed=01:00:00 ElapsedRaw=3600 \
			"Start|End=$T|$((T + 3600))"; do
			for size in ReqTRES=cpu=6 AllocTRES=cpu=6 NCPUS=6; do
				printf '%s\n' "${size%%=*}|${time%=*}|Submit|$id" \
					"${size#*=}|${time#*=}|$T|1" >jobs.txt
				coppice replay --cluster slurm.conf --json jobs.txt \
					>result.json
				assert_equal "$(figure '[.finished, .used.cpu]')" '[1,6]'
			done
		done
	done
}

@test "a job that names no partition goes to the only one" {
	sed -i 's/ Default=YES//' slurm.conf
	history '' '1 ann a 0 9 cpu=1'
	replay
	assert_equal "$(runs 1)" '0-9:finished'
	echo 'PartitionName=other Nodes=ALL' >>slurm.conf
	replay
	assert_contains "$(causes)" 'has no default'
}

@test "a job that had nodes of several sizes runs on them again" {
	sed -i 's/n\[1-2\]/n1/; $i NodeName=n2 CPUs=12 RealMemory=24000' slurm.conf
	history '' '1 ann a 0 3600 cpu=16,mem=28000M,node=2' \
		'2 ann a 3600 3600 cpu=8,mem=28000M,node=2' \
		'3 ann a 0 9 cpu=8,mem=28002M,node=2' '4 ann a 0 9 cpu=18,node=2'
	replay
	assert_equal "$(runs 1) $(runs 2)" '0-3600:finished 3600-7200:finished'
	assert_equal "$(figure '[.used.cpu, .finished]')" '[24,2]'
}

@test "a job with GPUs and no node count gets nodes enough in its partition" {
	sed -i '/^NodeName/s/$/ Gres=gpu:2/; s/=ALL/=n[1-2]/' slurm.conf
	echo 'NodeName=other CPUs=64 Gres=gpu:8' >>slurm.conf
	history '' '1 ann a 0 9 cpu=2,gres/gpu=4' '2 ann a 60 9 cpu=8,gres/gpu=2'
	replay
	assert_equal "$(grep -c 'finished,n\[1-2\]' runs.csv)" 2
}

@test "the cause names what the cluster lacks, however close the submissions" {
	printf '%s\n' Licenses=lic:2 'NodeName=d State=DOWN' \
		'PartitionName=dead Nodes=d' >>slurm.conf
	history 'Partition|Constraints' '1 ann a 0 9 cpu=1 main .' \
		'2 ann a 1 9 cpu=5,node=1 main .' \
		'3 ann a 2 9 cpu=1,mem=4001M,node=1 main .' '4 ann a 3 9 cpu=1 main ib' \
		'5 ann a 4 9 cpu=1,license/lic=3 main .' '6 ann a 5 9 cpu=1 dead .' \
		'7 ann a 6 9 cpu=1,gres/fpga=1 main .' '8 ann a 7 9 cpu=3,node=3 main .'
	replay
	for cause in 'at most cpu=4' 'at most mem=4000' 'has the features ib' \
		'only license/lic=2' 'partition dead is up' gres/fpga 'too few nodes'; do
		assert_equal "$cause: $(causes | grep -c "^1 .*$cause")" "$cause: 1"
	done
}

@test "a licence of slurmdbd's stops no job, and one of slurm.conf's counts" {
	echo 'Licenses=lic@host:1' >>slurm.conf
	history '' '1 ann a 0 60 cpu=1,license/x@db=9,license/lic@host=1' \
		'2 ann a 0 60 cpu=1,license/lic@host=1'
	replay
	assert_equal "$(runs 1) $(runs 2)" '0-60:finished 60-120:finished'
	assert_contains "$(<result.json)" "1 job with a licence of slurmdbd's"
}

@test "partitions and nodes that only the policy has get a note" {
	printf '%s\n' 'QueueName=c OwnNodes=n2,n[3-4]' 'PoolName=all Partitions=main' \
		'Share=a Pool=all Capacity=10%' \
		'Limit=Running Partition=mian Max=cpu=1' >>policy.conf
	history '' '1 ann a 0 9 cpu=1'
	replay
	assert_equal "$(jq -r '.notes[] | select(startswith("policy"))' result.json)" \
		'policy.conf:3: the cluster lacks 2 of the nodes n[3-4].
policy.conf:6: the cluster has no partition mian.'
}

@test "a component that backfill takes back has not finished" {
	sed -i 's/n\[1-2\]/n[1-3]/' slurm.conf
	printf '%s\n' 'QueueName=all Users=*' 'Limit=Running Max=node=2' >policy.conf
	history '' '1 ann a 0 600 cpu=4,node=1' '2+0 ann a 5 50 cpu=1,node=1' \
		'2+1 ann a 5 50 cpu=1,node=1'
	replay
	assert_equal "$(figure .finished) $(grep -c finished runs.csv)" '3 3'
	assert_equal "$(runs 2+0)" "$(runs 2+1)"
}

@test "a heterogeneous job that cannot start is named, and others still run" {
	history '' '1+0 ann a 0 9 cpu=8,node=2' '1+1 ann a 0 9 cpu=4,node=1' \
		'2 ann a 5 9 cpu=1'
	replay
	assert_equal "$(figure .finished) $(causes)" \
		"1 2 the job's components found no room together on the idle cluster"
	echo SchedulerType=sched/builtin >>slurm.conf
	replay
	assert_equal "$(runs 2)" '5-14:finished'
	assert_contains "$(causes)" '2 only backfill starts'
}

@test "a job whose limit allows only a node that a pass has closed still runs" {
	echo 'PartitionName=one Nodes=n1 PriorityTier=2' >>slurm.conf
	printf '%s\n' 'QueueName=all Users=*' \
		'Limit=Running User=ann Max=node=1' >policy.conf
	history Partition '1 ann a 0 600 cpu=1,node=1 one' \
		'2 bob a 60 60 cpu=4,node=1 one' '3 ann a 70 60 cpu=1,node=1 main'
	replay
	assert_equal "$(figure .finished)" 3
}

@test "a job that passes a limit only at its real size is named" {
	sed -i '/^NodeName/s/CPUs=4/CPUs=8/; $i NodeName=own CPUs=4' slurm.conf
	echo 'QueueName=c Accounts=c OwnNodes=own,n1 BorrowMaxTime=60' >>policy.conf
	history '' '1 eve c 0 9 cpu=12,node=2'
	replay
	assert_contains "$(causes)" "1 the job found no room within its queue's limits"
}

@test "each input may be a pipe, with no Slurm configuration at all" {
	history '' '1 bob b 0 7200 cpu=8,node=2' '2 ann a 3600 600 cpu=4,node=1'
	env -i "$(command -v coppice)" replay -f <(cat policy.conf) -f policy.conf \
		-f policy.conf --cluster <(cat slurm.conf) --json <(cat jobs.txt) \
		>result.json
	assert_equal "$(jq -c '.runs | map(.mean_delay)' result.json)" \
		'[2190,2190,2190]'
}

@test "hundreds of jobs that a rule stops for good hide no others of their user" {
	cp policy.conf plain.conf
	echo 'Limit=Running User=* Max=cpu=2' >>policy.conf
	history ''
	many 1200 '"cpu=" (i % 2 ? 1 : 4)'
	replay
	assert_equal "$(figure '[.finished, .p99_delay]') $(causes)" \
		'[600,0] 600 user ann may run cpu=2 (policy.conf:3)'

	sed '1s/Capacity=50%/BorrowMaxTime=600/' plain.conf >policy.conf
	history TimelimitRaw
	many 1200 '"cpu=1|" (i % 2 ? 5 : 60)'
	replay
	assert_equal "$(figure '[.finished, .p99_delay]')" '[600,0]'
}

@test "a column that far outlasts its history has true hours" {
	printf '%s\n' 'WindowName=later Start=2026-12-01' \
		'QueueName=c Accounts=c When=later' >>policy.conf
	history '' '1 ann a 0 9 cpu=4' '2 eve c 0 3600 cpu=1'
	replay --html page.html
	assert_equal "$(runs 2)" '2592000-2595600:finished'
	assert_equal "$(figure '[.used.cpu, .capacity.cpu,
		(.queues[] | select(.name == "a").guaranteed.cpu)]')" '[1.01,5768,2884]'
}

@test "the wait for a job that never starts adds no hours" {
	echo 'QueueName=c Accounts=c State=DOWN' >>policy.conf
	history '' '1 ann a 0 36009 cpu=4' '2 eve c 0 9 cpu=1'
	replay
	assert_equal "$(figure '[.used.cpu, .capacity.cpu]')" '[40.01,80.02]'
}

@test "jobs of 1970, of 2099 and of ten years are played" {
	printf '%s\n' 'JobID|Account|Submit|Start|End|Elapsed|NCPUS' \
		'1|a|1970-01-02T00:00|1970-01-02T00:00|2099-01-01T00:00|01:00:00|1' \
		'2|a|2099-01-01T00:00|2099-01-01T00:00|Unknown|3650-00:00:00|8' >jobs.txt
	replay --html page.html
	assert_equal "$(figure '[.finished, .used.cpu]')" "[2,$((1 + 8 * 3650 * 24))]"
}

@test "a job of no length borrows nothing" {
	echo 'QueueName=c Accounts=c' >>policy.conf
	history '' '1 eve c 0 0 cpu=4,mem=3600M,node=1' '2 eve c 9 1 cpu=1,mem=3600M'
	replay
	assert_equal "$(figure '.queues[] | select(.name == "c") |
		[.used.mem, .borrowed.mem]')" '[1,1]'
}

@test "recorded hours are true, whatever the nodes were" {
	history 'Start|End|NodeList' \
		'1 ann a 0 3600 cpu=3,mem=9000M,node=2,gres/gpu=3 +0 +3600 n[1-2]' \
		'2 ann a 0 3600 cpu=10,node=5,gres/gpu=5 +0 +3600 gone[1-5]' \
		'3 ann a 0 3600 cpu=1 +0 +3600 n[2-1]'
	run -0 replay
	assert_equal "$output" ''
	assert_equal "$(jq -c '.runs[0].used' result.json)" \
		'{"cpu":14,"mem":9000,"gres/gpu":8}'
}

@test "a trace may have more CPUs than any node could" {
	printf '%s\n' '; MaxProcs: 4000000000' '; MaxNodes: 1' \
		'1 0 -1 3600 100000000 -1 -1 -1 -1 -1 1 3 7 -1 -1 -1 -1 -1' >trace.swf
	coppice replay --json trace.swf >result.json
	assert_equal "$(figure .used.cpu)" 100000000
}

@test "the tables escape a byte once" {
	history 'Start|End' '1 ann a 0 60 cpu=8 +0 +60' $'2 b\eb a 0 60 cpu=8 +0 +60'
	cp policy.conf $'\e.conf'
	run -0 coppice replay -f $'\e.conf' --cluster slurm.conf jobs.txt
	assert_contains "$output" '2 (b\x1bb, a)'
	refute grep -F x5c <<<"$output"
}
