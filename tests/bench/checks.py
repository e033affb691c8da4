"""`permdash check` on long lists of rules, and replaying a rule over many calls."""

import itertools
import threading

from bench.timing import show
from permdash.history.replay import replay
from permdash.rules.matcher import Matcher
from permdash.rules.permissions import trial_rule
from support.denials import bash, ran

_RULES = (
    "Bash(tool{0} run *)",
    "Bash(make -j 4 t{0} *)",
    "Bash(git log -{0})",
    "Read(src/m{0}/**)",
    "mcp__s{0}__get",
)
_COMMANDS = (
    "git diff src/m{0}.py",
    "cd api && pytest -q -k t{0} | tail",
    "npm test",
    "git push origin fix-{0}",
)
_CALLS = 200_000


def _filled(shapes, number):
    return [shape.format(each) for each, shape in zip(range(number), itertools.cycle(shapes))]


def measure(bench):
    world = bench.world
    world.install_program("cat", 'exec /bin/cat "$@"')
    world.install_fake_client()
    for number in (5_000, 50_000):
        rules = _filled(_RULES, number)
        world.write("local", {"permissions": {"allow": rules[::2], "ask": rules[1::4], "deny": rules[3::4]}})
        bench.permdash("check")
        show(f"permdash check, {number:,} rules", bench.time(lambda: bench.permdash("check")))
    world.path("local").unlink()
    matcher = Matcher(world.setup())
    calls = [(ran(world, call), call) for call in map(bash, _filled(_COMMANDS, _CALLS))]
    for text in ("Bash(terraform *)", "Read(.env)", "Bash(git push *)"):
        arguments = (calls, trial_rule(matcher.setup, "deny", text), lambda _: matcher, threading.Event())
        show(
            f"replay {text}",
            bench.time(lambda given=arguments: replay(*given), repeats=1),
            f"{_CALLS:,} calls",
        )
