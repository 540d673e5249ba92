# shellcheck shell=bash
# shellcheck disable=SC2154 # "option" is _write_cluster's
# Part of cluster.sh: the nodes, with their ports, GPUs and switches.

_print_uniform_nodes() {
	local gpus=${option[gpus]:-} features=${option[features]:-}
	[ "$gpus" != 0 ] || gpus=
	echo "NodeName=n[1-${option[nodes]}] Sockets=1" \
		"CoresPerSocket=${option[cpus]} ThreadsPerCore=1" \
		"RealMemory=${option[memory]}" \
		"${gpus:+Gres=gpu:${gpus//,/,gpu:}}" \
		"${features:+Features=$features}"
}

# _print_gres_types NODE-LINES
_print_gres_types() {
	local types
	types=$(grep -oiP '\bGres=\K\S+' <<<"$1" | tr , '\n' | cut -d : -f 1 |
		sort -u | paste -s -d ,) || true
	[ -z "$types" ] || echo "GresTypes=$types"
}

# _print_gpu_devices HOSTLIST GRES: lines of gres.conf.
_print_gpu_devices() {
	local gres type first=0 last
	for gres in ${2//,/ }; do
		[[ $gres =~ ^gpu(:([^:]+))?:([1-9][0-9]*)$ ]] || continue
		type=${BASH_REMATCH[2]} last=$((first + BASH_REMATCH[3] - 1))
		echo "NodeName=$1 Name=gpu ${type:+Type=$type}" \
			"File=$SANDBOX_DIR/dev/gpu[$first-$last]"
		first=$((last + 1))
	done
}

# _print_node_address HOSTLIST: adds the nodes to the list, and prints what
# their line of slurm.conf lacks.
_print_node_address() {
	local list=$CLUSTER_DIR/nodes first last
	first=$(($(wc -l <"$list") + 1))
	scontrol show hostnames "$1" >>"$list" || return
	last=$(wc -l <"$list")
	if _cluster_has emulate; then
		echo State=CLOUD
	else
		echo "NodeHostname=sandbox NodeAddr=127.0.0.1" \
			"Port=[$((17000 + first))-$((17000 + last))]"
	fi
}

# _write_nodes NODE-LINES
_write_nodes() {
	local first rest hosts address gres default_gres='' lines=()
	touch "$CLUSTER_DIR/nodes" "$CLUSTER_ETC/gres.conf"
	while read -r first rest; do
		rest=${rest%%#*} hosts=${first#*=} address=''
		gres=$(grep -oiP '\bGres=\K\S+' <<<"$rest") ||
			gres=$default_gres
		if [ "${hosts^^}" = DEFAULT ]; then
			default_gres=$gres
		else
			address=$(_print_node_address "$hosts") || return
			_print_gpu_devices "$hosts" "$gres" \
				>>"$CLUSTER_ETC/gres.conf"
		fi
		lines+=("$first $address $rest")
	done <<<"$1"
	printf '%s\n' "${lines[@]}" >>"$SLURM_CONF"
}

# _print_leaves COUNT
_print_leaves() {
	awk -v leaves="$1" -v nodes="$(wc -l <"$CLUSTER_DIR/nodes")" '
		BEGIN { if (leaves > nodes) exit 1 }
		{
			leaf = int((NR - 1) * leaves / nodes) + 1
			if (leaf == last)
				printf ",%s", $0
			else
				printf "%sSwitchName=leaf%d Nodes=%s",
					(last ? "\n" : ""), leaf, $0
			last = leaf
		}
		END { print "" }' "$CLUSTER_DIR/nodes" ||
		_fail "the tree has more leaves, $1, than there are nodes"
}

# _print_tree SHAPE: topology.conf; a single leaf for an empty SHAPE. Switches
# between the leaves and the root are levelL-1, levelL-2, ...
_print_tree() {
	local shape=$1 product=${1:-1} below=leaf level=0 count
	local fanout i name range
	count=$((${product//x/*}))
	_print_leaves "$count" || return
	while [ -n "$shape" ]; do
		fanout=${shape##*x} level=$((level + 1))
		shape=${shape%"$fanout"} shape=${shape%x}
		count=$((count / fanout))
		for ((i = 0; i < count; i++)); do
			name=level$level-$((i + 1))
			[ -n "$shape" ] || name=root
			range=$((i * fanout + 1))-$(((i + 1) * fanout))
			echo "SwitchName=$name Switches=${below}[$range]"
		done
		below=level$level-
	done
}
