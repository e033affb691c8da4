"""Generated rule texts, well formed and not, for the grammar and for suspension."""

from differential.commands import PROGRAMS, choices, generate_bash_rule
from differential.scenarios import OTHER_RULES, PATTERNS

HEADS = choices("""
python ¦ python3 ¦ python3.12 ¦ .venv/bin/python ¦ node ¦ deno ¦ bun ¦ ruby ¦ perl ¦ bash ¦ /bin/sh
zsh ¦ npx ¦ bunx ¦ ssh ¦ sudo ¦ env ¦ xargs ¦ timeout 60 ¦ timeout ¦ nohup ¦ time ¦ watch ¦ eval ¦ npm
npm run ¦ npm exec ¦ yarn ¦ pnpm ¦ pnpm run ¦ bun run ¦ deno task ¦ uv run ¦ git ¦ make ¦ docker ¦ cargo
tmux ¦ claude ¦ CI=1 node ¦ source ¦ command
""")
ARGUMENTS = choices("""
build ¦ test ¦ lint ¦ install ¦ tool.py ¦ scripts/run.sh ¦ tsc ¦ pytest ¦ -c ¦ -e ¦ -m pytest
-m http.server ¦ -y ¦ --version ¦ -c 'print(1)' ¦ list ¦ python ¦ host ¦ -v
""")
DAMAGE = (
    str.lower,
    lambda text: f" {text}",
    lambda text: f"{text} ",
    lambda text: text[:-1],
    lambda text: text.replace("(", " (", 1),
    lambda text: text.replace("(", "", 1),
    lambda text: text.replace("(", "((", 1),
    lambda text: text.replace(")", ":*)"),
    lambda text: text.replace(")", "\\)"),
    lambda text: text.replace("domain:", "https://"),
    lambda text: f"{text}, {text}",
    lambda text: f"{text}(*)",
    lambda text: f"{text}()",
    lambda text: f"{text}*",
)


def generate_spelling(random, damaged):
    if random.random() < 0.5:
        words = (random.choice(HEADS), *random.sample(ARGUMENTS, random.choice((0, 1, 1, 1, 2))))
        return f"Bash({' '.join(words)}{random.choice(('', ' *', ':*', ' *', ':*', '*'))})"
    path_rule = f"{random.choice(('Read', 'Edit', 'Write', 'Glob', 'Grep'))}({random.choice(PATTERNS)})"
    text = random.choice((generate_bash_rule(random, PROGRAMS), random.choice(OTHER_RULES), path_rule))
    return random.choice(DAMAGE)(text) if damaged and random.random() < 0.6 else text
