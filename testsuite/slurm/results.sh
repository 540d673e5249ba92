# shellcheck shell=bash
# What the attempts at a test mean. A test has up to three, in this order:
#
#   coppice  on Coppice
#   stock    on stock Slurm, if the first did not pass
#   again    on a new Coppice cluster, if stock Slurm did better
#
# Each leaves SETUP/TEST.ATTEMPT.log in $RESULTS when it starts, and its outcome
# in SETUP/TEST.ATTEMPT.outcome when it ends. SETUP is "plain" or "slurmdbd".

# The other outcomes are "crashed", of slurmctld, and "not-started", of a cluster.
declare -rA RANK=([passed]=2 [skipped]=1 [failed]=0 [timed-out]=0)

# _read_outcomes SETUP TEST: sets the caller's coppice, stock and again.
_read_outcomes() {
	local name
	for name in coppice stock again; do
		printf -v "$name" ''
		[ ! -s "$RESULTS/$1/$2.$name.outcome" ] ||
			read -r "${name?}" <"$RESULTS/$1/$2.$name.outcome"
	done
}

# _is_worse OUTCOME OTHER
_is_worse() {
	((${RANK[${1:-none}]:--1} < ${RANK[${2:-none}]:--1}))
}

# is_due SETUP TEST ATTEMPT: whether the earlier attempts call for this one.
is_due() {
	local coppice stock again
	_read_outcomes "$1" "$2"
	case $3 in
	coppice) true ;;
	stock) [[ $coppice =~ ^(skipped|failed|timed-out)$ ]] ;;
	again) _is_worse "$coppice" "$stock" ;;
	esac
}

# print_verdict SETUP TEST: prints the test, a verdict, and what it rests on.
print_verdict() {
	local coppice stock again last verdict
	_read_outcomes "$@"
	last=${again:-$coppice}
	if [[ $coppice == crashed || $again == crashed ]]; then
		verdict=differs
	elif [ "$last" = passed ]; then
		verdict=passed${again:+-again}
	elif [[ -z $stock || $last$stock == *not-started* ]]; then
		verdict=not-run
	elif _is_worse "$last" "$stock"; then
		verdict=differs
	elif [ "$last" = skipped ]; then
		verdict=both-skip
	else
		verdict=both-fail
	fi
	echo "$2 $verdict (Coppice: $coppice${again:+, $again}${stock:+; stock: $stock})"
}
