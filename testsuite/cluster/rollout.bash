# shellcheck shell=bash
# The steps of doc/rolling-out.md.

load queues

# restart_with LINE...: slurmctld and every slurmd
restart_with() {
	local file
	cluster_set "$@"
	controller_stop
	for file in "$CLUSTER_DIR"/pid/slurmd-*; do
		kill "$(<"$file")"
		wait_for test ! -d "/proc/$(<"$file")"
	done
	cluster_boot
}

set_mode() {
	sed -i "s/^ *Mode=.*/Mode=$1/" "$CLUSTER_ETC/coppice.conf"
	coppice check
	cluster_reconfigure
}

load_plugins() {
	restart_with JobSubmitPlugins=coppice \
		"PluginDir=$COPPICE_PREFIX/lib/slurm-coppice:$SLURM_PLUGIN_DIR" \
		BurstBufferType=burst_buffer/coppice
}

switch_over() {
	restart_with PreemptType=preempt/coppice PreemptMode=REQUEUE
}
