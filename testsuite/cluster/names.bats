#!/usr/bin/env bats
# Users' and groups' names, when the name service is slow or does not know them.

load queues

BOB=61002 G1=61001 STUDENTS=61003

# Slurm itself looks a user up under its lock, unless it is told where to mail.
MAIL=--mail-user=nobody

setup_file() {
	gcc -shared -fPIC -D_GNU_SOURCE -o "$TMPDIR/names_shim.so" \
		"$BATS_TEST_DIRNAME/names_shim.c" -ldl
}

setup() {
	export NAMES_DIR=$BATS_TEST_TMPDIR
}

# A sanitizer's runtime has to be the first library, so this runs without one.
restart_with_shim() {
	controller_stop
	_daemon_start slurmctld env "LD_PRELOAD=$TMPDIR/names_shim.so" slurmctld -D
	_wait_for_controller
}

# hang ID...: look-ups of user-UID or group-GID get no answer until "answer".
hang() {
	(cd "$NAMES_DIR" && touch "$@")
}

answer() {
	rm "$NAMES_DIR"/{user,group}-* 2>/dev/null || true
}

was_asked() {
	grep -qx "$1" "$NAMES_DIR/asked"
}

as_stranger() {
	(cd / && setpriv --reuid=70000 --regid=70000 --clear-groups "$@")
}

# submits_while_hung ID: bob's job is put off while that look-up hangs.
submits_while_hung() {
	quick_cluster --coppice 'QueueName=class Groups=students
QueueName=rest Users=*'
	restart_with_shim
	hang "$1"
	submit bob --hold "$MAIL" >"$NAMES_DIR/job" 2>"$NAMES_DIR/said" 3>&- &
	local submitter=$!
	wait_for grep -q 'name service has not answered yet' "$NAMES_DIR/said"
	wait_to_start "$(submit carol)"
	answer
	wait "$submitter"
	assert_equal "$(queue_of "$(<"$NAMES_DIR/job")")" class
}

@test "a user's name that is slow to come puts off that user's job alone" {
	submits_while_hung "user-$BOB"
}

@test "so does the name of the job's group" {
	submits_while_hung "group-$G1"
}

@test "so does the name of a supplementary group" {
	submits_while_hung "group-$STUDENTS"
}

@test "after a restart a job waits for its names, and others go on" {
	quick_cluster --coppice 'QueueName=class Groups=students
QueueName=rest Users=*
Limit=Running Group=g1 Max=jobs=1'
	wait_to_start "$(submit alice)"
	second=$(submit alice)
	wait_for_reason "$second" 'QueueGroupLimit*'
	hang "group-$G1"
	restart_with_shim
	wait_to_start "$(submit carol)"
	let_both_schedulers_run
	state_is "$second" PENDING
	answer
	wait_for_reason "$second" 'QueueGroupLimit: group g1 may run jobs=1*'
}

@test "jobs from before the first policy get their queues when the names come" {
	quick_cluster
	running=$(submit bob)
	wait_to_start "$running"
	waiting=$(submit bob --hold)
	echo 'QueueName=class Groups=students
QueueName=rest Users=*' >"$CLUSTER_ETC/coppice.conf"
	hang "group-$STUDENTS"
	restart_with_shim
	wait_for was_asked "group-$STUDENTS"
	refute queue_of "$running"
	answer
	wait_for prints class queue_of "$running"
	wait_for prints class queue_of "$waiting"
}

@test "Mode=Report puts off no job for a name" {
	quick_cluster --coppice 'Mode=Report
QueueName=class Groups=students'
	restart_with_shim
	hang "group-$STUDENTS"
	job=$(submit bob --hold)
	answer
	wait_for prints class queue_of "$job"
	refute log_has 'would refuse'
}

@test "an id with no name is not asked for again at each reading of its job" {
	quick_cluster --coppice 'QueueName=each Users=* AutoCreate=User'
	restart_with_shim
	job=$(as_stranger sbatch --parsable --hold "$MAIL" --wrap true)
	assert_equal "$(queue_of "$job")" each.70000
	: >"$NAMES_DIR/asked"
	scontrol update "JobId=$job" TimeLimit=5
	wait_to_start "$(submit alice)"
	refute was_asked group-70000
	refute was_asked user-70000
}

@test "names that the client sends count, also after a restart" {
	mkdir "$TMPDIR/plugins"
	gcc -shared -fPIC -I"$SLURM_BUILD_DIR" -I"$SLURM_SOURCE_DIR" \
		-o "$TMPDIR/plugins/job_submit_client.so" \
		"$BATS_TEST_DIRNAME/names_client.c"
	quick_cluster --conf JobSubmitPlugins=client,coppice \
		--conf "PluginDir=$COPPICE_PREFIX/lib/slurm-coppice:$SLURM_PLUGIN_DIR:$TMPDIR/plugins" \
		--coppice 'QueueName=lab Users=remote Groups=lab
Limit=Submitted User=remote Max=jobs=2
Limit=Running Group=home Max=jobs=0'
	job=$(submit alice)
	assert_equal "$(queue_of "$job")" lab
	scontrol update "JobId=$job" TimeLimit=5
	controller_restart
	wait_for_reason "$job" 'QueueGroupLimit: group home*'
	goes_to lab alice
	refused 'allows user remote jobs=2' alice
}
