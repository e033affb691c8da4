"""Compare with the real client: `PYTHONPATH=tests python -m differential [--seed N] [--rounds N]`."""

import argparse
import json
import secrets
import sys
import tempfile
from pathlib import Path

from differential.comparison import Comparison
from differential.everyday import generate_day
from differential.scenarios import generate_scenario
from support import real_client
from support.world import World


def main():
    parser = argparse.ArgumentParser(prog="differential", description=__doc__)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**9), help="of the first round")
    parser.add_argument("--rounds", type=int, default=50, help="of about 60 calls each")
    parser.add_argument("--rule-rounds", type=int, default=5, help="of 625 rules each")
    parser.add_argument("--realistic", action="store_true", help="everyday calls and settings instead")
    parser.add_argument("--show-unknown", action="store_true", help="also print the calls left unknown")
    options = parser.parse_args()
    if not real_client.SEALED_ROOT:
        real_client.require(())
        command = [sys.executable, "-m", "differential", *sys.argv[1:]]
        with tempfile.TemporaryDirectory(prefix="pd") as root:
            return real_client.sealed(Path(root), (), command).returncode
    comparison = Comparison(World(real_client.SEALED_ROOT, managed=Path("/etc/claude-code")))
    for seed in range(options.seed, options.seed + options.rounds):
        comparison.compare_calls(seed, generate_day if options.realistic else generate_scenario)
    for seed in range(options.seed, options.seed + options.rule_rounds):
        comparison.compare_rules(seed)
    for record in comparison.unknown if options.show_unknown else ():
        print(json.dumps(record))
    print(f"{comparison.report()}; first seed {options.seed}")
    return bool(comparison.wrong)


if __name__ == "__main__":
    sys.exit(main())
