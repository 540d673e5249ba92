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
