"""Works out what a message changes. It calls the reader, so `steps` runs it before opening a transaction."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from subconscious.core.domain.concept import Draft
from subconscious.core.domain.message import Message
from subconscious.core.index.notices.follow_up import FollowUp, may_affect
from subconscious.core.index.reader_input import read_sentences
from subconscious.core.index.replies.candidates import TURNS, Candidate, Shortlist
from subconscious.core.index.replies.effects import Reply
from subconscious.core.index.replies.match_keys import MatchKeys, Names, match_keys_of
from subconscious.core.index.replies.pairs import MAX_SAID
from subconscious.core.index.titles import notice_title, topic_of, with_names
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.replies import Effect, Reading, ReplyStore, TrackedItem, Turn
from subconscious.core.text.words import key_words, one_line
from subconscious.models.reader.encoding import title_context
from subconscious.models.reader.language_id import language_of
from subconscious.models.reader.schema import Pair, Quote, Verdict

# A title may borrow words from this many earlier messages, and in a chat only from within this time span.
FRAGMENT_SPAN = timedelta(hours=12)
ANSWERED_TURNS = 2


@dataclass(frozen=True)
class NewItem:
    draft: Draft
    title: str
    # The earlier message and sentence that its title took words from.
    borrowed: tuple[int, str] | None = None


@dataclass
class Plan:
    reading: Reading
    # None if the message can't change other items and no later message can close its own.
    match_keys: MatchKeys | None
    items: list[NewItem] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)
    # Maps each quote that only repeats an earlier item to that item's id.
    successors: dict[str, int] = field(default_factory=dict)
    # The thread's earlier messages, newest first.
    turns: Sequence[Turn] = ()


def plan_for(context: Context, message: Message, reading: Reading) -> Plan:
    reading = replace(reading, said=reading.said[:MAX_SAID])
    if message.metadata.get("checkbox") is not None:
        return Plan(reading, None, [NewItem(draft, draft.quote) for draft in reading.drafts])
    if message.agent_written:
        return Plan(reading, None, _add_titles(context, message, reading.drafts, ()))
    match_keys, replies = match_keys_of(message, reading.drafts, context.identity), ReplyStore(context.store.db)
    turns, thread = replies.turns(message, match_keys.thread, TURNS), replies.bearing(message, match_keys.thread)
    # A forged mail changes no item, and one from an unfamiliar list only those of its thread.
    elsewhere = set() if message.doubt == "unfamiliar_list" else replies.bearing(message, match_keys.people)
    earlier = [] if message.doubt == "failed_checks" else replies.tracked_items(message, thread | elsewhere)
    earlier = [item for item in earlier if may_affect(message, item)]
    plan = Plan(reading, match_keys, turns=turns)
    if message.automated:
        plan.effects, plan.successors = FollowUp(context, message, reading, thread).link(earlier)
    else:
        shortlist = Shortlist(message, reading, Names(message, context.store.people), turns, thread)
        plan.effects, plan.successors = _follow_replies(context, message, reading, shortlist, earlier)
    new = [each for each in reading.drafts if each.quote not in plan.successors]
    plan.items = _add_titles(context, message, new, turns)
    return plan


def _follow_replies(
    context: Context, message: Message, reading: Reading, shortlist: Shortlist, earlier: Sequence[TrackedItem]
) -> tuple[list[Effect], dict[str, int]]:
    successors: dict[str, int] = {}
    effects: dict[int, Effect] = {}
    for draft in reading.drafts:
        if original := shortlist.find_original(draft, earlier):
            successors[draft.quote] = original.id
            effects[original.id] = Effect(original.id, "repeated", draft.quote)
    candidates = shortlist.candidates(earlier)
    pairs = list(map(shortlist.pair, candidates))
    for candidate, pair, verdict in zip(candidates, pairs, context.inference.worker.compare(pairs), strict=True):
        checked = _without_new_requests(context, candidate, pair, verdict)
        reply = Reply(message, candidate, pair, checked, context.settings.due_order)
        if effect := reply.effect():
            effects[effect.concept_id] = effect
            successors = {
                each.quote: effect.concept_id for each in reading.drafts if reply.absorbs(each, effect)
            } | successors
    return list(effects.values()), successors


def _without_new_requests(context: Context, candidate: Candidate, pair: Pair, verdict: Verdict) -> Verdict:
    """The reader often takes a new request for a chase. One that names its thing in other words is new."""
    if verdict.effect == "faulted":
        # A fault is often told by its symptom.
        return verdict
    known = key_words(f"{pair.subject} {pair.about} {pair.quote}")
    requests = (each.quote for each in candidate.similar_drafts if each.metadata["label"] == "request")
    unlike = {text for text in requests if known.isdisjoint(key_words(text))}
    doubted = [number for number in verdict.same if pair.sentences[number] in unlike]
    titles = context.inference.worker.title([Quote(pair.sentences[number], (pair.subject,)) for number in doubted])
    new = {number for number, title in zip(doubted, titles, strict=True) if title.names_thing}
    return verdict._replace(
        effect="unrelated" if verdict.evidence in new else verdict.effect,
        same=[number for number in verdict.same if number not in new],
    )


def _add_titles(context: Context, message: Message, drafts: Sequence[Draft], turns: Sequence[Turn]) -> list[NewItem]:
    if not drafts:
        return []
    texts = [each.text for each in read_sentences(message, context.identity) if not each.is_subject]
    answered = {
        sentence: turn.message_id
        for turn in turns[:ANSWERED_TURNS][::-1]
        if not message.traits.chat or message.timestamp - turn.at <= FRAGMENT_SPAN
        for sentence in turn.said
    }
    # The subject of a chat or a note is the name of its channel or page, which is seldom what "it" means.
    subject = message.subject if message.traits.mail else ""

    def quote(text: str) -> Quote:
        if text not in texts:
            # A table's row may span two sentences.
            row = message.audience == "notice" and text != subject.strip()
            return Quote(text, title_context(topic_of(subject) if row else "", (), texts, list(answered)))
        place = texts.index(text)
        return Quote(text, title_context(topic_of(subject), texts[:place], texts[place + 1 :], list(answered)))

    quotes, items = [quote(draft.quote) for draft in drafts], []
    for draft, asked, title in zip(drafts, quotes, context.inference.worker.title(quotes), strict=True):
        source = asked.context[title.source] if title.source else ""
        if source in texts:
            draft = replace(draft, metadata={**draft.metadata, "about": one_line(source)})
        borrowed = (answered[source], source) if source in answered and source not in texts else None
        # A subject that is the order has "FW:" or a list's tag before it.
        text = (draft.quote == subject.strip() and topic_of(title.text)) or title.text
        text = with_names(text, draft, language_of(message.body))
        items.append(NewItem(draft, notice_title(text, draft, message) if "firm" in draft.metadata else text, borrowed))
    return items
