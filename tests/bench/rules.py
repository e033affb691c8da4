"""The settings tabs, the tester and the commands, with the usual number of rules and with far more."""

import random

from bench.console import Console, spread
from bench.history import WORDS
from bench.pane import PANE
from bench.timing import duration, show

SIZES = (500, 5000)
TYPED = "cd src && git push origin main | tail -n 20"


def _rules(chance, number):
    forms = (
        "Bash({0}{2} {1} *)",
        "Bash(git {0}-{2} --{1})",
        "Read({0}/{1}{2}/**)",
        "WebFetch(domain:{0}{2}.test)",
    )
    return [chance.choice(forms).format(*chance.sample(WORDS, 2), each) for each in range(number)]


def measure(bench):
    world, chance = bench.world, random.Random(7)
    world.install_fake_client()
    for size in SIZES:
        shares = {"allow": size * 8 // 10, "ask": size // 10, "deny": size // 10}
        world.write("local", {"permissions": {name: _rules(chance, share) for name, share in shares.items()}})
        print(f"  {size:,} rules")
        show("permdash config", bench.time(lambda: bench.permdash("config")))
        show("permdash explain", bench.time(lambda: bench.permdash("explain", "Bash", TYPED)))
        with Console(PANE, world.project) as pane:
            pane.until(r"\d live")
            pane.rest(3)
            _pane(pane)


def _pane(pane):
    show("open a tab for the first time", spread([pane.key(key, "▌", pause=0.3) for key in "23456"]))
    show("switch tabs", spread([pane.key(key, "▌") for key in "34562" * 8]))
    show("key to paint in Allow", spread([pane.key("j", "▌") for _ in range(80)]))
    pane.key("/", "Find")
    show("find, per keystroke", spread([pane.key(letter, letter) for letter in "invoice"]))
    pane.key("\x1b", "▌")
    show("open the tester", f"{duration(pane.key('t', 'Test a call')):>9}")
    show("tester, per keystroke", spread([pane.key(letter, "│") for letter in TYPED]))
    pane.key("\x1b", "▌")
    show("open the editor", f"{duration(pane.key('a', 'Add a permission')):>9}")
    show("editor, per keystroke", spread([pane.key(letter, "│") for letter in "Bash(make release *)"]))
    show("save", f"{duration(pane.key(chr(13), 'Saved', pause=0.5)):>9}")
    show("open undo", f"{duration(pane.key('u', 'Undo: ', pause=1)):>9}")
    pane.key("\x1b", "▌")
    show("open the checks", f"{duration(pane.key('!', 'Findings', pause=1)):>9}")
