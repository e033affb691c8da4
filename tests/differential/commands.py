"""Generated shell commands, in the manner of an agent's, and Bash rules that come close to them."""

from permdash.rules.syntax import spell


def choices(text):
    """A table with one entry between each pair of ¦ marks or line ends, and ⏎ for a line break."""
    entries = text.replace("\n", "¦").split("¦")
    return [entry.strip().replace("⏎", "\n") for entry in entries if entry.strip()]


PROGRAMS = choices(r"""
npm test ¦ npm run build ¦ npm run test:unit -- --watch=false ¦ npm install left-pad ¦ npx tsc --noEmit
pnpm lint ¦ make -j4 all ¦ cargo test --release ¦ go test ./... ¦ pytest -x tests/ -k "a and b"
uv run pytest -q ¦ python3 tool.py --out PATH ¦ python3 -c "import os; print(os.name)" ¦ node -e 'go(1)'
python3 -c "⏎import os⏎print(1)⏎" ¦ python3 -c "⏎# note⏎print(1)" ¦ python3 -m pytest PATH
./deploy.sh prod ¦ git push ¦ git push origin main ¦ git push --force origin fix/cart ¦ git push -f
git add -A ¦ git add PATH ¦ git commit -m "Fix the cart" ¦ git commit -m 'Añadir 日本語'
git commit -m "Fix⏎⏎Body" ¦ git checkout -b x
git commit -m "$(cat <<'EOF'⏎Fix it (again)⏎⏎It's `done`.⏎EOF⏎)"
git commit -m "$(cat <<'EOF'⏎Fix⏎EOF⏎)" ¦ git commit -m "$(cat <<EOF⏎Fix⏎EOF⏎)"
git reset --hard HEAD~1 ¦ git clean -fd ¦ git -C src push ¦ git stash
gh pr create --title "Fix" --body "$(cat <<'EOF'⏎## Summary⏎- one⏎EOF⏎)"
gh pr view 12 --json state,title ¦ gh api repos/a/b/pulls --jq '.[].id' ¦ docker compose up -d
docker run --rm -v "$PWD/src:/s" img ¦ docker build -t app .
kubectl get pods -n prod -o jsonpath='{.items[*].name}' ¦ kubectl delete pod x
terraform apply -auto-approve ¦ aws s3 cp PATH s3://bucket/x ¦ curl -s https://api.example.test/v1?a=1
curl -X POST -H "Content-Type: application/json" -d '{"a": 1, "b": [2]}' https://example.test
curl -H "Authorization: Bearer $TOKEN" https://example.test ¦ curl -s \⏎  -L https://example.test
ssh host 'uptime; df' ¦ psql -c "select * from t;" ¦ chmod 777 PATH ¦ chmod +x PATH ¦ tar czf a.tgz PATH
bash -c "git push" ¦ sh run.sh ¦ eval "$(tool init)" ¦ source .venv/bin/activate ¦ export MODE=test
kill 12 ¦ tool "$HOME/x" ¦ tool $(pwd) ¦ tool "at $(date)" ¦ tool {a,b} ¦ tool ${X:-1} ¦ tool 'a b'  "c"
tool a\ b ¦ tool *.ts ¦ tool "é" 🙂 ¦ tool --name="a b" ¦ tool @{u} ¦ tool "" ¦ set -e ¦ exit 1 ¦ sleep 2
true ¦ env ¦ "/opt/my tools/run" --all ¦ "./run.sh" a
""")
FILE_COMMANDS = choices(r"""
cat PATH ¦ cat PATH PATH ¦ head -20 PATH ¦ tail -n 5 PATH ¦ wc -l PATH ¦ ls ¦ ls -la PATH ¦ stat PATH
file PATH ¦ grep -rn TODO PATH ¦ grep -A3 -i "a\|b" PATH ¦ grep -r x --include="*.ts" PATH
grep -c '^x$' PATH ¦ grep -rl x ¦ rg -n foo PATH ¦ rg --files ¦ rg -t py foo ¦ find PATH -name '*.ts'
find . -type f -delete ¦ diff PATH PATH ¦ find . -name x -exec rm {} \; ¦ sed -n 1,20p PATH
sed -n '/a/,/b/p' PATH ¦ sed -i 's/a/b/g' PATH ¦ du -sh PATH ¦ sed 's/a/b/' PATH ¦ awk '{print $1}' PATH
awk -F, 'NR>1' PATH ¦ jq -r .name PATH ¦ sort -u PATH ¦ tree -L 2 PATH ¦ rm PATH ¦ rm -rf PATH
rm -f PATH PATH ¦ rm -rf / ¦ rm -rf ~ ¦ rm -rf * ¦ rmdir PATH ¦ mkdir -p PATH ¦ touch PATH
cp PATH PATH ¦ cp -r PATH PATH ¦ mv PATH PATH ¦ ln -s PATH PATH ¦ cut -d: -f1 PATH ¦ base64 PATH
less PATH ¦ git status ¦ git status --short ¦ git diff ¦ git diff --stat HEAD~1 ¦ git diff PATH
git log --oneline -5 ¦ git log -n 3 --format='%h %s' ¦ git show HEAD --stat ¦ git branch -a
git branch -D x ¦ git remote -v ¦ pwd ¦ git rev-parse --abbrev-ref HEAD ¦ git stash list ¦ echo done
echo "--- a ---" ¦ echo "exit $?" ¦ echo $HOME ¦ which node ¦ date +%s ¦ ps aux ¦ test -f PATH
[ -d PATH ] ¦ printf '%s\n' a ¦ node --version ¦ docker ps -a
""")
FILTERS = choices(r"""
head ¦ head -n 5 ¦ tail -20 ¦ grep -v warn ¦ grep -E "a|b" ¦ wc -l ¦ sort ¦ sort -rn ¦ sort -k2
uniq -c ¦ sh ¦ jq . ¦ jq -r '.[] | .id' ¦ tee PATH ¦ tee -a PATH ¦ tee /dev/stderr ¦ xargs rm ¦ xargs -n1 tool
xargs grep -l x ¦ tr -d '\n' ¦ sed 's/a/b/' ¦ awk '{print $2}' ¦ cut -c1-80 ¦ python3 -m json.tool ¦ cat
bash ¦ sudo tee PATH
""")
PATHS = choices("""
a.txt ¦ a.txt ¦ ./a.txt ¦ src ¦ src/ ¦ src/a.ts ¦ src/a.ts ¦ src/deep/b.ts ¦ new.txt ¦ build ¦ .env
src/.env ¦ secrets/key.pem ¦ secrets ¦ . ¦ src/*.ts ¦ "my file.c" ¦ link.txt ¦ ~/other.txt ¦ ~/.ssh/id
../extra/e.txt ¦ /etc/hosts ¦ /tmp/out.log ¦ {project}/a.txt ¦ {project}/src ¦ .git/config
.claude/notes.md ¦ src/../a.txt
""")
WRAPPERS = choices("""
timeout 30 ¦ time ¦ nice -n 5 ¦ nohup ¦ sudo ¦ sudo -u app ¦ env ¦ env A=1 ¦ command ¦ exec ¦ stdbuf -oL
watch ¦ CI=1 ¦ NODE_ENV=test ¦ DEBUG=1 ¦ PYTHONPATH=. ¦ A="b c" ¦ LC_ALL=C ¦ CI=1 timeout 5 ¦ !
""")
ENDINGS = choices("""
2>&1 ¦ 2>&1 ¦ 2>/dev/null ¦ > /dev/null 2>&1 ¦ &>/dev/null ¦ >&2 ¦ > PATH ¦ >> PATH ¦ > PATH 2>&1
2> PATH ¦ < PATH
""")
SHAPES = choices(r"""
CMD && CMD ¦ CMD && CMD ¦ CMD; CMD ¦ CMD || CMD ¦ CMD⏎CMD ¦ CMD && CMD && CMD ¦ CMD && \⏎  CMD
CMD&&CMD ¦ CMD || true ¦ cd src && CMD ¦ cd {project} && CMD ¦ cd {project}/src && CMD && CMD ¦ cd /tmp && CMD
cd ../extra; CMD ¦ cd src && CMD && cd .. ¦ (cd src && CMD) ¦ { CMD; CMD; } ¦ CMD & ¦ CMD & sleep 1; CMD
# why⏎CMD ¦ CMD # why ¦ if CMD; then CMD; fi ¦ for f in a b; do CMD; done
for f in *.ts; do echo $f; CMD; done ¦ X=1; CMD ¦ while CMD; do CMD; done ¦ OUT=$(CMD); echo "$OUT"
echo "got $(CMD)" ¦ tool $(CMD) ¦ diff <(CMD) a.txt ¦ cat > PATH <<'EOF'⏎text⏎EOF
cat <<'EOF' > PATH⏎text⏎EOF ¦ cat >> PATH <<EOF⏎$X⏎EOF⏎CMD ¦ CMD && cat > PATH <<'EOF'⏎text⏎EOF
cd {project}/src && CMD ¦ cd ./src && CMD ¦ D=src; ls $D; CMD ¦ python3 - <<'EOF'⏎print(1)⏎EOF
python3 - <<'EOF'⏎print({"a": 1})⏎EOF⏎CMD ¦ CMD; echo "---"; CMD
""")


def _fill(text, mark, make):
    head, *tails = text.split(mark)
    return head + "".join(make() + tail for tail in tails)


def generate_command(random, stock):
    def pipeline():
        text = random.choice(stock)
        if random.random() < 0.15:
            text = f"{random.choice(WRAPPERS)} {text}"
        if random.random() < 0.2:
            text += f" {random.choice(ENDINGS)}"
        while random.random() < 0.2:
            text += f" | {random.choice(FILTERS)}"
        return text

    shape = random.choice(SHAPES) if random.random() < 0.55 else "CMD"
    return _fill(_fill(shape, "CMD", pipeline), " PATH", lambda: f" {random.choice(PATHS)}")


def generate_stock(random):
    """A few commands, so that the calls of one round meet its rules."""
    return random.sample(PROGRAMS, 5) + random.sample(FILE_COMMANDS, 5)


def generate_bash_rule(random, stock):
    command = random.choice(stock if random.random() < 0.85 else FILTERS + WRAPPERS)
    words = command.replace(" PATH", f" {random.choice(PATHS)}").split(" ")
    start = " ".join(words[: random.choice((1, 1, 2, 2, 3))])
    forms = (
        *(f"{start} *", f"{start}:*") * 4,
        *(" ".join(words),) * 2,
        f"{start}*",
        f"{words[0]} * {words[-1]}",
        f"*{random.choice(words)}*",
        f"{start} * | {random.choice(FILTERS).split()[0]}*",
        f"{command} {random.choice(('&&', '|', ';'))} {random.choice(stock)}",
    )
    return spell("Bash", random.choice(forms))
