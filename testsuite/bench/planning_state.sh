# shellcheck shell=bash
# shellcheck disable=SC2154 # "nodes" is the script's
# Part of planning: the saved states that the sides start from.
#
# The STATE "part" is a part-full cluster. A number is a full one, with that many
# jobs waiting. Filling a large cluster takes time that grows with the square of
# its size, so each slice of nodes is filled by a small controller of its own,
# and so is the queue. Their files of jobs are then joined: such a file is a
# header and a record for each job, which names its nodes.

readonly SLICE=1024 # as in planning_fill.c
readonly IDS_OF_A_SLICE=10000 FIRST_WAITING_ID=10000000
readonly STATES=$STORE/states

# The first running jobs reach their limits after an hour.
readonly SHELF_MINUTES=30

forget_old_states() {
	[ -z "$(find "$STATES/header" -mmin +$SHELF_MINUTES 2>/dev/null)" ] ||
		rm -r "$STATES"
}

# create_filler FIRST-NODE FIRST-ID
# Without a program to wake them, the nodes stay usable after a restart.
create_filler() {
	create "$1" $SLICE stock '' "FirstJobId=$2" ResumeProgram=/nonexistent \
		SchedulerParameters=defer_batch,bf_interval=-1
}

# run_filler [COMMAND NUMBER]: from the controller's start to its last save.
run_filler() {
	controller_start
	[ $# -eq 0 ] || "$DRIVER" "$(controller_pid)" "$@"
	controller_stop
}

make_header() {
	create_filler 1 1
	run_filler
	install -D "$CLUSTER_DIR/state/job_state" "$STATES/header"
}

# make_slice INDEX
make_slice() {
	local stage
	create_filler $(($1 * SLICE + 1)) $(($1 * IDS_OF_A_SLICE + 1))
	for stage in part full; do
		run_filler $stage "$1"
		cp "$CLUSTER_DIR/state/job_state" "$STATES/$stage-$1"
	done
}

# make_queue JOBS: the closed partition takes them without a selection.
make_queue() {
	create_filler 1 $FIRST_WAITING_ID
	run_filler queue "$1"
	(cd "$CLUSTER_DIR/state" && tar -cf - hash.*) >"$STATES/scripts-$1.tar"
	cp "$CLUSTER_DIR/state/job_state" "$STATES/queue-$1"
}

# need_state STATE: makes the pieces that the store lacks.
need_state() {
	local slice
	[ -e "$STATES/header" ] || make_header
	for ((slice = 0; slice < nodes / SLICE; slice++)); do
		[ -e "$STATES/full-$slice" ] || make_slice $slice
	done
	[[ $1 == part || -e $STATES/queue-$1 ]] || make_queue "$1"
}

# join_jobs PIECE...: the header of the last one has the highest job id.
join_jobs() {
	local piece size
	size=$(stat --format=%s "$STATES/header")
	head -c "$size" "$STATES/${*: -1}"
	for piece; do
		tail -c +$((size + 1)) "$STATES/$piece"
	done
}

# restore_state STATE: into a cluster that has just been created.
restore_state() {
	local pieces stage=full
	[ "$1" != part ] || stage=part
	mapfile -t pieces < <(seq -f "$stage-%g" 0 $((nodes / SLICE - 1)))
	if [ "$1" != part ]; then
		pieces+=("queue-$1")
		tar -C "$CLUSTER_DIR/state" -xf "$STATES/scripts-$1.tar"
	fi
	join_jobs "${pieces[@]}" >"$CLUSTER_DIR/state/job_state"
}
