# shellcheck shell=bash
# What the tests of the planner share.

# planner_count PATTERN: the sum of the planner's counters that match.
planner_count() {
	coppice metrics | awk -v pattern="^coppice_planner_$1" \
		'$1 ~ pattern { sum += $2; found = 1 } END { print found ? sum : "none" }'
}
