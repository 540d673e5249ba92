#!/usr/bin/env bats
# The command's frame, and "coppice check" with and without a cluster.
# Runs no plugin.
# shellcheck disable=SC2154 # run sets stderr

load helpers

coppice() {
	"$COPPICE_PREFIX/bin/coppice" "$@"
}

# check_text TEXT [OPTION...]
check_text() {
	cd "$BATS_TEST_TMPDIR" || return
	printf '%s\n' "$1" >c.conf
	run --separate-stderr coppice check -f c.conf "${@:2}"
}

@test "help and version succeed, and wrong usage exits with 2" {
	assert_contains "$(coppice --help)" 'Examples:'
	assert_contains "$(coppice check --help)" '--file FILE'
	assert_contains "$(coppice --version)" 'for Slurm'
	run -2 coppice
	run -2 coppice chekc
	assert_contains "$output" 'did you mean check?'
	run -2 coppice check -f
	run -2 coppice check --nonsense
	run -2 coppice check some.conf
}

@test "check reads the file beside SLURM_CONF, which need not exist" {
	export SLURM_CONF=$BATS_TEST_TMPDIR/slurm.conf
	run -1 coppice check
	assert_contains "$output" "$BATS_TEST_TMPDIR/coppice.conf: cannot read"
	echo 'QueueName=a Users=*' >"$BATS_TEST_TMPDIR/coppice.conf"
	run -0 coppice check
	assert_equal "$output" \
		"$BATS_TEST_TMPDIR/coppice.conf: OK, 1 queue and 0 limits"
}

@test "check outlives a slurm.conf on which libslurm gives up" {
	echo 'Nonsense' >"$BATS_TEST_TMPDIR/slurm.conf"
	SLURM_CONF=$BATS_TEST_TMPDIR/slurm.conf check_text 'Mode=Report'
	assert_equal "$status" 0
	assert_contains "$stderr" 'slurmctld did not answer'
}

@test "check gives errors on standard error, and in JSON" {
	check_text $'Mode=Reprot\nQueueName=a Capacty=5%' --json
	assert_equal "$status" 1
	assert_contains "$stderr" 'c.conf:2: unknown key Capacty'
	assert_equal "$(jq -c '[.ok, (.errors | length)]' <<<"$output")" \
		'[false,2]'
}

@test "check warns of queues that no job reaches" {
	check_text 'QueueName=in Groups=* Route=routed
QueueName=routed
QueueName=small Users=alice MaxTime=10
QueueName=rest Users=alice,bob
QueueName=hidden Users=bob
QueueName=alone
QueueName=named AllowUsers=alice' --offline
	assert_equal "$status" 0
	assert_equal "$(grep -o 'reach queue [a-z]*' <<<"$stderr" | xargs)" \
		'reach queue hidden reach queue alone'
}

@test "check warns of a protected queue that may borrow for ever" {
	check_text 'QueueName=p Capacity=50% DisablePreemption=YES
QueueName=p.open Users=a Capacity=20%
QueueName=p.capped Users=b Capacity=20% MaxCapacity=10%
QueueName=p.brief Users=c BorrowMaxTime=01:00:00' --offline
	assert_equal "$(cut -d' ' -f2-6 <<<"$stderr")" \
		'c.conf:2: queue p.open is protected'
}

@test "check compares the file with the cluster" {
	cluster_start --nodes 2 --gpus 1 --plugins none
	scontrol create PartitionName=extra Nodes=ALL
	node=$(sinfo -hNo %N | head -1)
	check_text "QueueName=a Users=alice,nobody2 Groups=nogroup2 Nodes=$node,x[1-3]
Limit=Running Partition=extar Max=gres/gpu=1,gres/fpga=1"
	assert_equal "$status" 0
	for part in 'c.conf:1: unknown user nobody2' 'unknown group nogroup2' \
		'unknown nodes x[1-3]' 'c.conf:2: the cluster has no gres/fpga' \
		'unknown partition extar; did you mean extra?' 'overlap' \
		'lacks JobSubmitPlugins=coppice'; do
		assert_contains "$stderr" "$part"
	done
	refute grep -E 'alice|gres/gpu' <<<"$stderr"
	check_text "PoolName=all Partitions=$(sinfo -ho %R | paste -sd,)"
	refute grep overlap <<<"$stderr"
}
