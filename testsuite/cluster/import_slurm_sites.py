"""Usage: import_slurm_sites.py COPPICE COUNT

Imports random sites. Works out who preempts whom once from Slurm's rules and
once from the policy, as the manual describes its keys, and compares the two.
"""

import random
import re
import subprocess
import sys
from dataclasses import dataclass, field

NODES = range(1, 9)


@dataclass
class Kind:
    """The jobs of a partition or of a QOS"""

    name: str
    nodes: set[int]
    mode: str
    victims: set[str] = field(default_factory=set)


@dataclass
class Site:
    files: dict[str, str]
    partitions: dict[str, set[int]]
    kinds: list[Kind]
    match_key: str


def make_site(dice: random.Random) -> Site:
    by_qos = dice.random() < 0.5
    names = ["normal", "q1", "q2", "q3", "q4"][: dice.randint(2, 5)]
    conf = f"PreemptType=preempt/{'qos' if by_qos else 'partition_prio'}\n"
    conf += "PreemptMode=REQUEUE\nNodeName=n[1-8]\n"
    partitions, kinds, tiers, allowed = {}, [], {}, {}
    for i in range(dice.randint(2, 6)):
        name, first = f"p{i}", dice.choice(NODES)
        last = min(first + dice.choice([0, 1, 2, 7]), NODES[-1])
        partitions[name] = set(range(first, last + 1))
        tiers[name] = dice.randint(1, 3)
        allowed[name] = dice.sample(names, dice.randint(1, 2))
        conf += f"PartitionName={name} Nodes=n[{first}-{last}] "
        conf += f"PriorityTier={tiers[name]} Default={'NO' if i else 'YES'} "
        if by_qos:
            conf += f"AllowQos={','.join(allowed[name])}\n"
            continue
        mode = dice.choice(["OFF", "REQUEUE", "CANCEL"])
        conf += f"PreemptMode={mode} AllowGroups={dice.choice(['ALL', 'a', 'b'])}\n"
        kinds.append(Kind(name, partitions[name], mode))
    if not by_qos:
        for kind in kinds:
            kind.victims = {name for name in tiers if tiers[name] < tiers[kind.name]}
        return Site({"slurm.conf": conf}, partitions, kinds, "Partitions")
    table = "Name|Preempt|PreemptMode|GraceTime\n"
    order = dice.sample(names, len(names))
    for i, name in enumerate(order):
        nodes = {n for p in partitions if name in allowed[p] for n in partitions[p]}
        kind = Kind(name, nodes, dice.choice(["OFF", "REQUEUE", "REQUEUE", "CANCEL"]))
        kind.victims = {lower for lower in order[:i] if dice.random() < 0.7}
        table += f"{name}|{','.join(sorted(kind.victims))}|{kind.mode}|0\n"
        kinds.append(kind)
    return Site({"slurm.conf": conf, "qos": table}, partitions, kinds, "QOS")


class Policy:
    def __init__(self, site: Site, text: str) -> None:
        self.site = site
        self.queues: dict[str, dict[str, str]] = {}
        self.idle: list[str] = []
        self.owners: dict[int, str] = {}
        for line in re.sub(r"\\\n *", "", text).splitlines():
            if not line.startswith(("QueueName=", "Class=idle")):
                continue
            keys = dict(word.split("=", 1) for word in line.split())
            names = keys.get(site.match_key, "").split(",")
            if "Class" in keys:
                self.idle = names
                continue
            for kind in site.kinds:
                if kind.name in names or "Users" in keys:
                    self.queues.setdefault(kind.name, keys)
            for partition in filter(None, keys.get("OwnPartition", "").split(",")):
                for node in site.partitions[partition]:
                    self.owners[node] = keys["QueueName"]

    def is_protected(self, kind: Kind) -> bool:
        return "DisablePreemption" in self.queues[kind.name] or (
            kind.mode == "OFF" and self.site.match_key == "Partitions"
        )

    def is_guest(self, kind: Kind, node: int) -> bool:
        return self.owners.get(node) not in (None, self.queues[kind.name]["QueueName"])

    def preempts(self, kind: Kind, victim: Kind, node: int) -> bool:
        ours, its = self.queues[kind.name], self.queues[victim.name]
        if kind.name in self.idle or self.is_protected(victim):
            return False
        if node in self.owners and not self.is_guest(victim, node):
            return False
        if victim.name in self.idle:
            return True
        if node in self.owners:
            return not self.is_guest(kind, node)
        tree = ours["QueueName"].rpartition(".")[0]
        return (
            tree != ""
            and tree == its["QueueName"].rpartition(".")[0]
            and int(ours.get("Priority", 0)) > int(its.get("Priority", 0))
        )


def compare(site: Site, policy: Policy, notes: str) -> None:
    for victim in site.kinds:
        today, then = set(), set()
        for node in victim.nodes:
            if policy.is_guest(victim, node):
                assert not policy.is_protected(victim), f"{victim.name} loses n{node}"
            for kind in site.kinds:
                if node not in kind.nodes:
                    continue
                if victim.name in kind.victims and victim.mode != "OFF":
                    today.add((kind.name, node))
                if policy.preempts(kind, victim, node):
                    then.add((kind.name, node))
        noted = re.search(f"QOS {victim.name}: jobs of .* will preempt it too", notes)
        assert today <= then, f"{today - then} no longer preempt {victim.name}"
        assert today == then or (today and noted), f"{then} preempt {victim.name}"
        if today:
            mode = policy.queues[victim.name].get("PreemptMode", "REQUEUE")
            assert mode == victim.mode, f"{victim.name} has the wrong mode"


def main(coppice: str, count: int) -> None:
    outputs = ""
    for seed in range(count):
        site = make_site(random.Random(seed))
        for name, text in site.files.items():
            with open(name, "w", encoding="ascii") as file:
                file.write(text)
        command = [coppice, "import", "slurm", *site.files]
        result = subprocess.run(command, capture_output=True, text=True, check=True)
        try:
            compare(site, Policy(site, result.stdout), result.stderr)
        except AssertionError as error:
            sys.exit(f"seed {seed}: {error}\n{site.files}\n{result.stdout}")
        outputs += result.stdout
    for word in "OwnPartition=", "Class=idle ", "PreemptWithin=", "Priority=-":
        assert outputs.count(word) > count / 50, f"too few sites have {word}"


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
