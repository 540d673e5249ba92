# shellcheck shell=bash
# Clusters on topology/probe. Needs contribs/sandbox/cluster.sh and TOP.

export PLACEMENT_PROBE=$CLUSTER_DIR/probe

# probe_cluster_start OPTION...: as cluster_start, with emulated nodes.
probe_cluster_start() {
	local dir=$CLUSTER_DIR/plugins
	cluster_create --plugins topology --emulate "$@" || return
	install -D "$TOP/build/plain/testsuite/bench/.libs/topology_probe.so" \
		"$dir/topology_probe.so" || return
	cluster_set "PluginDir=$dir:$SLURM_PLUGIN_DIR" \
		TopologyPlugin=topology/probe && cluster_boot
}
