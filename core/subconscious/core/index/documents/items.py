"""Adds the deadlines and requests of a message's files to its reading. `steps` calls it.

Only drafts are added. What a document says is not what its sender said, so it closes and promises nothing.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from subconscious.core.domain.concept import Draft
from subconscious.core.domain.message import ME, Document, Message, Party
from subconscious.core.index.documents.sentences import chosen_sentences, names_coming_day
from subconscious.core.index.duplicates import distinct_items
from subconscious.core.index.extract import SURE, Extractor, with_due
from subconscious.core.index.notices.audience import may_be_notice
from subconscious.core.index.notices.figures import Figures, is_table_row, sum_to_pay
from subconscious.core.index.notices.items import notice_reading
from subconscious.core.index.reader_input import Authorship, Sentence, lines_for_reader
from subconscious.core.runtime.context import Context
from subconscious.core.store.memory.replies import Reading
from subconscious.core.text.amounts import find_amounts
from subconscious.core.text.dates import Due
from subconscious.core.text.sentences import sentence_spans
from subconscious.core.text.subjects import split_subject
from subconscious.models.reader.language_id import language_of
from subconscious.models.reader.schema import Audience, Label, LineLabel, Pair

MAX_DOCUMENTS = 5
ITEMS_PER_DOCUMENT = 2
ITEMS_PER_MESSAGE = 4
# The reader stops after ten lines of what is not a personal message, so it is given a document in such pieces.
PIECE_SENTENCES = 9
# Only a letter of about a page can ask for something without naming a calendar date, and the reader must be sure.
LETTER_CHARACTERS = 3_000
SURE_WITHOUT_DATE = 0.85
# A document with more questions is a form.
MAX_QUESTIONS = 3
EARLIER_MESSAGES = 10
# A longer mail is more than a note that comes with a file.
COVER_CHARACTERS = 1_000
# The sum that a sentence asks for stands in it, or at most this far before it.
SUM_CHARACTERS = 120

Labelled = list[tuple[Sentence, LineLabel]]


def with_document_items(context: Context, message: Message, reading: Reading, known: Collection[str]) -> Reading:
    """`message` has its audience and marks. `known` holds the quotes of its existing items, which keep their ids."""
    documents = [each for each in message.documents if each.text][:MAX_DOCUMENTS]
    if not documents or message.from_me or message.audience == "pitch":
        return reading
    if _is_receipt(message) and not reading.drafts:
        return reading
    drafts = list(reading.drafts)
    for document in documents:
        added = 0
        for draft in _DocumentReader(context, message, document, known).drafts():
            if (same := _same_item(context, message, draft, drafts)) is not None:
                drafts[same] = _completed(drafts[same], draft)
            elif added < ITEMS_PER_DOCUMENT and len(drafts) < len(reading.drafts) + ITEMS_PER_MESSAGE:
                drafts.append(draft)
                added += 1
    return replace(reading, drafts=drafts)


def audience_with_documents(context: Context, message: Message, audience: Audience) -> Audience:
    """A machine's "See the attached letter" doesn't show what kind of mail it is, but the letter does."""
    is_cover = message.bulk and len(message.body) <= COVER_CHARACTERS and may_be_notice(message)
    if not is_cover or audience in ("pitch", "notice"):
        return audience
    notice = replace(message, audience="notice", marks={})
    readers = (_DocumentReader(context, notice, each, ()) for each in message.documents[:MAX_DOCUMENTS] if each.text)
    return "notice" if any(each.drafts(only_notice=True) for each in readers) else audience


def _is_receipt(message: Message) -> bool:
    """A receipt's bill has been paid. "Your bill is attached" is marked settled too, but has no sum."""
    settled = message.marked("settled") if message.audience == "notice" else []
    return any(each == message.subject.strip() or find_amounts(each) for each in settled)


class _DocumentReader:
    def __init__(self, context: Context, message: Message, document: Document, known: Collection[str]) -> None:
        self._context = context
        self._order = context.settings.due_order
        self._document = document
        self._language = language_of(document.text)
        self._known = list(known)
        self._is_settled = bool(message.marked("settled"))
        # The document is read as a mail of its own, with the same parties. A file in a folder is the user's to act on.
        page = replace(message, body=document.text, documents=(), forwarded_parts=(), marks={})
        if not message.traits.mail:
            page = replace(page, source_type="mail", subject="", to_me=True, recipients=(Party(),))
        self._page = page
        # A file that comes back, signed or corrected, asks for nothing that the thread already held.
        self._seen = [each.text for each in context.store.messages.before(message, EARLIER_MESSAGES) if each.documents]

    def drafts(self, *, only_notice: bool = False) -> list[Draft]:
        """The best first."""
        page, context = self._page, self._context
        audience, labelled = self._read()
        if audience == "pitch" or (only_notice and audience != "notice"):
            return []
        labelled = self._with_due_row(labelled)
        if page.audience == "notice":
            drafts = self._of_notice(labelled)
        else:
            asking = [(sentence, label) for sentence, label in labelled if self._counts(sentence.text, label, audience)]
            drafts = Extractor(page, context.identity, self._order).drafts(asking)
            drafts = [each for each in drafts if each.kind == "deadline" or each.owner == ME]
            dated = [each for each in drafts if each.due or each.quote in self._known]
            drafts = distinct_items(drafts, page.subject, self._known, context.inference.worker)
            drafts = [each for each in drafts if each.due or each.quote in self._known] if dated else drafts[:1]
            drafts = list(map(self._with_sum, drafts))
        drafts.sort(key=lambda each: (each.quote not in self._known, each.metadata["confidence"] < SURE, _day(each)))
        return [replace(each, metadata={**each.metadata, "attachment": self._document.name}) for each in drafts]

    def _with_sum(self, draft: Draft) -> Draft:
        start = max(self._page.body.find(draft.quote), 0)
        before = self._page.body[max(0, start - SUM_CHARACTERS) : start]
        texts = [draft.quote, *(before[first:last] for first, last in sentence_spans(before)[-1:])]
        if (amount := next(filter(None, map(sum_to_pay, texts)), None)) is None:
            return draft
        sums = {"amount": str(amount.value), "currency": amount.currency, "amount_phrase": amount.phrase}
        return replace(draft, metadata={**draft.metadata, **sums})

    def _read(self) -> tuple[Audience, Labelled]:
        page = self._page
        authorship = Authorship(page.writer, False, page.recipients, page.to_me, page.timestamp)
        texts = chosen_sentences(page.body, page.timestamp, self._order, self._language)
        sentences = [Sentence(text, authorship) for text in texts if not any(text in seen for seen in self._seen)]
        if not sentences:
            return "personal", []
        subject = [Sentence(page.subject, authorship, is_subject=True)] if page.subject.strip() else []
        pieces = [sentences[start : start + PIECE_SENTENCES] for start in range(0, len(sentences), PIECE_SENTENCES)]
        lines = [lines_for_reader(page, subject + piece, self._context.identity) for piece in pieces]
        results = self._context.inference.worker.read(lines)
        labels = [label for result in results for label in result.lines[len(subject) :]]
        return results[0].audience, list(zip(sentences, labels, strict=True))

    def _with_due_row(self, labelled: Labelled) -> Labelled:
        """A bill may have no sentence at all, only a table with a sum and a row such as "Due date: 4 May".

        A letter may likewise ask for something "by the closing date", which a row then gives.
        """
        page = self._page
        sums = [amount.value for amount in find_amounts(page.body[:LETTER_CHARACTERS])]
        # A paid bill says so, or ends in a balance of nothing.
        is_paid = any("settled" in label.marks and find_amounts(each.text) for each, label in labelled)
        asks = any(label.label == "request" and label.confidence >= SURE_WITHOUT_DATE for _, label in labelled)
        if is_paid or not (sums[-1] if sums else asks):
            return labelled
        # The reader knows what is collected automatically, which is a deadline and no job.
        kind: Label = "deadline" if any(label.label == "deadline" for _, label in labelled) else "request"
        rows = {row for row, _ in Figures(page, self._order).sure_limits() if is_table_row(row) and self._is_dated(row)}
        return [
            (each, label._replace(label=kind, confidence=SURE_WITHOUT_DATE) if each.text in rows else label)
            for each, label in labelled
        ]

    def _counts(self, text: str, label: LineLabel, audience: Audience) -> bool:
        """Terms, manuals and forms are full of requests that nobody waits for. A calendar date tells them apart."""
        if label.label not in ("request", "deadline"):
            return False
        if text in self._known:
            return True
        body = self._page.body
        if self._is_dated(text):
            # Among the many sentences of a long document, some will read half like a request.
            return label.confidence >= (SURE if len(body) > LETTER_CHARACTERS else SURE / 2)
        is_letter = audience == "personal" and len(body) <= LETTER_CHARACTERS and body.count("?") <= MAX_QUESTIONS
        return (is_letter or self._context.identity.is_named_in(text)) and label.confidence >= SURE_WITHOUT_DATE

    def _of_notice(self, labelled: Labelled) -> list[Draft]:
        """A bill's date and sum stand apart from the sentence that asks, as they do in a notice's own text."""
        page = replace(
            self._page, metadata={k: v for k, v in self._page.metadata.items() if k not in ("tool", "schema")}
        )
        if len(page.body) > LETTER_CHARACTERS:
            labelled = [row for row in labelled if self._is_dated(row[0].text)]
        found = notice_reading(self._context, page, labelled, self._known).drafts
        dated = [each for each in found if each.due and self._is_dated(each.metadata["due_phrase"])]
        sure = [each for each in dated if each.metadata["confidence"] >= SURE]
        # Where the mail says that something is settled, only a bill can still be open.
        return [each for each in sure if "amount" in each.metadata] if self._is_settled else sure

    def _is_dated(self, text: str) -> bool:
        return names_coming_day(text, self._page.timestamp, self._order, self._language)


def _same_item(context: Context, message: Message, draft: Draft, others: Sequence[Draft]) -> int | None:
    """Return the place of the item, from the mail or an earlier file, that this one repeats."""
    places = []
    for number, each in enumerate(others):
        if each.quote == draft.quote:
            return number
        if each.metadata.get("attachment") != draft.metadata["attachment"] and each.kind in ("action_item", "deadline"):
            # A notice is about one thing.
            if (each.due and _day(each) == _day(draft)) or (message.audience == "notice" and not each.due):
                return number
            places.append(number)
    if not places:
        return None
    subject, quotes = split_subject(message.subject)[0], [others[number].quote for number in places]
    pair = Pair(draft.metadata["label"], draft.quote, subject, quotes, "asker", place="message")
    return next((places[number] for number in context.inference.worker.compare([pair])[0].same), None)


def _completed(item: Draft, repeat: Draft) -> Draft:
    """The mail's own sentence stays the quote, and takes the date and the sum that only the file gives."""
    sums = {key: repeat.metadata[key] for key in ("amount", "currency", "amount_phrase") if key in repeat.metadata}
    item = replace(item, metadata={**sums, **item.metadata})
    return with_due(item, Due(repeat.due, repeat.metadata["due_phrase"]) if repeat.due else None)


def _day(draft: Draft) -> int:
    return draft.due.toordinal() if draft.due else 0
