"""Masking, against turning the same calls into JSON."""

import json
import random

from bench.timing import show
from differential.commands import FILE_COMMANDS, PROGRAMS, generate_command
from permdash.text import clip_json, mask_json
from support.secrets import fill
from support.world import read_cases


def _samples():
    source = random.Random(1)
    secrets = read_cases("secrets.jsonl")
    return {
        "10,000 generated commands": [
            {"command": generate_command(source, PROGRAMS + FILE_COMMANDS)} for _ in range(10_000)
        ],
        "10,000 calls with a secret": [fill(source.choice(secrets), source)[0] for _ in range(10_000)],
        "one MCP call of 5.5 MB": [
            {"rows": [{"id": n, "text": f"token {n} is fine"} for n in range(125_000)]}
        ],
    }


def measure(bench):
    for name, calls in _samples().items():
        masking = bench.time(lambda calls=calls: [mask_json(clip_json(call)) for call in calls])
        baseline = bench.time(lambda calls=calls: [json.dumps(call) for call in calls])
        show(name, masking, f"{masking.cpu / baseline.cpu:.2f}× json.dumps")
