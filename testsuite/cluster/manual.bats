#!/usr/bin/env bats
# The manual's examples load, its links lead somewhere, and its pages typeset.
# Runs no plugin.

load helpers
load manual

pages() {
	find "$TOP" "$TOP/doc" -maxdepth 1 \( -name '*.md' -o -name '*.scd' \)
}

# check_examples PAGE...: leaves them in $BATS_TEST_TMPDIR/examples.
check_examples() {
	local dir=$BATS_TEST_TMPDIR/examples page file status=0
	mkdir -p "$dir"
	for page; do
		extract_examples "$page" "$dir"
	done
	for file in "$dir"/*; do
		coppice check --offline -f "$file" || status=1
	done
	return "$status"
}

# check_links PAGE...
check_links() {
	local page link status=0
	for page; do
		while read -r link; do
			[[ $link == *:* || -e ${page%/*}/$link ]] && continue
			echo "$page: there is no $link"
			status=1
		done < <(grep -oP '\]\(\K[^)#]+' "$page")
	done
	return "$status"
}

@test "every example of coppice.conf passes coppice check" {
	mapfile -t all < <(pages)
	check_examples "${all[@]}"
	cd "$BATS_TEST_TMPDIR/examples"
	ls recipes.md:* rolling-out.md:* coppice.conf.5.scd:*
	grep 'AutoCreate=User LeafCapacity' coppice.conf.5.scd:*
}

@test "a wrong example is found, however it is set" {
	cd "$BATS_TEST_TMPDIR"
	printf '%s\n' Text '' '    Mode=Limit' Text '    QueueName=a Colour=1' \
		'```' '$ cat coppice.conf' 'Mode=Loud' '```' >page.md
	printf '%s\n' '```' "QueueName=a \\\\" '  Capacity=200%' '```' >page.scd
	run -1 check_examples page.md page.scd
	assert_contains "$output" 'page.md:3: OK'
	assert_contains "$output" 'page.md:5:1: '
	assert_contains "$output" 'page.md:8:1: '
	assert_contains "$output" '200%'
}

@test "the man pages typeset without a warning" {
	for page in "$TOP"/doc/*.scd; do
		scdoc <"$page" >"$BATS_TEST_TMPDIR/page"
		run -0 groff -k -t -man -Tutf8 -z "$BATS_TEST_TMPDIR/page"
		assert_equal "$page: $output" "$page: "
	done
}

@test "every link between pages leads to a file" {
	mapfile -t all < <(pages | grep '\.md$')
	check_links "${all[@]}"
	echo '[lost](nowhere.md#top)' >"$BATS_TEST_TMPDIR/page.md"
	refute check_links "$BATS_TEST_TMPDIR/page.md"
}

@test "the README's replay is the one that the demo prints" {
	cd "$BATS_TEST_TMPDIR"
	"$TOP/contribs/make-history" --jobs 1000 .
	sed -n '/^\$ coppice replay/,/^```/p' "$TOP/README.md" | sed '$d' >shown
	read -ra command <shown
	"${command[@]:1}" >printed
	grep -q '^GPU hours lost' shown
	assert_equal "$(sed 1d shown | grep -vxFf printed)" ''
}
