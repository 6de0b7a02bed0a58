"""Moves a thread between tiers, as a pure state machine. Rumination and the thread store call it."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

Tier = Literal["fresh", "developing", "preconscious", "faded"]
Ending = Literal["no_new_evidence", "settled", "dismissed", "not_useful"]
# The kinds of evidence that a cycle can find: a real message, an agent's note, or another missed occurrence.
News = Literal["world", "agent", "absence"]

CYCLES_TO_GRADUATE = 3
MAX_ABSENCES = 2
FADE_AFTER = timedelta(days=7)
# Endings that the user chose. The finding of such a thread is never raised again.
PERMANENT_ENDINGS: tuple[Ending, ...] = ("dismissed", "not_useful")


@dataclass(frozen=True, kw_only=True)
class State:
    tier: Tier = "fresh"
    # Cycles that brought new evidence, the first included.
    cycles: int = 1
    # How many of those cycles found only a missed occurrence.
    absences: int = 0
    last_evidence: datetime
    ended_reason: Ending | None = None
    # Agents have been shown the thread, so their notes may only be repeating it.
    shown: bool = False
    # Set for a clash. It stays without new evidence, and is settled when this time comes.
    holds_until: datetime | None = None


def reinforce(state: State, news: frozenset[News], now: datetime) -> State:
    """Apply one cycle's evidence. Returns the state unchanged if none of it counts."""
    real = "world" in news or ("agent" in news and not state.shown)
    absent = "absence" in news and state.absences < MAX_ABSENCES
    if state.ended_reason or not (real or absent):
        return state
    cycles = state.cycles + 1
    return replace(
        state,
        tier="preconscious" if cycles >= CYCLES_TO_GRADUATE else "developing",
        cycles=cycles,
        absences=state.absences + (not real),
        last_evidence=max(now, state.last_evidence),
    )


def graduate(state: State, now: datetime) -> State:
    """Skip the remaining cycles, for something that can't wait for them."""
    if state.tier not in ("fresh", "developing"):
        return state
    return replace(state, tier="preconscious", last_evidence=max(now, state.last_evidence))


def age(state: State, now: datetime) -> State:
    if state.holds_until:
        return end(state, "settled") if now >= state.holds_until else state
    return end(state, "no_new_evidence") if now - state.last_evidence >= FADE_AFTER else state


def end(state: State, reason: Ending) -> State:
    """End the thread. An earlier reason is kept, unless the new one is the user's choice."""
    if state.ended_reason and reason not in PERMANENT_ENDINGS:
        return state
    return replace(state, tier="faded", ended_reason=reason)
