"""Ten projects with 300 saved rules, shaped like those that “don't ask again” leaves behind."""

import random

from permdash.rules.syntax import spell
from support.editing import record_projects, write_rules

NAMES = ("shop", "blog", "infra", "billing", "search", "mobile", "docs", "ledger", "mailer", "tools")
COMMON = [
    *("Bash(git add:*)", "Bash(git commit:*)", "Bash(npm test:*)", "Bash(make lint)", "Bash(gh pr view:*)"),
    *(
        "Bash(pytest:*)",
        "Bash(ruff check:*)",
        "WebSearch",
        "WebFetch(domain:docs.python.org)",
        "Bash(tree:*)",
    ),
]
_DEAD = [
    *("done", "fi", "for:*", 'do wc -l "$file{0}"', "for f in part{0}/*.csv", "kill {0}", "kill -9 {0}"),
    *("__NEW_LINE_{0}__ echo ok", "python3 scripts/fix_{0}.py", "./tmp_{0}.sh:*", "then echo step {0}"),
    "git add src/m{0}.py",
    "curl -s localhost:{0}/api/orders -H 'Accept: application/json' -d '{{\"page\": 2, \"size\": 50}}' "
    "--retry 3 --max-time 20 -o orders.json",
]


def lay_out_ten_projects(world, seed=0):
    """Returns each project's file and the rules of its own that are alive."""
    chance, own = random.Random(seed), {}
    folders = [world.project, *(world.home / name for name in NAMES[1:])]
    for name, folder in zip(NAMES, folders, strict=True):
        alive = [f"Bash({name}-cli {verb}:*)" for verb in ("build", "status")]
        texts = [COMMON[0], *chance.sample(COMMON[1:], 7), *alive]
        texts += (spell("Bash", chance.choice(_DEAD).format(chance.randint(1000, 9999))) for _ in range(20))
        chance.shuffle(texts)
        own[write_rules(folder, allow=texts)] = alive
    record_projects(world, folders)
    return own
