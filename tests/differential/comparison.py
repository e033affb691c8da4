"""Runs generated rounds past both permdash and the client, and collects the differences."""

import json
from collections import Counter
from random import Random

from differential.oracle import Oracle
from differential.saved_rules import generate_saved_rule
from differential.scenarios import SCOPES, generate_scenario, lay_out
from differential.spellings import generate_spelling
from permdash.rules.grammar import review
from permdash.rules.matcher import Matcher
from permdash.rules.permissions import BEHAVIORS, permission_rules
from permdash.settings.setup import load_setup

SOURCES = {
    "userSettings": "user",
    "projectSettings": "project",
    "localSettings": "local",
    "flagSettings": "--settings",
    "policySettings": "managed",
}


class Comparison:
    def __init__(self, world):
        self.world = world
        self.oracle = Oracle(world)
        self.counts = Counter()
        self.wrong = []
        self.unknown = []

    def _write(self, permissions):
        for scope in SCOPES:
            self.world.write(scope, {"permissions": permissions.get(scope, {})})

    def compare_calls(self, seed, generate=generate_scenario):
        lay_out(self.world)
        scenario = generate(Random(seed), self.world)
        self._write(scenario.permissions)
        matcher = Matcher(load_setup(self.world.places))
        verdicts = [matcher.decide(call, mode=scenario.mode) for call in scenario.calls]
        observations = self.oracle.observe(scenario.calls, scenario.mode)
        for call, verdict, seen in zip(scenario.calls, verdicts, observations, strict=True):
            if seen.outcome == "invalid":
                continue
            self.counts["calls"] += 1
            self.counts[verdict.decision] += 1
            record = {"seed": seed, "mode": scenario.mode, "tool": call.tool, "input": call.target}
            record |= {"said": verdict.decision, "why": verdict.why, "client": seen}
            if verdict.decision == "unknown":
                self.unknown.append(record)
            elif not agrees(verdict, seen, scenario.mode):
                rules = {scope: lists for scope, lists in scenario.permissions.items() if lists}
                self.wrong.append(record | {"rules": rules})

    def compare_rules(self, seed):
        """Which rules are in effect, as what, with and without auto mode."""
        random = Random(seed)
        damaged = seed % 2 == 0
        lay_out(self.world)
        self._write(
            {
                scope: {
                    behavior: [generate_spelling(random, damaged) for _ in range(25)]
                    + [generate_saved_rule(random) for _ in range(40 if behavior == "allow" else 5)]
                    for behavior in BEHAVIORS
                }
                for scope in SCOPES
            }
        )
        if random.random() < 0.2:
            self.world.trust(self.world.home)
        if random.random() < 0.2:
            self.world.write(
                "managed", self.world.read("managed") | {"allowManagedPermissionRulesOnly": True}
            )
        if random.random() < 0.1:
            self.world.write("user", self.world.read("user") | {"autoMode": {"classifyAllShell": True}})
        rules = permission_rules(load_setup(self.world.places))
        self.counts["rules"] += len(rules)
        # Whether a mangled rule that matches nothing is also suspended is of no consequence.
        for mode in ("default",) if damaged else ("default", "auto"):
            said = {
                (rule.file.scope.value, rule.behavior, review(rule.text, rule.behavior).loaded_as)
                for rule in rules
                if not rule.ignored and not (mode == "auto" and rule.suspended)
            }
            listed = {
                (SOURCES[rule["source"]], rule["behavior"], rule["rule"])
                for rule in self.oracle.rules(mode)["state"]["rules"]
                if not rule.get("notInEffect") and not rule.get("offInAutoMode")
            }
            self.wrong += [
                {"seed": seed, "mode": mode, "rule": rule, "said in effect": rule in said}
                for rule in sorted(said ^ listed)
            ]

    def report(self):
        return "\n".join((*map(json.dumps, self.wrong), f"{len(self.wrong)} wrong; {dict(self.counts)}"))


def agrees(verdict, seen, mode):
    if verdict.decision == "deny" or verdict.is_outside:
        return seen.outcome == "blocked"
    if verdict.decision == "ask":
        return seen.outcome == ("prompts" if mode == "dontAsk" else "asks")
    if verdict.decision == "allow":
        return seen.outcome == "runs"
    # "None" claims only that no rule decided: the call may run, but not thanks to a rule.
    may_run = (
        verdict.runs_unasked or seen.by_mode or any(part.decision == "unknown" for part in verdict.parts)
    )
    return seen.outcome == "prompts" or (seen.outcome == "runs" and may_run)
