#!/usr/bin/env bats
# The result of a replay for people: its tables, and its page in a real browser.
# Runs no plugin.
# shellcheck disable=SC2016 # $ is jq's

load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# replay [OPTION...]: plays static.conf and shared.conf after the options' own
replay() {
	coppice replay --cluster slurm.conf "$@" -f static.conf -f shared.conf \
		jobs.txt
}

# look WIDTH [SCRIPT]: writes what a browser shows of page.html to seen.json
look() {
	HOME=$PWD timeout 120 python3 "$BATS_TEST_DIRNAME/browser.py" \
		"${2:-$BATS_TEST_DIRNAME/page_facts.js}" "$1" page.html >seen.json
}

# sees FILTER: it is true, once or more, of seen.json; $runs are the result's
sees() {
	local verdicts
	verdicts=$(jq -c --slurpfile result result.json '
		def number: gsub(","; "") | tonumber;
		def near($all; $within): length == ($all | length) and
			([., $all] | transpose | all(.[0] - .[1] | fabs <= $within));
		def shares: add as $sum | map(. / $sum);
		$result[0].runs as $runs | '"$1" seen.json | sort -u)
	assert_equal "$verdicts" true
}

sees_a_sound_page() {
	assert_equal "$(jq -c '.overflowing + .broken_links + .handlers +
		.console + (.requests | map(select(endswith("/page.html") | not)))' \
		seen.json)" '[]'
	sees '.requests | length == 1'
}

@test "the page's plots and figures are the result's" {
	"$TOP/contribs/make-history" --jobs 400 .
	replay --json --html page.html >result.json
	look 1200
	sees_a_sound_page
	sees '$runs[1].preemptions > 0 and (.queues | length) == 3'
	sees '(.figures.Jobs | map(number)) == ($runs | map(.jobs))'
	sees '(.figures.Preemptions | map(number)) == ($runs | map(.preemptions))'
	sees '.figures["GPU hours used"] | map(number) |
		near($runs | map(.used["gres/gpu"]); 0.5)'
	sees '.figures["Mean delay"] | map(split(" ") | (.[0] | number) *
		{s: 1, min: 60, h: 3600, d: 86400}[.[1]]) |
		[.[0] / $runs[0].mean_delay, .[1] / $runs[1].mean_delay] |
		near([1, 1]; 0.05)'
	sees '(0, 1) as $i | .spreads[$i] |
		near($runs[$i].delay_counts | shares; 0.005)'
	sees '$runs[1].lost["gres/gpu"] as $lost | .losses[1] | [.text, .bar] |
		near([$lost, $lost]; $lost / 20)'
	sees '.worst == ($runs[1].worst | map([.job, .user, .queue])) and .worst != []'
	sees '.queues[] | .name as $name | (0, 1) as $i | .runs[$i] |
		($runs[$i].queues[] | select(.name == $name)) as $queue |
		.width > 300, .height > 80, .unit == "GPUs", (.times | length > 1),
		(.figures.Jobs | number) == $queue.jobs,
		(.spread | near($queue.delay_counts | shares; 0.005)),
		(.top as $top | .used[:$queue.series.used | length] |
			max > 0, near($queue.series.used; $top / 100))'
	sees '.queues[] | .name as $name | .runs[1] | .top as $top |
		($runs[1].queues[] | select(.name == $name)).series.guaranteed as $all |
		.guaranteed[:$all | length] | near($all; $top / 100)'
	# With nodes of its own, no team has a guarantee to borrow beyond.
	sees '.queues[].runs[0] | .guaranteed == null and .figures.Borrowed == "-"'

	replay --html again.html
	cmp page.html again.html
}

@test "names stay text, on a phone and in a terminal" {
	user=$'</script><img src=x onerror=a()>"\'&lt;\xff\xe2\x80\xae\e[2J'
	shown='</script><img src=x onerror=a()>"'\''&lt;\xff\xe2\x80\xae\x1b[2J'
	policy='<b onclick=a()>größe&{x}<!--.conf'
	"$TOP/contribs/make-history" --jobs 400 .
	user=$user LC_ALL=C awk -F'|' -v OFS='|' '
		NR == 1 { for (i = 1; i <= NF; i++) if ($i == "User") column = i }
		NR > 1 { $column = ENVIRON["user"] } 1' jobs.txt >renamed.txt
	mv renamed.txt jobs.txt
	cp static.conf "$policy"
	replay -f "$policy" --json --html page.html >result.json
	look 375
	sees_a_sound_page
	assert_equal "$(jq -r '.worst[0][1]' seen.json)" "$shown"
	assert_contains "$(jq -r .text seen.json)" "$policy"
	sees '.tags - ["img", "script"] == .tags'

	replay -f "$policy" >tables.txt
	grep -F "A: $policy" tables.txt
	grep -F '</script><img' tables.txt
	refute env LC_ALL=C grep -e $'\e' -e $'\xff' -e $'\xe2\x80\xae' tables.txt
}

@test "the page lets nothing be fetched or run" {
	"$TOP/contribs/make-history" --jobs 20 .
	replay --json --html page.html >result.json
	echo 'document.title = "ran"' >beside.js
	cat >add.js <<-'END'
		Promise.all(['script', 'img'].map(tag => new Promise(refused => {
			const element = document.createElement(tag);
			element.onerror = element.onload = refused;
			element.src = 'beside.js';
			document.body.append(element);
		}))).then(() => ({ title: document.title }))
	END
	look 1200 add.js
	sees '.title != "ran"'
	sees '.console | map(select(test("Content Security Policy"))) | length == 2'
}

@test "each of 500 queues can be found on the page, and the tables stay short" {
	"$TOP/contribs/make-history" --jobs 300 --teams 500 --nodes 500 .
	replay -f shared.conf --json --html page.html >result.json
	look 1200
	sees_a_sound_page
	sees '($runs | map(.queues[].name) | unique) as $names |
		($names | length) == 500, (.index | map(.[0]) | sort) == $names,
		(.index[] | .[0] == .[1]), .plots == ($runs | map(.queues[]) | length)'

	replay >tables.txt
	grep '^Of 500 queues, these 40 ' tables.txt
	[ "$(wc -l <tables.txt)" -lt 200 ]
}

@test "the tables of four runs fit 80 columns, whatever the names" {
	long=$(printf 'long%.0s' {1..15})
	"$TOP/contribs/make-history" --jobs 400 .
	sed -i "0,/^QueueName=[^ ]*/s//QueueName=$long/" static.conf shared.conf
	cp shared.conf "$long.conf"
	replay -f static.conf -f "$long.conf" --json >result.json
	replay -f static.conf -f "$long.conf" >tables.txt
	cat tables.txt
	refute grep -E '.{81}' tables.txt
	grep "^$long" tables.txt
	grep -x "  B: $long.conf" tables.txt
	assert_equal "$(grep '^Preemptions' tables.txt | tr -d , | xargs)" \
		"Preemptions $(jq '.runs[].preemptions' result.json | xargs)"
	grep -x 'Jobs that fare worst in D, against A:' tables.txt
}

@test "a page that cannot be written is a fault" {
	"$TOP/contribs/make-history" --jobs 20 .
	run -1 replay --html missing/page.html
	assert_contains "$output" 'missing/page.html: No such file or directory'
	run -1 replay --html /dev/full
	assert_contains "$output" '/dev/full: No space left on device'
}
