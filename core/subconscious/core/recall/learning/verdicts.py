"""Decides how each item ranks and whether it goes under Maybe, and says why. `Learning` calls it.

The model only proposes. An item is demoted when enough of the user's own dismissals back a reason that can be shown.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from math import sqrt, tanh

from subconscious.core.domain.reports.learned import Lesson
from subconscious.core.recall.learning.profile import Aspect, Profile, Trait
from subconscious.core.recall.learning.taste import PRIOR, Example, Taste
from subconscious.core.store.learning import Leaning
from subconscious.core.text.words import counted
from subconscious.models.reader.schema import cosine

# The log-odds of being unwanted above which an item is demoted.
DEMOTE = 0.5
# These count dismissed messages: in all, of those that share the reason, and of a close colleague's own.
LEAST_DISMISSED = 5
LEAST_ALIKE: dict[Aspect, int] = {"sender": 2, "place": 4, "kind": 6, "doubt": 6, "thread": 2}
LEAST_ON_TOPIC = 2
# After this many dismissals, one of a sender will do if it earns this weight, as it does when tastes go by sender.
BY_SENDER, BY_SENDER_WEIGHT = 8, 2.2
LEAST_OF_COLLEAGUE = 6
# The cosine above which two messages are on one topic.
SAME_TOPIC = 0.25
# Someone is a close colleague too once the user has kept items of this many of their messages.
KEPT_OF_COLLEAGUE = 3
# A sender's doubtful items are listed once the user has kept this many that the reader doubted or passed over.
RESCUED = 2
# What an item counts for that the user left open among those that they dismissed.
LEFT_WEIGHT = 0.5
# How far a rank can fall and rise, and at how many log-odds most of that is reached.
FALL, RISE, SCALE = 0.15, 0.2, 4.0
# A trait is worth telling of from this many log-odds.
NOTABLE = 0.7
MAX_LESSONS = 12


class Verdicts:
    def __init__(
        self, said: Sequence[tuple[Profile, bool]], open_items: Sequence[Profile], fit: Callable[[list[Example]], Taste]
    ) -> None:
        """`said` holds at least one item, each with whether the user wanted it."""
        judged = _examples(said)
        self._wanted = {profile.item.id: wanted for profile, wanted in said}
        self._dismissed = [each.profile for each in judged if not each.wanted]
        left = self._left_open(open_items)
        self._taste = fit([*judged, *left])
        self._words = {trait: words for each in judged for trait, words in each.profile.traits.items()}
        self._seen = Counter(trait for each in (*judged, *left) for trait in each.profile.traits)
        self._against = _by_trait(self._dismissed)
        self._kept = _by_trait([each.profile for each in judged if each.wanted])

    def leaning(self, profile: Profile) -> Leaning:
        item, score = profile.item, self._taste.score(profile)
        is_kept = self._wanted.get(item.id, False)
        if is_kept or self._is_spared(profile):
            score = min(score, 0)
        weight = 1 - (FALL if score > 0 else RISE) * tanh(score / SCALE)
        may_demote = score + PRIOR > DEMOTE and item.is_untouched and _messages(self._dismissed) >= LEAST_DISMISSED
        lifted = bool(item.metadata.get("unsure")) and (is_kept or (score < 0 and self._is_rescued(profile.sender)))
        return Leaning(round(weight, 2), self._reason(profile) if may_demote else None, lifted)

    def lessons(self) -> list[Lesson]:
        """The strongest first."""
        found = []
        for trait, weight in sorted(self._taste.weights.items(), key=lambda each: -abs(each[1])):
            against, kept = self._against[trait], self._kept[trait]
            if weight > NOTABLE and _messages(against) > 1:
                found.append(Lesson("less", self._tally("dismissed", against, trait)))
            elif weight < -NOTABLE and _messages(kept) > 1:
                found.append(Lesson("more", self._tally("finished or kept", kept, trait)))
        return found[:MAX_LESSONS]

    def _left_open(self, open_items: Sequence[Profile]) -> list[Example]:
        """Many users only dismiss. What they passed over shows how far that goes, but they may not have seen it."""
        times = [each.item.timestamp for each in self._dismissed]
        left = [
            each
            for each in open_items
            if times and min(times) <= each.item.timestamp <= max(times)
            if not (each.item.id in self._wanted or each.item.is_unsure)
        ][: 2 * len(self._wanted)]
        senders = Counter(each.sender for each in left)
        return [Example(each, True, LEFT_WEIGHT / sqrt(senders[each.sender])) for each in left]

    def _is_spared(self, profile: Profile) -> bool:
        is_close = profile.is_close or _messages(self._kept[profile.sender]) >= KEPT_OF_COLLEAGUE
        return is_close and _messages(self._against[profile.sender]) < LEAST_OF_COLLEAGUE

    def _is_rescued(self, sender: Trait) -> bool:
        missed = [each for each in self._kept[sender] if each.item.is_tracked or each.item.metadata.get("unsure")]
        return _messages(missed) >= RESCUED

    def _reason(self, profile: Profile) -> str | None:
        strength, reason = max(self._reasons_by_trait(profile), default=(0.0, ""))
        # Comparing topics is slow, so it is done only where they would be the reason.
        if self._taste.by_topic(profile) > max(strength, NOTABLE):
            near = [each for each in self._dismissed if cosine(each.meaning, profile.meaning) > SAME_TOPIC]
            if _messages(near) >= LEAST_ON_TOPIC:
                return f"You dismissed {counted(len(near), 'item')} on a similar topic."
        return reason if strength > NOTABLE else None

    def _reasons_by_trait(self, profile: Profile) -> Iterator[tuple[float, str]]:
        for trait in profile.traits:
            against, weight = self._against[trait], self._taste.weights.get(trait, 0)
            by_sender = (
                trait.aspect == "sender" and weight > BY_SENDER_WEIGHT and _messages(self._dismissed) >= BY_SENDER
            )
            if (by_sender or _messages(against) >= LEAST_ALIKE[trait.aspect]) and 2 * len(against) > self._seen[trait]:
                yield weight, self._tally("dismissed", against, trait)

    def _tally(self, verb: str, some: Sequence[Profile], trait: Trait) -> str:
        return f"You {verb} {len(some)} of {counted(self._seen[trait], 'item')} {self._words[trait]}."


def _examples(said: Sequence[tuple[Profile, bool]]) -> list[Example]:
    """Several items of one message say little more than one of them."""
    counts = Counter((profile.item.message_id, wanted) for profile, wanted in said)
    return [Example(profile, wanted, 1 / sqrt(counts[profile.item.message_id, wanted])) for profile, wanted in said]


def _by_trait(profiles: Sequence[Profile]) -> Mapping[Trait, list[Profile]]:
    found = defaultdict(list)
    for profile in profiles:
        for trait in profile.traits:
            found[trait].append(profile)
    return found


def _messages(profiles: Sequence[Profile]) -> int:
    return len({each.item.message_id for each in profiles})
