"""A round of realistic calls: what an agent runs in a working day, under settings such as people keep.

The mix follows public sessions: about half of the commands are compound, and a quarter begin with `cd`.
"""

from differential.commands import choices
from differential.scenarios import SCOPES, Scenario
from permdash.claude.calls import Call

ALLOW = choices("""
git status ¦ git diff ¦ git log ¦ git add ¦ git commit ¦ git checkout ¦ git branch ¦ git fetch ¦ git push
git stash ¦ gh pr view ¦ gh pr create ¦ gh api ¦ gh run ¦ npm test ¦ npm run ¦ npm install ¦ npx tsc ¦ pnpm
uv run ¦ pytest ¦ python3 ¦ node ¦ cargo ¦ go test ¦ make ¦ ls ¦ cat ¦ grep ¦ rg ¦ find ¦ head ¦ tail ¦ wc
echo ¦ mkdir ¦ sed ¦ jq ¦ curl ¦ docker compose ¦ docker ps ¦ chmod ¦ sort ¦ cp ¦ mv ¦ rm ¦ cd ¦ source
""")
ASK = choices("Bash(git push:*) ¦ Bash(rm *) ¦ Bash(gh pr merge *) ¦ Bash(npm publish:*) ¦ Bash(docker *)")
DENY = choices("""
Bash(sudo:*) ¦ Bash(rm -rf:*) ¦ Bash(git push --force:*) ¦ Bash(git reset --hard *) ¦ Bash(curl * | sh)
Bash(git clean *) ¦ Bash(terraform apply:*) ¦ Bash(chmod 777 *) ¦ Read(./.env) ¦ Read(./.env.*)
Read(./secrets/**) ¦ Read(~/.ssh/**) ¦ Read(**/*.pem) ¦ Edit(./.env)
""")
FILES = choices("""
a.txt ¦ src/a.ts ¦ src/deep/b.ts ¦ vendor/src/c.ts ¦ {project}/src/a.ts ¦ {project}/a.txt ¦ src/a.ts
""")
LOOKS = choices(r"""
git status ¦ git status --short ¦ git diff ¦ git diff --stat ¦ git diff FILE ¦ git log --oneline -10
git log -3 --format='%h %an %s' ¦ git show --stat HEAD ¦ git branch -a ¦ git branch --show-current ¦ ls
ls -la ¦ ls -la src/ ¦ ls src/*.ts ¦ cat FILE ¦ head -50 FILE ¦ tail -n 30 FILE ¦ wc -l FILE ¦ pwd
sed -n '40,90p' FILE ¦ sed -n 1,60p FILE ¦ grep -n "total" FILE ¦ grep -rn "TODO\|FIXME" src/
grep -rn "useCart" src --include="*.ts" ¦ rg -n "round" src ¦ rg -l cart -g '*.ts' ¦ which node
find . -name "*.ts" -not -path "*/node_modules/*" ¦ find src -type f ¦ jq .scripts FILE ¦ node --version
gh pr view 412 --json state,title ¦ gh run list --limit 5 ¦ gh api repos/acme/shop/pulls --jq '.[].title'
docker ps ¦ curl -s http://localhost:3000/health ¦ ps aux ¦ lsof -i :3000 ¦ du -sh . ¦ cat .env
""")
WORK = choices(r"""
npm test ¦ npm run build ¦ npm run lint -- --fix ¦ npm install ¦ npx tsc --noEmit ¦ pnpm test cart
uv run pytest -q ¦ uv run ruff check . ¦ pytest tests/ -x -k "cart and not slow" ¦ python3 -m pytest -q
cargo test ¦ cargo clippy -- -D warnings ¦ go test ./... ¦ make test ¦ timeout 120 npm test
CI=1 npm test ¦ PYTHONPATH=src python3 tool.py ¦ node scripts/seed.js ¦ docker compose up -d
python3 -c "import json; print(json.load(open('a.txt')))" ¦ git fetch origin ¦ git checkout -b fix/cart
git add -A ¦ git add FILE ¦ git stash ¦ git rebase origin/main ¦ git push -u origin fix/cart ¦ git push
git push --force-with-lease ¦ git reset --hard origin/main ¦ gh pr merge 412 --squash ¦ rm -rf build
rm FILE ¦ mkdir -p build/out ¦ cp FILE build/ ¦ mv FILE src/new.ts ¦ chmod +x FILE ¦ sleep 5
sed -i 's/round/floor/g' FILE ¦ sudo systemctl restart web ¦ ssh web-1 "journalctl -u web -n 50"
""")
FILTERS = choices("""
2>&1 | tail -20 ¦ 2>&1 | tail -5 ¦ 2>&1 | head -40 ¦ | head -20 ¦ | head ¦ 2>/dev/null ¦ 2>&1 ¦ | wc -l
| grep -v warn ¦ 2>&1 | grep -E "error|FAIL" ¦ | sort | uniq -c ¦ 2>/dev/null | head -5
""")
SHAPES = choices(r"""
LOOK && LOOK ¦ LOOK; LOOK ¦ LOOK && echo "---" && LOOK ¦ WORK && LOOK ¦ WORK && WORK ¦ LOOK⏎LOOK⏎LOOK
cd {project} && WORK ¦ cd {project} && LOOK ¦ cd {project} && WORK && LOOK ¦ cd {project}; LOOK; LOOK
cd {project} && LOOK && LOOK ¦ cd {project}/src && WORK ¦ cd src && WORK ¦ cd {project}/src && LOOK
LOOK || echo "none" ¦ WORK; echo "exit: $?" ¦ source .venv/bin/activate && WORK ¦ # Check first⏎LOOK
git add -A && git commit -m "$(cat <<'EOF'⏎Fix the cart⏎⏎Round once (not twice).⏎EOF⏎)"
git commit -m "Fix the cart" && git push ¦ python3 - <<'EOF'⏎import os⏎print(os.getcwd())⏎EOF
gh pr create --title "Fix the cart" --body "$(cat <<'EOF'⏎## Summary⏎- Round once⏎EOF⏎)"
cat > src/new.ts <<'EOF'⏎export const a = 1;⏎EOF ¦ for f in src/*.ts; do echo "== $f"; head -3 "$f"; done
""")


def generate_command(random, project):
    text = random.choice(SHAPES) if random.random() < 0.5 else random.choice(("LOOK", "LOOK", "WORK"))
    for mark, table in (("LOOK", LOOKS), ("WORK", WORK)):
        while mark in text:
            ending = f" {random.choice(FILTERS)}" if random.random() < 0.35 else ""
            text = text.replace(mark, random.choice(table) + ending, 1)
    return text.replace("FILE", random.choice(FILES)).replace("{project}", project)


def generate_permissions(random):
    ending = random.choice((":*", " *"))
    return {
        "allow": [f"Bash({start}{ending})" for start in random.sample(ALLOW, random.randint(8, 35))],
        "ask": random.sample(ASK, random.choice((0, 0, 1, 3))),
        "deny": random.sample(DENY, random.choice((0, 3, 5, 8))),
    }


def generate_day(random, world):
    permissions = {scope: {} for scope in SCOPES}
    permissions[random.choice(("user", "project", "local"))] = generate_permissions(random)
    calls = [Call("Bash", {"command": generate_command(random, str(world.project))}) for _ in range(80)]
    return Scenario(permissions, random.choice(("default", "auto", "auto", "acceptEdits")), calls)
