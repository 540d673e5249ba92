# shellcheck shell=bash
# Finds the examples of coppice.conf in the manual.

# The keys that can start a line of coppice.conf.
FIRST_KEYS='QueueName|Match|Share|PoolName|Limit|WindowName|Mode|DefaultQueue'
FIRST_KEYS+='|ExpressPriority|ReclaimAfter|GraceTime|StarveAfter|RoundLimit'
FIRST_KEYS+='|RoundInterval|TerminationFactor|Balance|DeadZone'
FIRST_KEYS+='|MaxGraceTime|UsageHalfLife|Class'

# extract_examples PAGE FOLDER
# The lines of coppice.conf in each block of code become FOLDER/PAGE:LINE. A
# block is fenced or, in Markdown, indented.
extract_examples() {
	awk -v key="^[ \t]*($FIRST_KEYS)=" -v stem="$2/${1##*/}" '
		/^[ \t]*```/ { fenced = !fenced; file = ""; next }
		!fenced && !(FILENAME ~ /\.md$/ && /^(    |\t|$)/) {
			file = ""
			next
		}
		FILENAME ~ /\.scd$/ { gsub(/\\\\/, "\\") }
		continued || $0 ~ key {
			if (!file)
				file = stem ":" FNR
			print >file
			continued = /\\$/
		}' "$1"
}

# example PAGE HEADING: prints the first example after that heading of doc/PAGE.
example() {
	local dir
	dir=$(mktemp -d)
	sed -n "/^## $2\$/,\$p" "$TOP/doc/$1" >"$dir/$1"
	extract_examples "$dir/$1" "$dir"
	cat "$(printf '%s\n' "$dir/$1":* | sort -V | sed -n 1p)"
}
