"""Rule use, a draft's replay, one rule's replay and the interruptions, beside jq listing the calls."""

import json
import random
import time

from bench.history import WORDS
from bench.scan import time_jq
from bench.timing import show
from permdash.history.index import Index
from permdash.history.interruptions import interruptions
from permdash.history.recorded import RecordedCalls
from permdash.history.replay import replay_rule
from permdash.history.scan import scan_everything
from permdash.rules.matcher import Matcher
from permdash.rules.permissions import trial_rule
from permdash.settings.setup import load_setup

JQ_FILTER = 'select(.type == "assistant") | .message.content[]? | select(.type == "tool_use")'
DAY = 86400
IN_USE = [
    "Bash(pytest *)",
    "Bash(git diff *)",
    "Bash(npm run test *)",
    "Bash(git add *)",
    "Bash(git commit *)",
]
DRAFT = {
    "deny": ["Bash(git push --force *)", "Bash(terraform apply *)", "Bash(curl -T *)", "Read(**/*.pem)"],
    "ask": ["Bash(git push *)", "Bash(kubectl * delete *)", "Bash(gh pr merge *)"],
}


def _settings(*more):
    """300 rules, of which a few match most commands, as in a real file."""
    chance = random.Random(7)
    one_offs = [f"Bash(./scripts/{chance.choice(WORDS)}-{number}.sh *)" for number in range(292)]
    denies = ["Read(.env)", "Bash(sudo *)", "Bash(rm -rf *)"]
    return {"permissions": {"allow": [*IN_USE, *one_offs, *more], "deny": denies}}


def measure(bench):
    world = bench.world
    world.install_fake_client()
    settings = world.config / "settings.json"
    try:
        settings.write_text(json.dumps(_settings()))
        jq = time_jq(bench, JQ_FILTER)
        if jq:
            show("jq lists the calls", jq)
        draft = json.dumps({"permissions": DRAFT})
        _command(bench, "permdash replay, 30 days", jq, "replay", "--since", "30d", "--settings", draft)
        _command(bench, "permdash rules", jq, "rules")
        settings.write_text(json.dumps(_settings("Bash(make release)")))
        show("  after one more rule", bench.time(lambda: bench.permdash("rules", "--json"), repeats=1))
        _in_process(bench)
    finally:
        # Other suites use this history too.
        settings.unlink()


def _command(bench, name, jq, *arguments):
    def run():
        bench.permdash(*arguments, "--json")

    first = bench.time(run, before=bench.forget_index, repeats=1)
    show(f"{name}, first", first, f"{jq.seconds / first.seconds:.1f}× as fast as jq" if jq else "")
    again = bench.time(run)
    show("  again", again, f"{len(bench.output.read_bytes().splitlines()):,} lines")


def _in_process(bench):
    world = bench.world

    def matcher_for(project):
        return Matcher(load_setup(world.places.for_project(project)))

    week = RecordedCalls(world.config, time.time() - 7 * DAY)
    for text in ("Bash(git push *)", "Read(**/invoice_1*.py)"):
        rule = trial_rule(world.setup(), "deny", text)
        show(
            f"replay {text}, 7 days",
            bench.time(lambda rule=rule: replay_rule(week, rule, matcher_for), repeats=1),
        )
    index = Index(world.storage, world.state, world.config)
    scan_everything(index)
    month = RecordedCalls(world.config, time.time() - 30 * DAY)
    show("what interrupts most", bench.time(lambda: interruptions(index, month, matcher_for), repeats=1))
