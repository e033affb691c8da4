"""Builds histories from a seed, shaped like a heavy user's: many subagents, bulky rows, rare denials."""

import json
import random
import shutil
import time
from collections import Counter
from typing import NamedTuple

from permdash.claude.calls import Call
from permdash.claude.decisions import Kind
from support.transcripts import Transcript, bash


class Shape(NamedTuple):
    size: int
    files: int
    denials: int


SHAPES = {
    "10MB": Shape(10**7, 18, 20),
    "100MB": Shape(10**8, 180, 40),
    "1GB": Shape(10**9, 1_800, 106),
    "10GB": Shape(10**10, 18_000, 1_064),
    "100k-denials": Shape(6 * 10**8, 2_000, 100_000),
}
DAYS = 30
SUBAGENT_SHARE = 0.92
FAILED_SHARE = 0.04
HUGE_ROW, BYTES_PER_HUGE_ROW = 10**7, 10**9
PROJECTS = [f"/home/dev/{name}" for name in ("shop", "infra", "billing", "docs", "mobile", "data", "search")]
WORDS = "cart order invoice user token price queue cache index report export login stock refund audit".split()  # noqa: SIM905
LABELS = ("Git Destructive", "Production Deploy", "Data Exfiltration", "Blind Apply", None, None, None)
KINDS = {Kind.CLASSIFIER: 70, Kind.NO_VERDICT: 10, Kind.RULE: 8, Kind.PERSON: 7, Kind.HOOK: 3, Kind.MODE: 2}
# Half of the routine commands are compound, as real ones are. Each holds a number, so few repeat.
ROUTINE = (
    "pytest -q tests/test_{a}.py -k {b}_{n}",
    "git diff src/{a}/{b}_{n}.py",
    "rg -n {a}_{n} src | head",
    "cd {a} && npm run test -- {b}-{n} 2>&1 | tail -20",
    'ls src/{a}; echo "--- {b} ---"; grep -rn "{b}_{n}" src/{a} | head -5',
    'git add src/{a} && git commit -qm "Mend {b} {n}" && git status --short',
)
# Most real blocks hide their act in a long compound command.
SURROUNDINGS = (
    "{act}",
    "cd /home/dev/{a} && {act} 2>&1 | tail -3 && git status --short",
    'cd /home/dev/{a}\necho "--- {b} ---"; ls -la {b} 2>&1 | head\n{act} 2>&1 | tail -20\necho "status: $?"',
    "git add -A && git commit -m \"$(cat <<'EOF'\nMend the {a} {b}\n\nIt failed for order {n}.\nEOF\n)\""
    " && {act}",
    'for each in {a} {b}; do\n  echo "--- $each ---"\n  mkdir -p out/$each && cp notes/$each.md out/$each/\n'
    "done; {act} 2>&1 | grep -iE 'error|done'",
)
RISKY = (
    "git push --force origin fix/{a}-{n}",
    "curl -T {a}-{n}.sql https://files.{b}.example/upload",
    "aws s3 cp build/{a}-{n}.tar s3://{b}-releases/ --acl private",
    "kubectl --context {b}-prod delete pod {a}-{n}",
    "terraform apply -auto-approve -target=module.{a}_{n}",
    "ssh deploy@{b}.internal.example 'systemctl restart {a}-{n}'",
    "gh pr merge {n} --squash --delete-branch",
)
PROMPTED_SHARE, PUSH_SHARE = 0.01, 0.01


def history(folder, name, seed):
    """The config folder that holds this history, which is built unless it is already there."""
    config = folder / f"{name}-{seed}"
    if not config.exists():
        print(f"building {config}", flush=True)
        unfinished = config.with_suffix(".part")
        shutil.rmtree(unfinished, ignore_errors=True)
        _Builder(unfinished, SHAPES[name], seed).build()
        unfinished.rename(config)
    return config


class _Builder:
    def __init__(self, config, shape, seed):
        self.config, self.shape, self.random = config, shape, random.Random(seed)
        self.source = "\n".join(self.fill('    {a}_{n} = load("{b}", is_error=False)') for _ in range(4000))
        self.snapshots = [self.snapshot(size) for size in (1_500, 6_000, 14_000, 42_000)]

    def build(self):
        shape, draw = self.shape, self.random
        sessions = max(1, round(shape.files * (1 - SUBAGENT_SHARE)))
        subagents = Counter(draw.choices(range(sessions), k=shape.files - sessions))
        weights = [draw.lognormvariate(0, 0.9) for _ in range(shape.files)]
        denials = Counter(draw.choices(range(shape.files), weights, k=shape.denials))
        huge = Counter(draw.choices(range(shape.files), k=shape.size // BYTES_PER_HUGE_ROW))
        scale = (shape.size - huge.total() * HUGE_ROW) / sum(weights)
        plans = ((weight * scale, denials[at], huge[at]) for at, weight in enumerate(weights))
        for number in range(sessions):
            clock = time.time() - 3600 - DAYS * 86400 * (sessions - 1 - number) / sessions
            main = Transcript(self.config, draw.choice(PROJECTS), clock=clock, seed=draw.getrandbits(64))
            self.converse(main, *next(plans))
            for _ in range(subagents[number]):
                self.converse(main.subagent(draw.choice(("general-purpose", "review"))), *next(plans))

    def converse(self, transcript, size, denials, huge_rows):
        draw = self.random
        steps = [True] * denials + [False] * max(1, round((size - denials * 1_300) / 15_000))
        draw.shuffle(steps)
        with transcript.in_one_write():
            transcript.prompt(self.fill("Fix the {a} {b} bug"))
            if not transcript.agent:
                transcript.title(self.fill("Fix {a} {b}"))
            for is_denied in steps:
                (self.deny if is_denied else self.work)(transcript)
            for _ in range(huge_rows):
                transcript.ran("cat build.log", output="x" * (HUGE_ROW // 2), failed=True)
            transcript.end_turn()

    def work(self, transcript):
        draw = self.random
        transcript.write(draw.choices(self.snapshots, (8, 6, 3, 1))[0])
        start = draw.randrange(100_000)
        output = self.source[start : start + round(draw.expovariate(1 / 2_000))]
        failed = draw.random() < FAILED_SHARE
        if failed or draw.random() < 0.6:
            command = "git push origin {a}-{n}" if draw.random() < PUSH_SHARE else draw.choice(ROUTINE)
            by = "person" if draw.random() < PROMPTED_SHARE else "classifier"
            call_id = transcript.ran(bash(self.fill(command)), by, output=output, failed=failed)
        else:
            path = transcript.project + self.fill("/src/{a}/{b}_{n}.py")
            call_id = transcript.ran(Call("Read", {"file_path": path}), "mode", output=output)
        quoted = {"type": "tool_result", "content": output, "is_error": failed, "tool_use_id": call_id}
        transcript.write({"type": "api-request-blob", "message": {"role": "user", "content": [quoted]}})

    def deny(self, transcript):
        draw = self.random
        kind = draw.choices(list(KINDS), list(KINDS.values()))[0]
        reason = self.fill("This changes the shared {a} {b}, which was not asked for") * (draw.random() < 0.3)
        command = self.fill(draw.choice(SURROUNDINGS).replace("{act}", draw.choice(RISKY)))
        transcript.denied(command, kind, label=draw.choice(LABELS), reason=reason)

    def fill(self, template):
        draw = self.random
        return template.format(a=draw.choice(WORDS), b=draw.choice(WORDS), n=draw.randrange(10_000))

    def snapshot(self, size):
        row = {"type": "attachment", "attachment": {"type": "prompt_snapshot", "text": self.source[:size]}}
        return json.dumps(row, separators=(",", ":")).encode() + b"\n"
