#!/usr/bin/env bats
# coppice status, why and metrics, on a live controller.
# shellcheck disable=SC2154 # run sets stderr

load helpers
load completion

POLICY='ReclaimAfter=1 GraceTime=0
QueueName=physics Capacity=50%
QueueName=physics.hep Users=alice Capacity=100% DisablePreemption=YES
QueueName=guests Users=* Capacity=50% AutoCreate=User LeafCapacity=50%
Limit=Running User=* Max=jobs=2'

# field FILTER COMMAND...: a jq filter on what the command prints with --json
field() {
	local answer
	answer=$("${@:2}" --json) && jq -cr "$1" <<<"$answer"
}

# queue NAME FILTER [OPTION...]
queue() {
	field ".pools[0].queues[] | select(.name == \"$1\") | $2" \
		coppice status "${@:3}"
}

# metric NAME LABELS
metric() {
	coppice metrics | awk -v key="coppice_$1{$2}" '$1 == key { print $2 }'
}

# Bob has both nodes, and a third job that his limit stops.
start_busy() {
	cluster_start --nodes 2 --coppice "$POLICY" "$@"
	first=$(submit bob -c4)
	second=$(submit bob -c4)
	third=$(submit bob)
	wait_for prints 2 count_jobs -t RUNNING
}

on_terminal() {
	TERM=xterm script -qec "stty cols 80; $*" /dev/null </dev/null
}

@test "status shows shares, use, waiting jobs and limits, in 80 columns" {
	start_busy --conf 'PartitionName=main Nodes=ALL Default=YES' \
		--conf 'PartitionName=empty'
	assert_equal "$(field '[.format, .pools[].name]' coppice status)" \
		'[1,"main"]'
	assert_equal "$(queue guests.bob \
		'[.guaranteed.cpu, .used.cpu, .borrowed.cpu, .jobs.waiting]')" \
		'[2,8,6,{"QueueUserLimit":1}]'
	assert_equal "$(field '[.pools[].queues[].name]' \
		coppice status -u bob -p main)" '["guests","guests.bob"]'
	run -0 coppice status
	assert_contains "$output" 'preemption is in force'
	grep -E '^ physics.hep +4 +0 +0 +0 +8 protected' <<<"$output"
	grep -E '^Running user bob +jobs +2 +2 coppice.conf:5' <<<"$output"
	assert_contains "$(on_terminal coppice status)" $'\e[33m###+++++++++'
	run -0 on_terminal NO_COLOR=1 coppice status --all
	assert_contains "$output" ' ###+++++++++'
	refute grep -E $'\e|.{82}' <<<"$output"
	run -1 coppice status -q nothing
	run -1 coppice status -r nothing
	assert_contains "$(coppice status --json | coppice plan -)" \
		"No queue's share changes"
	assert_contains "$(scontrol show bbstat)" 'coppice status'
}

@test "why explains a limit, and a preemption even after the job has ended" {
	start_busy
	run -0 as_user bob coppice why "$third"
	assert_contains "$output" 'guests.bob: it matches Users=* (coppice.conf:4)'
	assert_contains "$output" 'may run jobs=2 (coppice.conf:5); 2 in use'
	assert_contains "$output" 'give up jobs=1'
	scancel "$third"
	owner=$(submit alice -c4)
	wait_for_state "$owner" RUNNING
	victim=$(squeue -ho %i -t PENDING)
	[[ $victim == "$first" || $victim == "$second" ]]
	end_job "$victim"
	run -0 coppice why "$victim"
	assert_contains "$output" "for job $owner of alice in queue physics.hep"
	assert_equal "$(field '.jobs[0] | [.state, .preempted.grounds]' \
		coppice why "$victim")" '["CANCELLED","guarantee"]'
	assert_equal "$(metric queue_preemptions_total \
		'pool="main",queue="guests"')" 1
	assert_equal "$(metric queue_time_to_reclaim_seconds_count \
		'pool="main",queue="physics.hep"')" 1
	run -1 coppice why 999
}

@test "why takes array and heterogeneous ids" {
	cluster_start --nodes 2 --coppice "$POLICY"
	array=$(submit bob --array=1-5)
	het=$(as_user alice sbatch --parsable --hold -n1 : -n2 --wrap true)
	wait_for prints 2 count_jobs -t RUNNING
	jobs() { field '[.jobs[] | .job, .state[:1]] | join(" ")' coppice why "$1"; }
	assert_equal "$(jobs "$array")" \
		"${array}_[3-5] P ${array}_1 R ${array}_2 R"
	assert_equal "$(jobs "${array}_2")" "${array}_2 R"
	assert_equal "$(jobs "${array}_4")" "${array}_4 P"
	assert_equal "$(jobs "$het")" "$het+0 P $het+1 P"
	assert_equal "$(field '.jobs[].partitions[0].size.cpu' \
		coppice why "$het+1")" 2
	for missing in "${array}_9" "$array+0" "$het+2" "${het}_0"; do
		run -1 coppice why "$missing"
	done
}

@test "PrivateData hides other users' jobs, names and use" {
	start_busy --conf PrivateData=jobs
	own=$(submit carol --hold)
	for command in status 'status --json' 'status -u bob' metrics; do
		# shellcheck disable=SC2086 # words
		run -0 as_user carol coppice $command
		refute grep bob <<<"$output"
	done
	assert_contains "$(as_user carol coppice status)" guests.carol
	assert_equal "$(queue guests.bob .used.cpu)" 8
	run -1 as_user carol coppice why 999
	assert_equal "$(as_user carol coppice why "$first" 2>&1)" "$output"
	cluster_set PrivateData=partitions
	cluster_reconfigure
	run -1 as_user carol coppice status
	assert_contains "$output" PrivateData
	assert_equal "$(field '.jobs[0] | [.queue, .partitions[0].guaranteed]' \
		as_user carol coppice why "$own")" '["guests.carol",null]'
}

@test "an answer goes only to its asker, and a flood holds nobody up" {
	cluster_start --nodes 1 --coppice "$POLICY"
	ask() { as_user "$1" scontrol show bbstat coppice-1 "${@:2}"; }
	ticket=$(ask alice status)
	assert_equal "$(ask bob ticket "${ticket#wait }")" again
	answered() { [[ $(ask alice ticket "${ticket#wait }") == *'"pools"'* ]]; }
	wait_for answered
	assert_contains "$(ask bob why '1;2')" '"error"'
	assert_contains "$(ask bob)" '"error"'
	assert_contains "$(ask bob status "user=$(printf %0100000d 0)")" 'too long'
	assert_contains "$(ask bob status queue={1..1000})" '"error"'
	yes 'show bbstat coppice-1 status' |
		as_user bob scontrol >"$CLUSTER_SCRATCH/flood" 3>&- &
	wait_for grep -q again "$CLUSTER_SCRATCH/flood"
	job=$(submit alice)
	wait_for_state "$job" RUNNING
	assert_equal "$(field '.jobs[0].state' \
		as_user alice timeout 5 coppice why "$job")" RUNNING
}

@test "status says when the policy is not the file, or does not preempt" {
	cluster_start --nodes 1
	run -0 --separate-stderr coppice status
	assert_contains "$stderr" 'there is no'
	assert_equal "$(field '[.policy.source, .pools]' coppice status)" \
		'["none",[]]'
	echo "$POLICY" >"$CLUSTER_ETC/coppice.conf"
	cluster_set PreemptType= PreemptMode=
	cluster_reconfigure
	assert_contains "$(coppice status)" 'preemption is not in force'
	echo 'Nonsense=1' >>"$CLUSTER_ETC/coppice.conf"
	cluster_reconfigure
	run -0 --separate-stderr coppice status
	assert_contains "$stderr" 'the last good policy stands in'
	assert_contains "$stderr" 'coppice.conf:6: '
	assert_contains "$output" physics.hep
	cluster_start --nodes 1 --plugins none
	run -1 coppice status
	assert_contains "$output" BurstBufferType=burst_buffer/coppice
}

@test "metrics pass promtool, and are those of the manual, alerts and dashboard" {
	cluster_start --nodes 2 --gpus 1 --coppice "$POLICY
		QueueName=own OwnNodes=n2 Users=dave
		UsageHalfLife=60
		WindowName=always
		Share=own When=always MaxCapacity=100%
		QueueName=physics.x MaxCapacity=50% UserShare=ORDER" \
		--conf 'PartitionName=a\\b Nodes=ALL Default=YES'
	cd "$CLUSTER_SCRATCH"
	coppice metrics -o coppice.prom
	promtool check metrics <coppice.prom
	assert_equal "$(stat -c '%n %a' ./*)" './coppice.prom 644'
	labels='{pool="a\\b",queue="physics.hep",resource='
	grep -Fx "coppice_queue_guaranteed$labels\"mem\"} $((2000 << 20))" coppice.prom
	grep -Fx "coppice_queue_guaranteed_parent_ratio$labels\"cpu\"} 1" coppice.prom
	grep -Fx "coppice_queue_guaranteed_pool_ratio$labels\"gres/gpu\"} 0.5" coppice.prom
	while read -r name; do
		grep -q "^${name}[{ ]" coppice.prom
	done < <(grep -ohE 'coppice_[a-z_]+' "$TOP"/contribs/monitoring/*.{yml,json})
	while read -r name; do
		grep -qF "\`$name\`" "$TOP/doc/monitoring.md"
	done < <(sed -n 's/^# TYPE coppice_\([a-z_]*\).*/\1/p' coppice.prom)
	run -1 coppice metrics -o missing/coppice.prom
	run -1 coppice metrics -o .
}

@test "completion offers the cluster's queues and the user's jobs" {
	cluster_start --nodes 1 --coppice "$POLICY"
	job=$(submit root --hold)
	assert_equal "$(completions status -q ph)" 'physics physics.hep'
	assert_equal "$(completions status --partition = '')" main
	assert_equal "$(completions why '')" "$job"
}
