# shellcheck shell=bash
# What the tests of Slurm's less common options share, beside reclaim.bash.
#
# charged QUEUE RESOURCE   what the queue uses of the first pool
# pool_size RESOURCE       the total of the pool "main"
# allocated_cpus           as sinfo counts them

load reclaim

charged() {
	coppice status --json | jq --arg queue "$1" --arg resource "$2" \
		'.pools[0].queues[] | select(.name == $queue) | .used[$resource]'
}

pool_size() {
	coppice status --json |
		jq --arg resource "$1" \
			'.pools[] | select(.name == "main") | .total[$resource]'
}

allocated_cpus() {
	sinfo --noheader --format=%C | cut -d / -f 1
}
