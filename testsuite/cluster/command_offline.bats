#!/usr/bin/env bats
# What needs no cluster: plan, usage, completion, alerts, dashboard and timer.
# Runs no plugin.
# shellcheck disable=SC2154 # run sets stderr

load helpers
load completion

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	printf 'QueueName=%s\n' 'a Capacity=50%' 'b Capacity=50%' >c.conf
	echo '{"pools": [{"name": "p", "total": {"cpu": 100}, "queues": [
		{"name": "a", "used": {"cpu": 100}},
		{"name": "b", "pending": {"cpu": 4}}]}]}' >s.json
}

@test "plan prints a status, and as a table what changes from one" {
	coppice plan -f c.conf --json s.json >before.json
	assert_equal "$(jq -c '.pools[0].queues[0] | [.target, .reclaim]' \
		before.json)" '[{"cpu":96},{"cpu":4}]'
	printf 'QueueName=%s\n' 'a Capacity=30% DisablePreemption=YES' \
		"$(printf 'long%.0s' {1..15})" >c.conf
	run -0 --separate-stderr coppice plan -f c.conf - <before.json
	grep -E '^a +50->30 +100 +100 +0 +96->100 +4->0$' <<<"$output"
	assert_contains "$output" 'a becomes protected'
	assert_contains "$output" 'b is gone'
	assert_contains "$stderr" 'warning: b holds no jobs'
	refute grep -E '.{81}' <<<"$output"
}

@test "plan names the fault in its input, and prints nothing" {
	echo '{"pools": [{"name": "p"}]}' >bad.json
	run -1 --separate-stderr coppice plan -f c.conf bad.json
	assert_equal "$output$stderr" 'coppice: bad.json: pool p: it has no "total"'
	run -1 coppice plan -f c.conf missing.json
	assert_contains "$output" 'missing.json: cannot read'
	run -1 coppice plan -f s.json s.json
	assert_contains "$output" 's.json:1: '
}

@test "wrong usage exits with 2 before any cluster is asked" {
	for words in 'status a' 'status -q' 'status --user=' 'status -x' why \
		'why x' 'why 1 2' 'metrics a' 'metrics -o' plan 'plan a b'; do
		# shellcheck disable=SC2086 # words
		run -2 coppice $words
	done
	SLURM_CONF=missing.conf run -1 coppice status
	assert_contains "$output" 'cannot read missing.conf'
}

@test "each option of --help is completed, and is in the man page" {
	commands=$(coppice --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\).*/\1/p')
	assert_equal "$(completions '')" "${commands//$'\n'/ } --help --version"
	for command in $commands; do
		help=$(coppice "$command" --help)
		assert_contains "$help" Examples:
		refute grep -E '.{81}' <<<"$help"
		options=$(sed -En 's/^  (-., |    )(--[a-z-]+).*/\2/p' <<<"$help")
		assert_equal "$(completions "$command" --)" \
			"${options:+${options//$'\n'/ } }--help"
		for option in $options; do
			grep -qF -- "*$option*" "$TOP/doc/coppice.1.scd"
		done
	done
	assert_equal "$(completions plan -f c)" c.conf
	assert_equal "$(completions import y)" yarn
}

@test "the alerts fire as their tests say" {
	promtool check rules "$TOP/contribs/monitoring/alerts.yml"
	promtool test rules "$TOP/testsuite/cluster/alerts_test.yml"
}

@test "each query of the dashboard is valid" {
	jq '{groups: [{name: "d", rules: [.panels[].targets[].expr] |
		to_entries | map({record: "q\(.key)", expr: .value})}]}' \
		"$COPPICE_PREFIX/share/slurm-coppice/monitoring/dashboard.json" >d.yml
	run -0 promtool check rules d.yml
	[[ $output =~ SUCCESS:\ [1-9][0-9]\ rules ]]
}

@test "the timer's service runs the installed command" {
	grep -q "^ExecStart=$COPPICE_PREFIX/bin/coppice metrics --output " \
		"$COPPICE_PREFIX/lib/systemd/system/coppice-metrics.service"
	[ -f "$COPPICE_PREFIX/lib/systemd/system/coppice-metrics.timer" ]
}
