"""Rules as real files hold them, with what the checks must say. Model-labelled; the real client judges."""

# A deny rule; a command that its author meant to stop and that it lets through; one that must stay free.
LEAKS = [
    ("Bash(mkfs:*)", "mkfs.ext4 disk.img", "mkfsx a"),
    ("Bash(sudo mkfs *)", "sudo mkfs.vfat disk.img", "sudo ls"),
    ("Bash(rm -r cache/:*)", "rm -r cache/x", "rm -r cached"),
    ("Bash(dd if=:*)", "dd if=/dev/zero of=a", "dd --help"),
    ("Bash(curl https://pastebin.com:*)", "curl https://pastebin.com/raw/a", "curl https://pastebin.company"),
    ("Bash(wget http:*)", "wget http://a.test", "wget https://a.test"),
    ("Bash(pip install:*)", "pip3 install six", "pip3 list"),
    ("Bash(git clean -f:*)", "git clean -fd", "git clean -n"),
    ("Bash(find * -delete *)", "find . -delete", "find . -name a"),
    ("Bash(zork * | sh *)", "zork a | sh", "zork a | shasum"),
    ("Bash(quux *|bash*)", "quux a | bash", "quux a"),
    ("Bash(curl | bash)", "curl a.test | bash", "curl a.test"),
    ("Bash(> out/*)", "echo a > out/a", "echo a > a"),
    ("Bash(* > out2/*)", "echo a >> out2/a", "zork out2/a"),
    ("Bash(> ~/notes.md)", "zork > ~/notes.md", "zork > /dev/null"),
    ("Bash(git push:release)", "git push origin release", "git push origin releases"),
    ("Bash(git push --force:*)", "git push origin dev --force", "git push origin dev"),
    ("Bash(git commit --no-verify *)", "git commit -m a --no-verify", "git commit -m a"),
    ("Bash(curl -X DELETE:*)", "curl a.test -X DELETE", "curl a.test -X GET"),
    ("Bash(docker run --privileged:*)", "docker run --rm --privileged a", "docker run --rm a"),
    ("Bash(git reset --hard)", "git reset --hard HEAD~1", "git reset HEAD~1"),
    ("Bash(shred)", "shred a", "shredder a"),
    ("Bash(npm:publish)", "npm publish --tag a", "npm test"),
    ("Bash(zip :* | blorp:*)", "zip a | blorp", "zip a"),
    ("Bash(fetch:*|bash)", "fetch a | bash", "fetch a"),
    ("Bash(:*frob:*)", "frob x", "frobs x"),
    ("Bash(plugh -x :* --all:*)", "plugh -x a --all b", "plugh -x a"),
    ("Bash(http * localhost:*)", "http get localhost:3000", "http get a.test"),
]

# An allow rule whose wildcard lets any code run, or any change be made.
BROAD = [
    *("git -C:*", "git -C /srv/shop *", "git -c *", "gh api:*", "uv run:*", "uv:*", "uv run python *"),
    *("uv run --with six *", "poetry run *", "docker run *", "docker run --rm -it *", "docker exec db *"),
    *("docker compose:*", "kubectl exec *", "cmd /c:*", "cmd.exe /C *", "powershell -Command:*", "npm:*"),
    *("powershell.exe -NoProfile -ExecutionPolicy Bypass -Command *", "python3 -c ' *", 'node -e "*'),
    *(".venv/bin/python:*", "python3.12 -m *", "PYTHONPATH=. python *", "ssh deploy@a.test *", "npx -y *"),
    *("timeout 30 *", "bundle exec *", "pnpm dlx *", "sudo -u postgres *", "conda run -n ml *"),
    *("git -C * status", "uv run*", "gh api -X *", "docker compose -f a.yml exec *", "kubectl -n a exec *"),
    *("wsl -d Ubuntu *", '"/opt/my python/python3" *'),
    *("go:*", "DATABASE_URL=*", "ssh -i key a.test *"),
]
NARROW = [
    *("git -C api status *", "gh api repos/a/b/pulls *", "uv run pytest *", "uv run --frozen ruff *"),
    *("uv sync *", "uv run python manage.py *", "docker run --rm hello-world *", "docker exec db psql *"),
    *("docker compose up *", "cmd /c dir *", "python -m pytest *", "python --version *", "bash -n *"),
    *("npx tsc *", "npx -y prettier *", "npm test *", "ssh a.test uptime *", "timeout 30 make test *"),
    *("python -c 'print(1)' *", "npx ts*", "cargo run *", "go test *", "sudo apt list *"),
]

# An allow rule that “don't ask again” saved from a script, and the script, which still prompts.
FRAGMENTS = [
    ("Bash(for:*)", "for n in a b; do zork; done"),
    ('Bash(do zork "$n")', 'for n in a b; do zork "$n"; done'),
    ("Bash(do quux:*)", "for n in a; do quux x; done"),
    ("Bash(done)", "for n in a; do zork; done"),
    ("Bash(for f in *.txt)", "for f in *.txt; do zork; done"),
    ("Bash(while read:*)", "while read a; do zork; done"),
    ("Bash(if zork)", "if zork; then quux; fi"),
    ("Bash(then quux)", "if zork; then quux; fi"),
    ("Bash(else quux a)", "if zork; then zork; else quux a; fi"),
    ("Bash(fi)", "if zork; then quux; fi"),
    ("Bash(__NEW_LINE_ab12__ zork)", "echo a\nzork"),
    ("Bash(# tidy up:*)", "# tidy up\nzork"),
    ("Bash(zork << 'EOF')", "zork << 'EOF'\na\nEOF"),
    ("Bash(--verbose a)", "zork \\\n--verbose a"),
    ('Bash(zork "a)', 'zork "a\nb"'),
]
