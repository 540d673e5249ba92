#!/usr/bin/env bats
# The four kinds of Limit, and what a job that they hold back does to others.

load queues

CASES=$TOP/../shared/cases/limits.json

@test "each limit shows its own reason, for the first that fails" {
	quick_cluster --coppice 'QueueName=q Accounts=q
QueueName=rest Users=*
Limit=Running User=erin Max=jobs=0
Limit=Running Group=g1 Max=cpu=1
Limit=Running Account=* Max=mem=1G
Limit=Running Queue=q Max=node=0'
	wait_for_reason "$(submit erin -A q)" 'QueueUserLimit: user erin *:3)'
	wait_for_reason "$(submit bob -n2)" \
		'QueueGroupLimit: group g1 may run cpu=1 *'
	wait_for_reason "$(submit carol -A x --mem=2G)" \
		'QueueAccountLimit: account x may run mem=1G *'
	wait_for_reason "$(submit alice -A q -n2)" 'QueueLimit: queue q *'
}

@test "a named limit replaces the one for each, and all others hold too" {
	quick_cluster --coppice 'Limit=Running User=* Max=jobs=2
Limit=Running User=alice Max=jobs=3
Limit=Running Group=g2 Max=jobs=3'
	for user in alice bob carol dave; do
		submit "$user" --array=1-5
	done
	wait_for prints 8 count_started
	let_both_schedulers_run
	assert_equal "$(count_started -u alice) $(count_started -u bob)" '3 2'
	assert_equal "$(count_started -u carol,dave)" 3
}

@test "a limit may be on a partition, a part of a pool, or a licence" {
	quick_cluster --conf 'Licenses=sim:10
PartitionName=main Nodes=n[1-2] Default=YES
PartitionName=other Nodes=n[3-4]' --coppice 'Limit=Running User=alice Partition=main Max=jobs=1
Limit=Running User=bob Max=cpu=25%
Limit=Running User=carol Max=license/sim=5'
	submit alice --array=1-2
	submit alice --array=1-2 -p other
	submit bob --array=1-4
	submit carol --array=1-4 -L sim:2
	wait_for prints 7 count_started
	let_both_schedulers_run
	assert_equal "$(count_started -u alice -p main)" 1
	assert_equal "$(count_started -u bob) $(count_started -u carol)" '2 2'
	either=$(submit alice -p main,other)
	wait_to_start "$either"
	assert_equal "$(job_field "$either" Partition)" other
}

@test "Submitted counts every unfinished task, and Pending those not yet started" {
	quick_cluster --coppice 'Limit=Submitted User=alice Max=jobs=3
Limit=Pending User=bob Max=cpu=2'
	refused 'Limit=Submitted allows user alice jobs=3, of which 0 is taken; this adds 4 (coppice.conf:1)' \
		alice --array=1-4
	array=$(submit alice --array=1-3)
	wait_for prints 3 count_started
	refused 'of which 3 is taken' alice
	scancel "${array}_1"
	submit alice

	held=$(submit bob -n2 --hold)
	refused 'Limit=Pending allows user bob cpu=2' bob
	scontrol release "$held"
	wait_to_start "$held"
	submit bob -n2 --hold
}

@test "a job too large ever to fit is accepted, and its owner is told" {
	quick_cluster --coppice 'Limit=Running User=* Max=cpu=2'
	run submit alice -n3
	assert_equal "$status" 0
	assert_contains "$output" 'too large ever to start, and will wait: it needs cpu=3, and user alice may run cpu=2 (coppice.conf:1)'
	wait_for_reason "${lines[-1]}" 'QueueUserLimit*'
	run submit alice -n2
	assert_equal "${#lines[@]}" 1
}

@test "a long line of jobs that are held back holds up nobody" {
	quick_cluster --conf 'SchedulerType=sched/builtin' \
		--coppice 'Limit=Running User=alice Max=jobs=0'
	for _ in $(seq 110); do
		submit alice -N4 --exclusive 2>/dev/null
	done
	wait_for -t 15 has_started "$(submit bob)"
}

@test "a job that is held back has no planned start" {
	quick_cluster --nodes 2 --coppice 'Limit=Running User=alice Max=node=1'
	wait_to_start "$(submit carol --exclusive -t 10)"
	large=$(submit alice -N2 --exclusive -t 10 2>/dev/null)
	let_both_schedulers_run
	assert_equal "$(job_field "$large" StartTime)" N/A
	wait_to_start "$(submit bob --exclusive -t 60)"
}

@test "a reason stays true behind a blocked partition" {
	quick_cluster --nodes 2 --coppice 'Limit=Running User=alice Max=jobs=1'
	first=$(submit alice)
	wait_to_start "$first" "$(submit carol)"
	wait_for_reason "$(submit bob -N2 --exclusive)" Resources
	second=$(submit alice -N2 --exclusive)
	wait_for_reason "$second" 'QueueUserLimit*'
	let_both_schedulers_run
	holds_for 2 reason_is "$second" 'QueueUserLimit*'
	scontrol hold "$second"
	holds_for 2 reason_is "$second" JobHeldAdmin
	scontrol release "$second"
	wait_for_reason "$second" 'QueueUserLimit*'
	scancel "$first"
	wait_for_reason "$second" Priority
}

@test "lowering a limit stops no running job, and raising it starts the rest" {
	quick_cluster --coppice 'Limit=Running User=* Max=jobs=2'
	submit alice --array=1-4
	wait_for prints 2 count_started
	set_policy 'Limit=Running User=* Max=jobs=1'
	let_both_schedulers_run
	assert_equal "$(count_started)" 2
	set_policy 'Limit=Running User=* Max=jobs=4'
	wait_for prints 4 count_started
}

@test "a soft limit stops no job" {
	quick_cluster --coppice 'Limit=Soft User=* Max=jobs=1'
	submit alice --array=1-3
	wait_for prints 3 count_started
}

policy_of_case() {
	jq -r 'def name: split(":")[1];
		"QueueName=q1", "QueueName=q2",
		(.limits[] | "Limit=" +
			(if .waiting_only then "Pending" else
				{running: "Running", soft: "Soft", queued: "Submitted"}[.kind] end) +
			(if .scope == "server" then "" else " Queue=\(.scope)" end) +
			(if .entity == "overall" then "" else " " +
				{user: "User", group: "Group", project: "Account"}[.entity | split(":")[0]] +
				"=" + (.entity | name) end) +
			" Max=\(.resource)=\(.value)")' <<<"$1"
}

fate_of() {
	case $(job_reason "$1") in
	QueueReclaiming*) return 1 ;;
	Queue*) echo wait ;;
	*) has_started "$1" && echo run ;;
	esac
}

fates_of_case() {
	local user account queue cpus memory job
	while read -r user account queue cpus memory; do
		if job=$(submit "$user" -A "$account" --comment="queue=$queue" \
			-N1 -n"$cpus" --mem="$memory" 2>/dev/null); then
			wait_for fate_of "$job" >/dev/null && fate_of "$job"
		else
			echo reject
		fi
	done < <(jq -r '.jobs[] | "\(.user) \(.project) \(.queue) \(.cpu) \(.mem)"' <<<"$1")
}

@test "the scenarios of PBS give PBS's results" {
	[ -e "$CASES" ] || skip "there is no $CASES"
	quick_cluster --nodes 1 --cpus 16 --memory 4096
	mapfile -t scenarios < <(jq -c '.limits[] | select(all(.jobs[]; .mem > 0))' "$CASES")
	((${#scenarios[@]} > 0))
	for scenario in "${scenarios[@]}"; do
		jq -r .name <<<"$scenario"
		set_policy "$(policy_of_case "$scenario")"
		assert_equal "$(fates_of_case "$scenario")" \
			"$(jq -r '.expected[]' <<<"$scenario")"
		scancel --partition=main
		wait_for prints 0 count_jobs
	done
}
