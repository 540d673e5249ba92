#!/usr/bin/env bats
# The runs of a replay fill no node too far, and break no promise.
# Runs no plugin.

load helpers

VENUS=$TOP/../shared/real/trace-helios-venus

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# play HISTORY POLICY SLURM-CONF: writes result.json and runs.csv
play() {
	coppice replay -f "$2" --cluster "$3" --json --runs runs.csv "$1" \
		>result.json
}

# audit HISTORY POLICY
audit() {
	python3 "$BATS_TEST_DIRNAME/replay_audit.py" "$1" "$2" runs.csv 8
}

figure() {
	jq ".runs[0] | $1" result.json
}

play_venus() {
	[ -e "$VENUS.$1.conf" ] || skip "there is no ../shared/real"
	play "$VENUS.converted.sacct" "$VENUS.$1.conf" "$VENUS.slurm.conf"
	assert_equal "$(audit "$VENUS.converted.sacct" "$VENUS.$1.conf")" \
		"$(figure .preemptions)"
	assert_equal "$(figure '.finished')" 23859
}

@test "made-up sites with limits, ceilings and protection pass the audit" {
	for seed in 1 2 3; do
		"$TOP/contribs/make-history" --seed "$seed" --nodes 64 --teams 4 \
			--load 110 .
		sed -i '1s/$/ DisablePreemption=YES/
			2s|$| MaxCapacity=gres/gpu=192|' shared.conf
		echo 'Limit=Running User=* Max=gres/gpu=128' >>shared.conf
		play jobs.txt shared.conf slurm.conf
		assert_equal "$(figure '.preemptions > 10')" true
		assert_equal "$(audit jobs.txt shared.conf)" "$(figure .preemptions)"
	done
}

@test "the audit finds each kind of fault" {
	"$TOP/contribs/make-history" --jobs 600 .
	play jobs.txt shared.conf slurm.conf
	sed 's/$/ DisablePreemption=YES MaxCapacity=gres\/gpu=8 Nodes=n1/
		s/ Capacity=[^ ]*/ Capacity=gres\/gpu=999/' shared.conf >strict.conf
	echo 'Limit=Running User=* Max=gres/gpu=8' >>strict.conf
	run -0 audit jobs.txt strict.conf
	for fault in 'loses a job' 'passes its ceiling' 'leaves its nodes' \
		'passes the limit' 'within the guarantee'; do
		assert_contains "$output" "$fault"
	done
	assert_contains "$(audit jobs.txt static.conf)" 'in vain'
	sed -i -E '2d; 3s/,[0-9]+,finished/,1,finished/; s/,n[0-9]+$/,n1/' runs.csv
	run -0 audit jobs.txt shared.conf
	for fault in 'exactly once' 'wrong run time' 'n1 is over-full'; do
		assert_contains "$output" "$fault"
	done
}

@test "Venus on static nodes passes the audit, near the expected delay" {
	play_venus static
	assert_equal "$(figure '.mean_delay / 4213 | . > 0.8 and . < 1.3')" true
}

@test "Venus with guarantees passes the audit, with a fraction of that delay" {
	play_venus shared
	assert_equal "$(figure '.mean_delay < 500 and .preemptions > 500 and
		.lost["gres/gpu"] < 6000')" true
}
