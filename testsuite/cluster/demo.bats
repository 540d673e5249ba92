#!/usr/bin/env bats
# contribs/demo, in this sandbox, which spares it the set-up.

load helpers

# in_order TEXT PART...
in_order() {
	local rest=$1 part
	for part in "${@:2}"; do
		assert_contains "$rest" "$part" || return
		rest=${rest#*"$part"}
	done
}

@test "the demo tells its story in 80 columns, and --shell stays" {
	# shellcheck disable=SC2016 # for the shell of the demo
	run -0 "$TOP/contribs/demo" --shell \
		<<<'echo "root has $(squeue | grep -cw R) running"'
	in_order "$output" \
		'carol$ sbatch -A clinic -N4 job.sh' \
		'leaf1  [n1  clinic 1  ] [n2  clinic 1  ] [n3  guests 3  ]' \
		'leaf2  [n5  clinic 2  ]' \
		'QueueUserLimit: user dave may run jobs=1' \
		'$ coppice status' \
		'alice$ sbatch -A physics -N4 --switches=1' \
		'QueueReclaiming' 'leaf4  [n13 physics' \
		'QueueReclaiming: blocked by' 'carol$ scancel 2' \
		'leaf2  [n5  physics' \
		'$ coppice status' '$ squeue' 'What was preempted' \
		'of queue guests' 'grounds: guarantee' '$ coppice why' \
		'Preempted:' '$ coppice replay' 'Mean delay' 'root has 8 running'
	refute grep -E '.{81}' <<<"${output%%The cluster is yours*}"

	assert_equal "$(sinfo --noheader --format=%D)" 16
	assert_equal "$(count_jobs -u alice -t RUNNING)" 2
	assert_equal "$(count_jobs -u bob -t PENDING)" 4
	assert_equal "$(grep -c 'has been requeued' "$CLUSTER_LOG")" 4
}

@test "the demo fails loudly when its story does not happen" {
	mkdir "$BATS_TEST_TMPDIR/contribs"
	cd "$BATS_TEST_TMPDIR/contribs"
	cp -r "$TOP"/contribs/{demo,lib,sandbox} .
	sed -i 's/Max=jobs=1/Max=jobs=2/' demo
	run -1 ./demo
	assert_contains "$output" \
		"FAILED: this did not happen: dave's second job waits"
	refute grep Borrow <<<"$output"
}

@test "the demo explains its options" {
	assert_contains "$("$TOP/contribs/demo" --help)" --shell
	run -2 "$TOP/contribs/demo" --shel
}
