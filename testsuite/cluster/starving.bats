#!/usr/bin/env bats
# Which large jobs have nodes kept for them, and which must not.

load queues

@test "any number of starving jobs keep their plans past bf_window" {
	quick_cluster --emulate --nodes 20 --cpus 2 --coppice 'Mode=Limit
StarveAfter=1
QueueName=a Users=alice
QueueName=b Users=*'
	wait_for_state "$(submit carol -N20 -t 3-0)" CONFIGURING
	for node in n{1..20}; do
		last=$(submit alice -w "$node" --exclusive -t 1-0)
	done
	wait_for is_starving "$last"
	long=$(submit bob -t 10-0 --begin=now+1)
	short=$(submit bob -t 10 --begin=now+1)
	wait_for_state "$short" CONFIGURING
	state_is "$long" PENDING
}

is_starving() {
	coppice why "$1" | grep -q 'has waited StarveAfter'
}

HALF_EACH='QueueName=a Users=alice Capacity=50%
QueueName=b Users=bob Capacity=50%'

CROWDED_OUT='QueueMaxCapacity: it needs room that b is guaranteed and has jobs waiting for*'

has_no_plan() {
	[ "$(squeue -h -j "$1" -o %S | sort -u)" = N/A ]
}

# Ends one of bob's jobs. The next of them takes its node.
node_is_refilled() {
	end_job "$(squeue -h -u bob -t R -o %A | head -n 1)" &&
		wait_for prints "$1" count_started -u bob
}

# gives_way RUNNING: alice's job $large, while bob keeps so many jobs running
gives_way() {
	wait_for_reason "$large" "$CROWDED_OUT"
	node_is_refilled "$1"
	node_is_refilled "$1"
	let_both_schedulers_run
	has_no_plan "$large"
	wait_for_reason "$large" "$CROWDED_OUT"
}

@test "no node idles for a job that needs room which another queue keeps taking" {
	for starve_after in 1 1000; do
		quick_cluster --nodes 8 --coppice "StarveAfter=$starve_after
$HALF_EACH"
		stream=$(submit bob --array=1-50 --exclusive -t 5 --nice=100)
		wait_for prints 8 count_started
		large=$(submit alice -N6 --exclusive -t 5)
		gives_way 8
		assert_contains "$(coppice why "$large" | xargs)" \
			'until b has no more jobs waiting'
		scancel --state=PENDING "$stream"
		wait_for refute has_no_plan "$large"
		scancel "$stream"
		wait_to_start "$large"
	done
}

@test "the same holds where a throttle or a limit paces the other queue" {
	for pace in %4 ''; do
		quick_cluster --nodes 8 --coppice "$HALF_EACH
QueueName=c Users=carol
$([ -n "$pace" ] || echo Limit=Running Queue=b Max=jobs=4)"
		submit bob "--array=1-50$pace" --exclusive -t 5
		wait_for prints 4 count_started
		large=$(submit alice -N6 --exclusive -t 5)
		gives_way 4
		wait_to_start "$(submit carol -N4 --exclusive -t 600)"
	done
}

@test "no node idles for one component of such a job" {
	quick_cluster --nodes 8 --coppice "$HALF_EACH
QueueName=c Users=carol"
	submit bob --array=1-50%4 --exclusive -t 5
	wait_for prints 4 count_started
	large=$(submit alice -N3 --exclusive -t 5 : -N3 --exclusive -t 5)
	wait_for_reason "$large" "$CROWDED_OUT"
	let_both_schedulers_run
	wait_to_start "$(submit carol -N4 --exclusive -t 600)"
}
