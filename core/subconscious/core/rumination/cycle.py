"""One cycle."""

from subconscious.core.context import Context
from subconscious.core.jobs import Outcome, Run
from subconscious.core.rumination.buffer import write_buffer_file


def run_cycle(context: Context, run: Run) -> Outcome:
    write_buffer_file(context)
    return Outcome("No signal is computed yet.")
