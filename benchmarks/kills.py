"""Kill the product at random moments, and see that nothing it acknowledged is lost.

Each command is first timed. A kill then falls at a random moment within that time, and counts only
if the command was still running. Afterwards the files are checked, and the command is run again.
"""

import argparse
import random
import sys
import time

from benchmarks.kill_scenes import decisions, lender, stores
from benchmarks.kill_scenes.scene import Scene
from benchmarks.lenders import has_model
from benchmarks.measuring import report
from benchmarks.stores import scratch_repository

SCENES = {
    "capture": stores.Capture,
    "import": stores.Import,
    "graph build": stores.GraphBuild,
    "migration": stores.Migration,
    "migration of 0.1.0": stores.ReleasedMigration,
    "sync": stores.Sync,
    "sync of guards": stores.GuardSync,
    "restore": stores.Restore,
    "guards": decisions.Guards,
    "rule file": decisions.RuleFile,
    "proposals": decisions.Proposals,
    "leads": decisions.Leads,
    "lender": lender.Lender,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=40, help="during each kind of work")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=SCENES, default=list(SCENES))
    options = parser.parse_args()
    faults = []
    for name in options.only:
        if name == "lender" and not has_model():
            report(name, "left out, as there is no model")
            continue
        with scratch_repository() as root:
            scene = SCENES[name](root, random.Random(f"{options.seed} {name}"))
            found = _kill_repeatedly(scene, options.kills)
        memories = len(scene.acknowledged)
        report(name, f"{options.kills} kills, {memories} memories, {len(found)} faults")
        faults += [f"{name}: {fault}" for fault in dict.fromkeys(found)]
    sys.exit("\n".join(faults[:20]) or None)


def _kill_repeatedly(scene: Scene, kills: int) -> list[str]:
    faults, seconds = [], None
    while kills:
        commands = scene.commands()
        with scene.running(commands) as process:
            started = time.monotonic()
            process.join(seconds and scene.chance.uniform(0, seconds))
            is_killed = process.is_alive() and scene.kill(process)
        if is_killed:
            kills -= 1
            seconds *= 1.03  # the store grows, and the end of the work must stay within reach
            faults += scene.faults_after_kill()
        else:
            seconds = time.monotonic() - started
        scene.rerun(commands)
        faults += scene.faults_after_rerun()
    return faults


if __name__ == "__main__":
    main()
