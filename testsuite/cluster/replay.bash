# Small histories for coppice replay, and its results.

# 2026-11-01T00:00:00 UTC, a Sunday
T=1793491200

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export TZ=UTC
	printf '%s\n' SelectType=select/cons_tres \
		SelectTypeParameters=CR_Core_Memory \
		'NodeName=n[1-2] CPUs=4 RealMemory=4000' \
		'PartitionName=main Nodes=ALL Default=YES' >slurm.conf
	printf '%s\n' 'QueueName=a Accounts=a Capacity=50%' \
		'QueueName=b Accounts=b Capacity=50%' >policy.conf
}

# history MORE-COLUMNS ROW...: a row is ID USER ACCOUNT SUBMIT SECONDS TRES and
# those columns. SUBMIT, and a value such as +5, count from $T.
history() {
	local row field fields
	echo "JobID|User|Account|Submit|ElapsedRaw|ReqTRES${1:+|$1}" >jobs.txt
	for row in "${@:2}"; do
		read -ra fields <<<"$row"
		fields[3]=+${fields[3]}
		for field in "${fields[@]}"; do
			[[ $field != +* ]] || field=$((T + field))
			printf '%s|' "${field#.}"
		done | sed 's/|$/\n/'
	done >>jobs.txt
}

replay() {
	coppice replay -f policy.conf --cluster slurm.conf --json \
		--runs runs.csv "$@" jobs.txt >result.json
}

# figure FILTER: of the last column
figure() {
	jq -cr ".runs[-1] | $1" result.json
}

# runs JOB: prints START-END:OUTCOME for each of its runs under the policy
runs() {
	awk -F, -v job="$1" -v t=$T '$1 == "policy.conf" && $2 == job {
		printf "%s%d-%d:%s", n++ ? " " : "", $5 - t, $6 - t, $7 }' runs.csv
}
