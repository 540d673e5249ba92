#!/usr/bin/env bats
# The manual's recipe for an AI lab, and its page for users, on real daemons.

load teams
load manual

# start_lab [SED-SCRIPT]
start_lab() {
	start "$(example recipes.md 'An AI lab' | sed -e "${1:-}")" \
		--gpus 8 --cpus 8 --conf "$(quick_requeue)"
}

@test "a training within quota outlives a sweep that borrowed after it" {
	start_lab
	training=$(occupy alice -A vision --gpus=8)
	sweep=$(occupy bob -A vision --gpus=8 --no-requeue --array=1-3)
	wait_for_start "$(submit carol -A speech --gpus=8)" \
		"$(submit dave -A robots --gpus=8)" "$(submit dave -A theory --gpus=8)"
	assert_victims "${sweep}_1" "${sweep}_2" "${sweep}_3"
	wait_for_standing guaranteed "$training"
}

@test "one user's sweep gives way to a teammate, and a shell to nobody" {
	start_lab
	for team in speech robots theory; do
		occupy dave -A "$team" --gpus=8
	done
	as_user alice salloc --no-shell --job-name=shell -A vision --gpus=1
	occupy alice -A vision --gpus=1 --array=1-7
	submit bob -A vision --gpus=1 --array=1-8
	wait_for -t 60 prints 4 count_started -u bob
	assert_equal "$(count_started -u alice)" 4
	assert_equal "$(count_started --name=shell)" 1
}

@test "one-GPU jobs with all of a node's CPUs void no other team's guarantee" {
	start_lab
	occupy alice -A vision --gpus=1 -c8 --array=1-4
	wait_for_start "$(submit carol -A speech --gpus=8)"
	assert_equal "$(count_victims)" 1
}

@test "before its deadline a team has more, and the others less" {
	start_lab 's/Start=2031/Start=2020/; s/End=2031/End=2090/'
	wait_for_standing guaranteed "$(occupy alice -A vision --gpus=20)" \
		"$(occupy carol -A speech --gpus=4)"
	wait_for_standing borrowed "$(occupy dave -A robots --gpus=5)"
}

@test "the users' page: its script saves on the signal, and is requeued" {
	start_lab
	cat >"$CLUSTER_SCRATCH/train" <<'TRAIN'
#!/bin/bash
trap 'sleep 3; touch saved; exit' USR1
touch ready
while sleep 0.2; do :; done
TRAIN
	chmod +x "$CLUSTER_SCRATCH/train"
	job=$(sed -n '/^#!/,/^wait$/p' "$TOP/doc/for-users.md" |
		as_user bob sbatch --parsable -A vision --gpus=32 --output=output \
			--chdir="$CLUSTER_SCRATCH")
	wait_for test -e "$CLUSTER_SCRATCH/ready"
	wait_for eval 'as_user bob squeue --me -O JobID,State,Admin_Comment:70 |
		grep -q coppice:standing=borrowed'
	assert_served "$(submit carol -A speech --gpus=8)" "$job"
	test -e "$CLUSTER_SCRATCH/saved"
	state_is "$job" PENDING
	grep "coppice: job $job is preempted for queue lab.speech, and ends at" \
		"$CLUSTER_SCRATCH/output"
}
