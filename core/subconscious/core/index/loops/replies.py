"""What a message's own words do to earlier tasks and deadlines: deliver, put off, call off or chase them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from subconscious.core.index.dates import find_due
from subconscious.core.index.loops import cues
from subconscious.core.index.loops.parts import what_remains
from subconscious.core.index.loops.repeats import is_up_for_grabs, may_move, speaks_of
from subconscious.core.index.loops.scene import CHATS, SAME_TOPIC, Candidate, Scene
from subconscious.core.index.loops.topics import Topic
from subconscious.core.index.wording import plain
from subconscious.core.records import ReceiptRole, Status
from subconscious.core.sources.protocol import DateOrder
from subconscious.core.store.loops import Effect

MAX_FILES = 20
# Files that mail programs add by themselves.
_DECORATION = ("image0", "logo", "signature", "smime", "winmail", "outlook-", "att0")
_POINT_BACK = (cues.DONE_WITH_IT, cues.DROP_IT, cues.REFERS_BACK)
_CLOSING: tuple[Status, ...] = ("done", "probably_done")


class Replies:
    def __init__(self, scene: Scene, order: DateOrder | None) -> None:
        self._scene = scene
        self._message = scene.message
        self._order = order
        self._tasks = [each for each in scene.candidates if each.loop.kind == "action_item"]
        self._live = [each for each in self._tasks if each.loop.status != "done"]
        self._owed = [each for each in self._live if each.by_owner]
        attached = self._message.metadata.get("attachments", ())[:MAX_FILES]
        self._files = [name for name in attached if not name.lower().startswith(_DECORATION)]
        # After "the", a name's first word is never taken for a verb.
        self._file_topic = scene.topic(" ".join(f"the {name.rpartition('.')[0] or name}" for name in self._files))
        self._effects: dict[int, Effect] = {}
        self._in_chat = self._message.source_type in CHATS

    def effects(self, said: Sequence[str]) -> dict[int, Effect]:
        """By item. Of several things said about one item, the last counts."""
        aside = asked = False
        captioned = self._in_chat and any(self._scene.topic(sentence).things for sentence in said)
        for sentence in said:
            # "Is this the one?" with a link delivers nothing. In a chat, a link is what the words beside it say.
            if (asked or captioned) and cues.is_bare_link(sentence):
                continue
            asked = cues.is_question(sentence)
            for clause in cues.clauses(sentence):
                aside = aside or bool(cues.NEW_SUBJECT.search(plain(clause)))
                topic = self._scene.topic(clause)
                for effect in (
                    *self._from_owner(clause, topic, aside),
                    *self._from_waiter(clause, topic, aside),
                    *self._on_deadlines(clause, topic),
                ):
                    self._add(replace(effect, quote=sentence))
        for effect in self._without_cues(said):
            known = self._effects.get(effect.concept_id)
            if known is None or (known.role == "accepted" and not (known.status or known.due)):
                self._effects[effect.concept_id] = effect
        if any(map(cues.asks_what_is_meant, said)):
            # Whoever has to ask what is meant has not done it.
            for each in self._owed:
                known = self._effects.get(each.loop.id)
                if known and (known.role, known.status) == ("delivered", "probably_done"):
                    del self._effects[each.loop.id]
        for each in self._live:
            if (known := self._effects.get(each.loop.id)) and known.status in _CLOSING:
                self._effects[each.loop.id] = what_remains(
                    known, each, self._scene, said, self._file_topic, self._order
                )
        return self._effects

    def _add(self, effect: Effect) -> None:
        known = self._effects.get(effect.concept_id)
        if known is None:
            pass
        elif known.status in _CLOSING:
            if effect.status is None or (known.status == "done" and effect.status != "open"):
                return
        elif effect.status in _CLOSING:
            if known.status == "open" and effect.role == "delivered":
                effect = replace(effect, status="probably_done")
        elif (known.due or known.status) and not effect.due:
            effect = replace(known, status=known.status or effect.status)
        self._effects[effect.concept_id] = effect

    def _from_owner(self, clause: str, topic: Topic, aside: bool) -> Iterator[Effect]:
        cue = cues.owner_cue(clause)
        # Anyone who was asked along with others may take a task on.
        among = self._owed + [
            each for each in self._live if each.in_thread and not each.by_waiter and is_up_for_grabs(each, self._scene)
        ]
        if not among:
            return
        if cue in ("handed", "finished", "terse"):
            yield from self._deliveries(clause, topic, among, cue, aside)
            return
        due = self._due(clause)
        partial = cues.PARTIAL.search(plain(clause))
        named = self._scene.named(topic, among)
        focus = [] if aside else self._scene.in_focus(among)
        gist = self._scene.topic(cues.main_clause(clause))
        for each in named or focus:
            # An answer that is still awaited may come after other talk.
            near = self._is_near(each) or (each.answered and not each.acknowledged)
            about_it = topic.overlap(each.topic) >= SAME_TOPIC or (not gist.things and near)
            dated = due if self._dates(clause, topic, each) else None
            known = self._effects.get(each.loop.id)
            closing = known.status if known and known.status in _CLOSING else None
            if cue == "called_off" and each.by_owner and about_it:
                yield Effect(each.loop.id, "cancelled", "", "done" if each.heard else "probably_done")
            elif cue == "called_off" and each.by_owner and near:
                # It may be the very thing that was asked: "can you cancel the order?"
                if topic.same_action(each.topic):
                    yield Effect(each.loop.id, "delivered", "", "done")
            elif cue == "declined" and each.by_owner:
                yield from self._declines(clause, each, near)
            elif cue == "pending" and closing and known and known.role == "cancelled":
                continue  # the reason for declining
            elif cue == "pending" and each.by_owner and (about_it or partial or (each.answered and closing != "done")):
                yield self._kept_open(each, dated if about_it and cues.MOVED.search(plain(clause)) else None)
            elif cue == "promised" and (about_it or partial):
                meant = partial or dated or speaks_of(clause, gist, each) or not (due or closing)
                if meant and (not gist.other_action(each.topic) or (each.answered and not closing)):
                    yield self._kept_open(each, due)
            elif cue in ("agreed", None) and about_it and (each.answered or named):
                if dated and not cues.ASKS_FOR_WORDS.search(plain(each.loop.quote)):
                    if cue or not topic.things or cues.MOVED.search(plain(clause)):
                        yield self._kept_open(each, due)
                elif cue and each.loop.label == "request" and (each.by_owner or each.distance == 0):
                    yield replace(self._kept_open(each, None), status=None)

    def _dates(self, clause: str, topic: Topic, each: Candidate) -> bool:
        """Whether the date in a clause is the item's. That of "see you tomorrow" is not."""
        due = find_due(clause, self._message.timestamp, self._order)
        moved = cues.MOVED.search(cues.FILLER.sub("", plain(clause)))
        return due is not None and bool(
            moved or cues.is_bare_date(clause, due.phrase) or speaks_of(clause, topic, each)
        )

    def _declines(self, clause: str, each: Candidate, near: bool) -> Iterator[Effect]:
        refused = cues.refused(clause)
        # After "will", the first word is taken for no thing: "attend", "help".
        topic = self._scene.topic(f"will {refused}")
        if self._in_chat and each.acknowledged and topic.other_action(each.topic):
            near = near and bool(cues.TAKES_PART.match(refused))  # "I can't sleep"
        if self._scene.topic(clause).overlap(each.topic) >= SAME_TOPIC or (near and not topic.strays(each.topic)):
            # "I can't today" only puts it off.
            later = cues.FOR_NOW.search(refused) or cues.NOT_BEFORE.search(plain(clause))
            yield self._kept_open(each, None) if later else Effect(each.loop.id, "cancelled", "", "probably_done")

    def _kept_open(self, each: Candidate, due: date | None) -> Effect:
        loop = each.loop
        role: ReceiptRole = "moved" if due and loop.due and due != loop.due else "accepted"
        return Effect(loop.id, role, "", "open", due, None if loop.owner else self._message.writer)

    def _deliveries(
        self, clause: str, topic: Topic, among: Sequence[Candidate], cue: cues.OwnerCue, aside: bool
    ) -> Iterator[Effect]:
        text, handed = plain(clause), cue == "handed"
        named = self._scene.named(topic, among) or (self._scene.named(self._file_topic, among) if handed else [])
        focus = [] if aside or cue == "terse" else self._scene.in_focus(among)
        doing = [each for each in among if each.in_thread and topic.same_action(each.topic)]
        if len(doing) == 1 and not (topic.things or aside):
            focus = doing
        for each in named or focus:
            if not handed and _is_only_a_step(text, topic, each):
                continue
            if named:
                sure = self._delivers_named(topic, each, handed)
            else:
                sure = self._delivers_unnamed(text, topic, each, handed)
            if sure is not None:
                only = len(named or focus) == 1 or bool(cues.ALL_OF_THEM.search(text))
                unfinished = cues.DRAFT.search(text) and not cues.DRAFT.search(plain(each.loop.quote))
                sure = sure and only and (each.by_owner or bool(named)) and not unfinished
                yield Effect(each.loop.id, "delivered", "", "done" if sure else "probably_done")

    def _delivers_named(self, topic: Topic, each: Candidate, handed: bool) -> bool | None:
        """Whether words that name the item surely deliver it. None if they don't at all."""
        fits = _action_fits(topic, each, handed) and not topic.other_names(each.topic)
        close = max(topic.overlap(each.topic), self._file_topic.overlap(each.topic)) >= SAME_TOPIC
        close = close or (each.in_thread and topic.same_action(each.topic) and not _is_sending(each))
        if not (close or self._is_near(each)) or not (each.in_thread or (fits and (each.heard or not handed))):
            return None
        return (
            close
            and fits
            and each.heard
            and (each.in_thread or (_is_sending(each) if handed else topic.same_action(each.topic)))
        )

    def _delivers_unnamed(self, text: str, topic: Topic, each: Candidate, handed: bool) -> bool | None:
        fits, near = _action_fits(topic, each, handed), self._is_near(each)
        if not topic.things:
            if cues.is_bare_link(text):
                return False if near and (_is_sending(each) or not (self._in_chat and each.acknowledged)) else None
            if each.answered and cues.DONE_WITH_IT.search(text):
                return fits
            return fits and near if near or (fits and not each.drifted) or cues.DONE_WITH_IT.search(text) else None
        # It names something else, which may be the same thing in other words.
        if not (each.answered and each.by_owner) or topic.differs(each.topic):
            return None
        if self._is_other_talk(text, topic, each):
            return None
        if topic.same_action(each.topic) and each.topic.things and not handed and cues.OWN_OBJECT.search(text):
            return None
        return fits and bool(cues.DONE_WITH_IT.search(text))

    def _from_waiter(self, clause: str, topic: Topic, aside: bool) -> Iterator[Effect]:
        awaited = [each for each in self._tasks if each.by_waiter and (each.heard or each.in_thread)]
        if not awaited:
            return
        text, cue, due = plain(clause), cues.waiter_cue(clause), self._due(clause)
        among = [each for each in awaited if each.loop.status != "done" or (cue == "missing" and each.answered)]
        named = self._scene.named(topic, among)
        focus = [] if aside else self._scene.in_focus(among)
        for each in named or focus:
            loop = each.loop
            about_it = topic.overlap(each.topic) >= SAME_TOPIC or (not topic.things and self._is_near(each))
            only = len(named or focus) == 1 or bool(cues.ALL_OF_THEM.search(text))
            # Thanks that come straight after a promise are for the promise.
            just_promised = each.distance == 0 and loop.status == "open" and not named
            # What is wrong with a delivery is said in new words: "I get the same error".
            complains = cue == "missing" and loop.status != "open" and self._is_near(each)
            if self._is_other_talk(text, topic, each) and not (cue == "chased" or complains):
                continue
            if cue == "called_off" and not (due and cues.POSTPONED.search(text)):
                whole = about_it or (self._is_near(each) and cues.DROP_IT.search(text))
                if whole or (each.answered and not each.drifted and not cues.DROP_PART.search(text)):
                    yield Effect(loop.id, "cancelled", "", "done" if whole and only else "probably_done")
            elif (
                cue == "received"
                and (
                    about_it
                    or (named and each.in_thread)
                    or (each.answered and not each.drifted and cues.ARRIVED.search(text))
                    or loop.status == "probably_done"
                )
                and not cues.PARTIAL.search(text)
            ):
                sure = only and about_it and (not just_promised or cues.ARRIVED.search(text))
                yield Effect(loop.id, "delivered", "", "done" if sure else "probably_done")
            elif cue is None and about_it and cues.GOT_IT.search(text) and loop.status == "probably_done":
                yield Effect(loop.id, "delivered", "", "done")
            elif (cue == "missing" and (about_it or each.answered)) or (
                cue == "chased" and (about_it or self._chases_thread(text, each))
            ):
                yield Effect(loop.id, "moved" if due and loop.due not in (None, due) else "repeated", "", "open", due)
            elif not self._dates(clause, topic, each) or (topic.rivals(each.topic) and not cues.POSTPONED.search(text)):
                continue
            elif due and about_it and (cues.MOVED.search(text) or (each.answered and cues.BY_THEN.search(text))):
                yield Effect(loop.id, "moved", "", due=due)

    def _chases_thread(self, text: str, each: Candidate) -> bool:
        """ "Bumping this to the top of your inbox" names nothing but the chasing."""
        rest = cues.EARLIER_MAIL.sub("", cues.CHASED.sub("", cues.main_clause(text)))
        return self._is_near(each) and not self._scene.topic(rest).things

    def _is_other_talk(self, text: str, topic: Topic, each: Candidate) -> bool:
        """In a chat, what names only other things is about those, unless it points back as "done, it's 4B" does."""
        if not (self._in_chat and topic.strays(each.topic)):
            return False
        # The "it" of "yoga is off, it's raining" comes after another thing was named.
        pieces = text.split(", ")
        first = next((number for number, piece in enumerate(pieces) if self._scene.topic(piece).things), 0)
        if first and self._scene.topic(pieces[0]).same_action(each.topic):
            return each.drifted
        opening = ", ".join(pieces[: first + 1])
        return each.drifted or not (cues.BY_MYSELF.search(text) or any(cue.search(opening) for cue in _POINT_BACK))

    def _on_deadlines(self, clause: str, topic: Topic) -> Iterator[Effect]:
        scene, text = self._scene, plain(clause)
        among = [each for each in scene.candidates if each.loop.kind == "deadline" and each.loop.status == "open"]
        if not among or cues.is_question(text):
            return
        named = [each for each in scene.named(topic, among) if topic.overlap(each.topic) >= SAME_TOPIC]
        focus = [each for each in scene.in_focus(among) if each.answered and not (each.drifted or topic.things)]
        for each in named or focus:
            if may_move(each, scene) and cues.POSTPONED.search(text) and (due := self._due(clause)):
                yield Effect(each.loop.id, "moved", "", due=due)
            elif may_move(each, scene) and cues.waiter_cue(clause) == "called_off":
                yield Effect(each.loop.id, "cancelled", "", "done")
            elif self._message.from_me and cues.owner_cue(clause) == "finished":
                yield Effect(each.loop.id, "delivered", "", "probably_done")

    def _without_cues(self, said: Sequence[str]) -> Iterator[Effect]:
        """A file, a verdict or a plain answer delivers without saying so."""
        spoken = [cues.owner_cue(clause) for sentence in said for clause in cues.clauses(sentence)]
        stalls = not {"promised", "pending", "declined"}.isdisjoint(spoken)
        statements = [each for each in said if not cues.is_question(each) and not cues.is_pleasantry(each)]
        quote = next(iter(statements or said), self._message.subject)
        named = self._scene.named(self._file_topic, self._owed)
        focus = self._scene.in_focus(self._owed)
        if self._files and not any(cues.NEW_SUBJECT.search(plain(each)) for each in said):
            for each in named or focus:
                captions = [self._is_other_talk(plain(one), self._scene.topic(one), each) for one in statements]
                if not named and (each.drifted or (each.acknowledged and any(captions))):
                    continue
                if each.heard and not (stalls and not named) and not self._file_topic.differs(each.topic):
                    sure = len(named) == 1 and not stalls
                    yield Effect(each.loop.id, "delivered", quote, "done" if sure else "probably_done")
        for each in focus:
            if not (each.answered and each.heard and statements):
                continue
            asked = plain(each.loop.quote)
            verdict = next((one for one in statements if cues.OPINION.search(plain(one))), None)
            if verdict and cues.ASKS_FOR_OPINION.search(asked):
                sure = len(focus) == 1 and not stalls
                yield Effect(each.loop.id, "delivered", verdict, "done" if sure else "probably_done")
            elif not stalls and (answer := self._answer(each, statements)):
                sure = len(focus) == 1 and len(statements) == len([one for one in said if not cues.is_pleasantry(one)])
                sure = sure and bool(cues.ASKS_FOR_WORDS.search(asked) and cues.DEFINITE.search(plain(answer)))
                yield Effect(each.loop.id, "delivered", answer, "done" if sure else "probably_done")

    def _answer(self, each: Candidate, statements: Sequence[str]) -> str | None:
        asked = plain(each.loop.quote)
        for sentence in statements:
            text, topic = plain(sentence), self._scene.topic(sentence)
            if cues.NEW_SUBJECT.search(text):
                break
            # The answer to a question names new things, and so does the talk that follows an "ok".
            expected = cues.ASKS_FOR_WORDS.search(asked) and (not each.acknowledged or cues.DEFINITE.search(text))
            if not expected and self._is_other_talk(text, topic, each):
                continue
            if cues.ASKS_FOR_WORDS.search(asked):
                yes_or_no = cues.ASKS_WHETHER.search(asked) and cues.DEFINITE.search(text)
                if topic.things or yes_or_no or self._due(sentence) or any(map(str.isdigit, text)):
                    return sentence
            elif (
                topic.shared(each.topic)
                and (
                    cues.ASKS_FOR_OPINION.search(asked)
                    or ("send" in each.topic.actions and any(map(str.isdigit, text)))
                )
            ) or self._reads_like_result(text, topic, each):
                return sentence
        return None

    def _reads_like_result(self, text: str, topic: Topic, each: Candidate) -> bool:
        """ "They're on the drive now", "It comes to £840": a direct reply that states a fact and puts nothing off."""
        if (
            cues.is_bare_link(text)
            or (self._in_chat and each.acknowledged and topic.strays(each.topic) and not cues.PLACED.search(text))
            or cues.NO_RESULT_YET.search(text)
            or topic.differs(each.topic)
            or _is_only_a_step(text, topic, each)
        ):
            return False
        if cues.OWN_OBJECT.search(text) and not topic.shared(each.topic):
            return False
        return bool(cues.RESULT.search(text)) and not self._due(text)

    def _is_near(self, each: Candidate) -> bool:
        """Whether a bare "it" surely means this item. A mail thread keeps to its subject, and a chat wanders."""
        return each.answered and not each.drifted if self._in_chat else each.in_thread

    def _due(self, clause: str) -> date | None:
        due = find_due(clause, self._message.timestamp, self._order)
        return due.value if due else None


def _is_sending(each: Candidate) -> bool:
    return "send" in each.topic.actions or not each.topic.actions


def _action_fits(topic: Topic, each: Candidate, handed: bool) -> bool:
    return not topic.other_action(each.topic) or (handed and _is_sending(each))


def _is_only_a_step(text: str, topic: Topic, each: Candidate) -> bool:
    """ "Forwarded it to accounts" pays no invoice."""
    step, asked = cues.STEP.search(text), plain(each.loop.quote)
    if cues.ASKS_FOR_STEP.search(asked):
        return False
    if cues.PREPARES.search(text) and not (cues.ASKS_TO_WRITE.search(asked) or cues.DONE_WITH_IT.search(text)):
        return not topic.same_action(each.topic) or _is_sending(each)
    if step is None:
        return False
    return not topic.same_action(each.topic) and cues.owner_cue(text[: step.start()]) != "finished"
