"""Histories that break each promise, and their nearest neighbours that do not."""

import unittest

from calls import Effect
from checker import check, is_phantom
from history import Act, Crash, History, Job, Run, Sample

N2 = frozenset({"n2"})


def job(state, id="7", user="carol", **fields):
    return Job(id, user, state, **{"nodes": N2, "start": 100, "end": 200, **fields})


def history(final, runs=(), acts=(), samples=(), **rest):
    """Job 7 is submitted at 90, and is in the end as "final" says."""
    return History(
        acts=[Act(5, 90, 91, ["7"], submits=True), *acts],
        samples=[Sample(6, list(jobs)) for jobs in samples],
        runs={"7": list(runs)},
        final={each.id: each for each in final},
        **rest,
    )


def act(effect, at=150, family="7"):
    return Act(6, at, at + 1, [family], effect)


def crash(saved, killed):
    return [Crash(saved, killed, killed + 3)]


SUCCESS = Run(100, ended=150, outcome="succeeded")
AGAIN = Run(300, ended=310, outcome="succeeded")
LEFT = Run(100, warned=150, ended=150)
WARNED = job("RUNNING", warned=150)


class Case(unittest.TestCase):
    def breaks(self, text, past):
        found = check(past)
        self.assertEqual(len(found), 1, found)
        self.assertIn(text, found[0])

    def keeps(self, past):
        self.assertEqual(check(past), [])


class Lost(Case):
    def test_a_job_that_did_its_work(self):
        self.keeps(history([job("COMPLETED")], [SUCCESS]))

    def test_a_job_that_vanished(self):
        self.breaks("job 7 of call 5 is lost", history([]))

    def test_a_crash_excuses_only_an_unsaved_submission(self):
        self.keeps(history([], crashes=crash(89, 95)))
        self.breaks("is lost", history([], crashes=crash(92, 95)))
        self.breaks("is lost", history([], crashes=crash(70, 80)))

    def test_a_task_that_vanished(self):
        tasks = [job("PENDING", "7_0"), job("PENDING", "7_1")]
        self.breaks("job 7_1 of call 5 is lost", history(tasks[:1], samples=[tasks]))
        self.keeps(history(tasks[:1], acts=[act(Effect.ENDS)], samples=[tasks]))

    def test_a_victim_that_left_on_its_warning(self):
        for state in "COMPLETED", "FAILED":
            self.breaks("work undone", history([job(state)], [LEFT]))

    def test_a_crash_does_not_excuse_a_forgotten_warning(self):
        past = history([job("COMPLETED")], [LEFT], crashes=crash(140, 151))
        self.breaks("work undone", past)

    def test_a_script_that_never_ended(self):
        self.breaks("never came to its end", history([job("COMPLETED")], [Run(100)]))

    def test_a_victim_that_was_not_requeued(self):
        self.breaks("could have been requeued", history([job("PREEMPTED")]))
        self.keeps(history([job("PREEMPTED", requeues=False)]))
        self.keeps(history([job("PREEMPTED", batch=False)]))

    def test_a_job_that_nobody_cancelled(self):
        end = [job("CANCELLED")]
        self.breaks("nobody asked", history(end))
        self.breaks("nobody asked", history(end, acts=[act(Effect.ENDS, family="8")]))
        self.breaks("nobody asked", history(end, acts=[act(Effect.CHANGES)]))
        self.keeps(history(end, acts=[act(Effect.ENDS)]))

    def test_a_failure_of_a_sound_node(self):
        def downed(node):
            return history([job("NODE_FAIL")], acts=[Act(6, 199, 200, [], downs=node)])

        self.breaks("none of its nodes failed", downed("n3"))
        self.keeps(downed("n2"))


class Held(Case):
    def test_a_hold_that_nobody_asked_for(self):
        end = [job("PENDING", held=True, reason="launch_failure_limit_exceeded")]
        self.breaks("is held", history(end))
        self.breaks("is held", history(end, crashes=crash(95, 150)))
        self.keeps(history(end, acts=[act(Effect.HOLDS)]))

    def test_a_victim_that_never_came_back(self):
        end = [job("PENDING", reason="QueueUserLimit:_user_carol")]
        self.breaks("never came back", history(end, samples=[[WARNED]]))
        self.keeps(history(end))

    def test_a_claim_on_an_idle_cluster(self):
        def waiting(reason):
            return history([job("PENDING")], reasons={"7": f"QueueReclaiming: {reason}"})

        self.breaks("still claims", waiting("looking for room to reclaim"))
        self.keeps(waiting("no preemption would let it start"))

    def test_a_crash_excuses_only_the_failed_launch_after_an_unsaved_start(self):
        end = [job("PENDING", held=True, reason="launch_failed_requeued_held")]
        self.keeps(history(end, [Run(100)], crashes=crash(99, 110)))
        self.breaks("is held", history(end, [Run(100)], crashes=crash(120, 125)))


class RunAgain(Case):
    def twice(self, first=SUCCESS, **rest):
        return history([job("COMPLETED")], [first, AGAIN], **rest)

    def test_after_success(self):
        self.breaks("run again after it succeeded", self.twice())

    def test_after_a_warning(self):
        self.keeps(self.twice(LEFT))

    def test_when_it_was_asked_for(self):
        self.keeps(self.twice(acts=[act(Effect.RERUNS, 250)]))
        self.breaks("run again", self.twice(acts=[act(Effect.RERUNS, 400)]))

    def test_a_crash_excuses_only_an_unsaved_start_or_end(self):
        self.keeps(self.twice(crashes=crash(99, 110)))
        self.keeps(self.twice(crashes=crash(149, 152)))
        self.breaks("run again", self.twice(crashes=crash(120, 125)))
        self.breaks("run again", self.twice(crashes=crash(160, 165)))

    def test_an_end_while_the_controller_is_down_is_not_excused(self):
        self.breaks("run again", self.twice(crashes=crash(145, 149)))

    def test_a_requeue_that_beat_the_exit(self):
        self.keeps(self.twice(records=[job("PREEMPTED", end=150)]))
        self.breaks("run again", self.twice(records=[job("PREEMPTED", end=160)]))


class Bounds(Case):
    def running(self, *jobs):
        return History(samples=[Sample(6, list(jobs))])

    def cpus(self, count, id, user, state="RUNNING", **fields):
        return job(state, id, user, amounts={"cpu": count}, **fields)

    def test_a_limit(self):
        first = self.cpus(8, "1", "bob")
        self.keeps(self.running(first, self.cpus(4, "2", "bob")))
        self.keeps(self.running(first, self.cpus(5, "2", "bob", "SUSPENDED")))
        self.breaks(
            "limit of bob, cpu=12", self.running(first, self.cpus(5, "2", "bob"))
        )

    def test_limits_on_gpus_licences_and_jobs(self):
        for resource in "gres/gpu", "license/sim":
            self.breaks(resource, self.running(job("RUNNING", amounts={resource: 4})))
        jobs = [job("RUNNING", id, "dave") for id in ("1", "1+1", "3", "4")]
        self.keeps(self.running(*jobs[:3]))
        self.breaks("jobs=2", self.running(*jobs))

    def test_a_ceiling(self):
        first = self.cpus(8, "1", "carol")
        self.breaks("ceiling of guest", self.running(first, self.cpus(7, "2", "dave")))
        self.keeps(self.running(first, self.cpus(7, "2", "dave", reservation="r1")))

    def test_between_two_samples(self):
        def second_from(start):
            return History(
                records=[
                    self.cpus(4, "1", "erin", "COMPLETED"),
                    self.cpus(1, "2", "erin", "COMPLETED", start=start, end=300),
                ]
            )

        self.breaks("by sacct, at 199, the ceiling of safe", second_from(199))
        self.keeps(second_from(200))


class Phantoms(Case):
    def test_only_a_launch_or_end_that_met_the_crash(self):
        running = job("RUNNING")
        self.assertTrue(is_phantom(running, [], crash(100, 101)))
        self.assertTrue(is_phantom(running, [SUCCESS], crash(149, 152)))
        self.assertFalse(is_phantom(running, [], crash(140, 141)))
        self.assertFalse(is_phantom(running, [Run(100)], crash(100, 101)))
        self.assertFalse(is_phantom(running, [SUCCESS], crash(145, 149)))
        self.assertFalse(is_phantom(WARNED, [], crash(100, 101)))


class Protected(Case):
    def test_a_protected_queue(self):
        warned = job("RUNNING", user="erin", warned=150)
        self.breaks("protected", History(samples=[Sample(6, [warned])]))
        self.breaks("protected", History(records=[job("PREEMPTED", user="erin")]))

    def test_own_nodes(self):
        def preempted_on(*nodes):
            return History(
                records=[job("PREEMPTED", user="bob", nodes=frozenset(nodes))]
            )

        self.breaks("own nodes", preempted_on("n1"))
        self.keeps(preempted_on("n1", "n2"))


if __name__ == "__main__":
    unittest.main()
