"""Time every function beside its fastest peer, on inputs picked by a seed, the worst first."""

import argparse
import subprocess
import sys

from ..environment import fair_environment

parser = argparse.ArgumentParser(prog="python -m benches.sweep", description=__doc__)
parser.add_argument("pattern", nargs="?", default="", help="a regular expression on function:input")
parser.add_argument("--threads", type=int, default=1)
parser.add_argument("--seed", default="0", help="another seed picks other inputs")
parser.add_argument(
    "--peers", default="", metavar="FILE", help="keep the peers' times, and reuse them"
)
parser.add_argument("--below", default="inf", metavar="RATIO", help="list only the cases under it")
given = parser.parse_args()
options = given.pattern, given.seed, given.peers, given.below
command = [sys.executable, "-m", "benches.sweep.run", *options]
sys.exit(subprocess.call(command, env=fair_environment(given.threads)))
