#!/usr/bin/env bats
# The short forms of the seeded streams: see testsuite/stream/run --help.

load helpers

stream() {
	"$TOP/testsuite/stream/run" "$@" 3>&-
}

@test "stock Slurm and Coppice agree on a stream of calls" {
	run -0 stream differential --calls 400
	echo "# $output" >&3
}

@test "a policy that refuses jobs makes the streams differ, at a named call" {
	run -1 stream differential --seed 7 --start 400 \
		--logs "$BATS_TEST_TMPDIR" --policy 'QueueName=all Users=*
Limit=Submitted User=alice Max=jobs=0'
	assert_contains "$output" 'Seed 7, calls 400 to 799: call 405: alice: sbatch'
	assert_contains "$output" 'stock:   exit 0'
	assert_contains "$output" 'Coppice: exit 1'
	assert_contains "$output" 'differential --seed 7 --start 400'
}

@test "crashes and reconfigures in the midst of preemptions break no promise" {
	run -0 stream faults --calls 800
	echo "# $output" >&3
	[[ $output =~ [1-9][0-9]*\ kills && $output =~ [1-9][0-9]*\ reconfigures ]]
	[[ $output =~ [1-9][0-9]*\ preemptions ]]
}

@test "the checker finds each broken promise" {
	python3 -B "$TOP/testsuite/stream/checker_test.py"
}
