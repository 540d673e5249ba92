# shellcheck shell=bash
# What the tests of charges share, beside reclaim.bash.
#
# used QUEUE [RESOURCE]   what "coppice status" charges it, in CPUs by default

load reclaim

used() {
	coppice status --json | jq --arg queue "$1" --arg what "${2:-cpu}" \
		'[.pools[].queues[] | select(.name == $queue).used[$what]] | add'
}
