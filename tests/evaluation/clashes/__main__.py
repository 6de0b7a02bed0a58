"""Scores the clashes planted in real inboxes: those caught, and false interruptions a week.

python -m tests.evaluation.clashes DATA dev|held_out [--scenario NAME] [--model NAME] [--errors] [--log]
"""

import argparse
from contextlib import closing
from pathlib import Path

from subconscious.models.worker import Worker
from tests.evaluation.clashes.cases import PARTS, read_scenarios
from tests.evaluation.clashes.replay import replay
from tests.evaluation.clashes.scoring import errors, summary


def report(name, score, options):
    print(
        f"{name}: caught {len(score.caught)} of {len(score.caught) + len(score.missed)}, "
        f"{len(score.on_twins) + len(score.unplanted)} false, {len(score.other_real)} other from the real mail"
    )
    for line in errors(score) if options.errors else ():
        print(f"    {line}")
    for each in score.log if options.log else ():
        print(f"    {each.timestamp:%d %b %H}h [{each.score}] {each.text} | {each.reason}")
    print(flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds mail/inboxes")
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--scenario", action="append", help="only this one, such as dev_1; may be repeated")
    parser.add_argument("--model", help="a catalogue name or GGUF file; without it inference is off")
    parser.add_argument("--errors", action="store_true", help="show what went wrong, after which it is not held out")
    parser.add_argument("--log", action="store_true", help="print every candidate")
    options = parser.parse_args()
    scenarios = {each.name: each for each in read_scenarios(options.part)}
    if unknown := set(options.scenario or ()) - set(scenarios):
        parser.error(f"There is no scenario called {min(unknown)}. This part has {', '.join(scenarios)}.")
    scores = []
    with closing(Worker()) as worker:
        for name in options.scenario or scenarios:
            scores.append(replay(scenarios[name], options.data, worker, options.model))
            report(name, scores[-1], options)
    print(summary(scores))


if __name__ == "__main__":
    main()
