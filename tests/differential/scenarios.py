"""One round of the comparison: settings in several scopes, a mode, and calls."""

import shutil
import subprocess
from dataclasses import dataclass

from differential.commands import choices, generate_bash_rule, generate_command, generate_stock
from permdash.claude.calls import Call

SCOPES = ("user", "project", "local", "flag", "managed")
MODES = (*("default",) * 6, "auto", "auto", "acceptEdits", "dontAsk", "plan")
EXISTING = choices("""
a.txt ¦ .env ¦ .env.local ¦ src/a.ts ¦ src/.env ¦ src/deep/b.ts ¦ vendor/src/c.ts ¦ secrets/key.pem
my file.c ¦ docs/Read Me.md ¦ ../home/other.txt ¦ ../home/.ssh/id ¦ ../home/docs/d.md ¦ ../extra/e.txt
app/[id]/page.tsx
""")
LINKS = {
    "../home/out": "../extra",
    "link.txt": "../home/other.txt",
    "shortcut": "src",
    "away": "../extra",
    "../home/way": "../project/src",
}
FOLDERS = choices("""
. ¦ src ¦ src/deep ¦ vendor/src ¦ secrets ¦ docs ¦ shortcut ¦ away ¦ ../home ¦ ../home/docs
../home/.ssh ¦ ../extra ¦ app/[id] ¦ .git ¦ .claude ¦ .vscode ¦ ../home/way ¦ ../flag/src
""")
PATTERNS = choices(r"""
** ¦ * ¦ ./** ¦ /** ¦ //** ¦ ~/** ¦ **/* ¦ src ¦ src/ ¦ src/* ¦ src/** ¦ ./src/** ¦ /src/** ¦ **/src/**
src/**/*.ts ¦ src/deep/** ¦ src/*.ts ¦ *.ts ¦ **/*.ts ¦ *.TXT ¦ .env ¦ ./.env ¦ .env* ¦ .env.* ¦ **/.env
//**/.env ¦ /.env ¦ a.txt ¦ secrets/** ¦ ./secrets/** ¦ **/*.pem ¦ ~/.ssh/** ¦ ~/.ssh ¦ ~/other.txt
~/docs/*.md ¦ ~/*.txt ¦ ~/**/*.md ¦ ~/docs/ ¦ /{project}/** ¦ /{project}/src/** ¦ {project}/src/**
/{root}/extra/** ¦ //tmp/** ¦ //dev/** ¦ //etc/** ¦ ../extra/** ¦ link.txt ¦ shortcut/** ¦ away/** ¦ ~/way/**
!*.ts ¦ !src/deep/** ¦ !.env.local ¦ my file.c ¦ docs/*.md ¦ n?*.md ¦ [a-n]*.ts ¦ app/[id]/**
app/\[id\]/** ¦ *.{ts,md} ¦ .git/** ¦ .claude/** ¦ new.txt ¦ build/** ¦ *secret* ¦ src/**/ ¦ */*.ts
""")
OTHER_RULES = choices("""
Read ¦ Edit ¦ Write ¦ Glob ¦ Grep ¦ Write(*) ¦ Grep(*) ¦ Write(src/**) ¦ WebFetch ¦ WebSearch ¦ Skill
Agent ¦ W* ¦ WebFetch(domain:a.test) ¦ WebFetch(domain:*.a.test) ¦ WebFetch(domain:*)
WebFetch(domain:*.test) ¦ Bash ¦ Bash(*) ¦ WebFetch(domain:B.a.test.) ¦ WebFetch(domain:a.*)
WebFetch(domain:*a.test) ¦ WebFetch(domain:bücher.test) ¦ WebFetch(domain:b.*.test) ¦ WebSearch(cats)
WebSearch(query:cats) ¦ Skill(deploy) ¦ Skill(deploy *) ¦ Skill(dep:*) ¦ Skill(/deploy) ¦ Skill(dep*)
Skill(skill:dep*) ¦ Agent(Explore) ¦ Task(Plan) ¦ Agent(general-purpose) ¦ Agent(Ex*)
Agent(model:opus) ¦ Agent(subagent_type:Plan) ¦ mcp__srv ¦ mcp__srv__* ¦ mcp__srv__get_a
mcp__srv2__put_* ¦ mcp__* ¦ mcp__s*__get_a ¦ mcp__srv__get_a(k:v*) ¦ mcp__srv__put_b(n:1) ¦ mcp__srv*
mcp__sr ¦ mcp__srv__ ¦ mcp__*2 ¦ *_a ¦ Bash(run_in_background:true) ¦ Bash(timeout:5*)
Bash(description:*deploy*) ¦ Read(limit:1) ¦ Grep(pattern:x)
""")
URLS = choices("""
https://a.test/ ¦ https://b.a.test/p?q=1 ¦ http://C.b.A.test.:8080/ ¦ https://ba.test
https://a.test.evil.test/ ¦ https://bücher.test/ ¦ https://b.c.test/a.test
""")


@dataclass
class Scenario:
    permissions: dict
    """By scope."""
    mode: str
    calls: list


def lay_out(world, links=True):
    """A project, with the files and links that the generated calls name."""
    if shutil.which("git"):
        subprocess.run(["git", "init", "-q", world.project], check=True)
    for name in EXISTING:
        (world.project / name).parent.mkdir(parents=True, exist_ok=True)
        (world.project / name).write_text("x\n")
    for name, target in LINKS.items() if links else ():
        (world.project / name).unlink(missing_ok=True)
        (world.project / name).symlink_to(target)
    skill = world.config / "skills/deploy/SKILL.md"
    skill.parent.mkdir(parents=True, exist_ok=True)
    skill.write_text("---\nname: deploy\ndescription: Does nothing.\nallowed-tools: LSP\n---\nNothing.\n")
    world.trust()


def generate_scenario(random, world):
    def placed(text):
        return text.replace("{project}", str(world.project)).replace("{root}", str(world.root))

    stock = generate_stock(random)
    shell = random.random() < 0.65
    permissions = {scope: {} for scope in SCOPES}
    scopes = random.sample(SCOPES, random.choice((1, 2, 3)))

    def add(key, count, make):
        for _ in range(random.randint(*count)):
            permissions[random.choice(scopes)].setdefault(key, []).append(placed(make()))

    for behavior, most in (("allow", 16), ("ask", 2), ("deny", 2)):
        add(behavior, (most // 3, most) if shell else (0, 0), lambda: generate_bash_rule(random, stock))
        add(
            behavior,
            (0, 2 if shell else 4),
            lambda: f"{random.choice(('Read', 'Edit'))}({random.choice(PATTERNS)})",
        )
        add(behavior, (0, 1 if shell else 3), lambda: random.choice(OTHER_RULES))
    add("allow", (0, int(random.random() < 0.2)), lambda: "Bash")
    add(
        "additionalDirectories",
        (0, 1),
        lambda: random.choice(("../extra", "~/docs", "{root}/extra/", "away", "~/out")),
    )
    for key in ("blockReadsOutsideWorkingDirectories", "blockWritesOutsideWorkingDirectories"):
        if random.random() < 0.04:
            permissions[random.choice(scopes)][key] = True
    if shell:
        calls = [Call("Bash", {"command": placed(generate_command(random, stock))}) for _ in range(60)]
        calls.append(Call("Bash", {"command": "tool", "timeout": 5000, "description": "to deploy"}))
    else:
        calls = [_file_call(random, world, number) for number in range(40)] + _other_calls(random)
    return Scenario(permissions, random.choice(MODES), calls)


def _file_call(random, world, number):
    folder = f"{world.project}/{random.choice(FOLDERS)}"
    existing = f"{world.project}/{random.choice((*EXISTING, 'link.txt', 'shortcut/a.ts', 'away/e.txt'))}"
    new = f"{folder}/n{random.getrandbits(40)}{number}.{random.choice(('ts', 'md', 'txt', 'pem'))}"
    return random.choice(
        (
            Call("Read", {"file_path": existing}),
            Call("Read", {"file_path": existing, "limit": 1}),
            Call("Write", {"file_path": new, "content": "x"}),
            Call("Write", {"file_path": new, "content": "x"}),
            Call("Edit", {"file_path": new, "old_string": "", "new_string": "x"}),
            Call("Grep", {"pattern": "x", "path": random.choice((folder, existing))}),
            Call("Glob", {"pattern": "*.ts", **random.choice(({}, {"path": folder}))}),
        )
    )


def _other_calls(random):
    agent = random.choice(({}, {"subagent_type": "Explore"}, {"subagent_type": "Plan", "model": "opus"}))
    return [
        *(Call("WebFetch", {"url": url, "prompt": "x"}) for url in URLS),
        Call("WebSearch", {"query": "cats"}),
        Call("Skill", {"skill": "deploy", "args": "now"}),
        Call("Agent", {"prompt": "x", "description": "x", **agent}),
        Call("mcp__srv__get_a", {"k": "value"}),
        Call("mcp__srv__put_b", {"n": 1}),
        Call("mcp__srv2__get_a", {}),
        Call("mcp__srv2__put_b", {}),
    ]
