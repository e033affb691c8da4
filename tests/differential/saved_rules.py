"""Rules shaped like those that Claude Code saves when the person answers "Yes, and don't ask again".

It saves a command's first words with a wildcard, or else the whole command or a piece of it.
"""

from differential.commands import FILTERS, choices
from permdash.rules.syntax import spell

NAMES = choices("""
cart ¦ src/app.ts ¦ build/out ¦ /home/dev/shop/api ¦ ~/notes ¦ data.json ¦ "my file.txt" ¦ main ¦ web-1
C:/Users/dev/shop ¦ "C:\\Users\\dev\\shop" ¦ /c/Users/dev/a.log ¦ 8080 ¦ tests/test_cart.py ¦ "$f" ¦ *.log
""")
PATTERNS = choices(r"""
"TODO" ¦ "a\|b" ¦ 'a\|b' ¦ "^import\s*x" ¦ "a\s*b\|c" ¦ "foo\(.*\)" ¦ "(error|warn)" ¦ "\.ts$" ¦ '^\s*#'
"a\`" ¦ "\"name\"" ¦ "\$price" ¦ '"id":' ¦ "def \w+" ¦ "it's" ¦ "[0-9]+\.[0-9]*" ¦ "<div class" ¦ "a|b"
"a\|b\|c d"
""")
PYTHON = choices(r"""
import json ¦ import sys, os ¦ from app import db ¦ print('ok') ¦ print(len(rows)) ¦ d = json.load(sys.stdin)
print(d.get('a', [])[:9]) ¦ print(f'{n} rows') ¦ x = a * 2 ¦ [print(k) for k in d] ¦ print(d[\"id\"])
import yaml ¦ yaml.safe_load(open('ci.yml')) ¦ print(app.__version__) ¦ import time ¦ time.sleep(1)
""")
JAVASCRIPT = choices(r"""
const a = require('os') ¦ console.log(a.b(), '.x') ¦ const fs=require('fs') ¦ f().then(r => console.log(r))
console.log(JSON.stringify(p, null, 2)) ¦ for (const f of ['a']) { g(f); } ¦ process.exit(0)
console.log(process.version) ¦ const {x} = require('./a') ¦ console.log(\`n: \${n}\`) ¦ if (!a) throw 1
""")
BASH = choices(r"""
grep -rn PATTERN NAME ¦ grep -E PATTERN NAME ¦ rg PATTERN NAME ¦ sed -n '10,20p' NAME ¦ cat NAME
sed -i 's/a\(b\)/\1/g' NAME ¦ awk '{print $1}' NAME ¦ awk -F: '/a/ {n++} END {print n}' NAME ¦ ls -la NAME
find NAME -name "*.ts" -type f ¦ find NAME \( -name a -o -name b \) ¦ find NAME -exec wc -l {} \;
python3 -c "PYTHON; PYTHON" ¦ python -c "PYTHON" ¦ python3 -c "⏎PYTHON⏎PYTHON⏎" ¦ python3 NAME
.venv/bin/python -c "PYTHON; PYTHON" ¦ uv run python -c "PYTHON" ¦ python -m pytest NAME -q
node -e "JAVASCRIPT; JAVASCRIPT" ¦ node -e "JAVASCRIPT" ¦ node NAME ¦ npx tsc --noEmit ¦ npm run test:unit
git -C NAME log --oneline -5 ¦ git commit -m "Fix the cart (again)" ¦ git commit -m ' ¦ git add NAME
git commit -m "$(cat <<'EOF'⏎Fix the cart⏎⏎- round once (not twice)⏎- it's done⏎EOF⏎)"
curl -s http://localhost:3000/api?a=1 ¦ curl -s -o /dev/null -w "%{http_code}" http://localhost:8080
curl -X POST -H 'Content-Type: application/json' -d '{"a": 1}' https://api.example.test
curl -d "{\"a\": \"b\"}" https://api.example.test ¦ jq -r '.items[] | .name' NAME ¦ echo "exit: $?"
docker exec web-1 sh -c "cat /etc/hosts" ¦ docker compose up -d ¦ ssh web-1 "df -h" ¦ kill 4242
psql -c "select count(*) from t;" ¦ timeout 30 npm test ¦ timeout /t 4 ¦ taskkill //F //IM node.exe
cmd /c dir NAME ¦ powershell -Command "Get-Process node" ¦ wmic process list ¦ dir /s /b NAME
NAME <<'EOF'⏎class A {⏎  void f(String[] a) { g(); }⏎}⏎EOF ¦ NAME << 'EOF'⏎PYTHON⏎PYTHON⏎EOF
for f in NAME ¦ do echo NAME ¦ done ¦ if [ -f NAME ] ¦ then cat NAME ¦ fi ¦ while read f ¦ __NEW_LINE__ ls
export PATH="$HOME/bin:$PATH" ¦ CI=1 npm test ¦ PORT=3000 node NAME ¦ ID=$(cat NAME) ¦ source .env
bash NAME ¦ bash -c 'cd src && make' ¦ ./run.sh NAME ¦ chmod +x NAME ¦ xargs -I {} basename {} ¦ xargs cat
$HOME/go/bin/air NAME ¦ "/c/Program Files/nodejs/node.exe" NAME ¦ awk '/^## /{p=1} p' NAME
ssh web-1 "docker ps --format '{{.Names}}'" ¦ git commit -m "Fix #12⏎⏎Round once"
perl -pe 's/a/b/' NAME ¦ valgrind --leak-check=full ./a ¦ gdb -batch ./a ¦ sudo systemctl restart web
""")
POWERSHELL = choices(r"""
Get-ChildItem NAME -Recurse ¦ Get-Content NAME -Tail 20 ¦ Select-String -Pattern PATTERN NAME ¦ git status
Get-Process node | Select-Object Id ¦ Test-Path NAME ¦ Remove-Item NAME -Force ¦ & "C:\Tools\a.exe" NAME
$env:PORT = "3000"; npm start ¦ Get-Item a | ForEach-Object { $_.Name } ¦ dotnet build NAME 2>&1
curl.exe -d '{\"a\":1}' ¦ docker exec web-1 sh -c "ls \"a;\"" 2>&1 ¦ Start-Sleep -Seconds 3 ¦ python NAME
Invoke-WebRequest http://localhost:3000 ¦ Start-Process notepad ¦ (Get-Item NAME).Length ¦ .\build.ps1
Write-Host "done: $($r.Count)" ¦ cd NAME; npm test ¦ python -c "PYTHON; PYTHON" ¦ npx tsc --noEmit
""")
_FILLERS = {"PATTERN": PATTERNS, "NAME": NAMES, "PYTHON": PYTHON, "JAVASCRIPT": JAVASCRIPT}


def generate_saved_rule(random):
    tool = "PowerShell" if random.random() < 0.2 else "Bash"
    command = random.choice(POWERSHELL if tool == "PowerShell" else BASH)
    for mark, fillers in _FILLERS.items():
        while mark in command:
            command = command.replace(mark, random.choice(fillers), 1)
    if random.random() < 0.3:
        start = " ".join(command.split(" ")[: random.choice((1, 2, 2, 3))])
        if start.count('"') % 2 == 0:
            return spell(tool, start + random.choice((":*", " *")))
    if tool == "Bash" and "\n" not in command and random.random() < 0.2:
        command += random.choice((" 2>&1", " 2>/dev/null", f" | {random.choice(FILTERS)}"))
    return spell(tool, command)
