"""The main window's Search page searches as the user types, and answers questions. Empty, it lists all items."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QComboBox, QLineEdit

from subconscious.core.app import App, counted, one_line
from subconscious.core.domain.concept import Concept, Person
from subconscious.core.domain.reports.answer import Answer
from subconscious.core.domain.search import Filter, Hit
from subconscious.desktop.asker import Asker
from subconscious.desktop.content import Action, Empty, Listing, Marks, Navigator, Ref, Row, grouped
from subconscious.desktop.details.answers import answer_blocks, cited_message, evidence_heading, evidence_rows
from subconscious.desktop.details.concepts import KINDS, STATUSES, concept_row
from subconscious.desktop.details.messages import message_row
from subconscious.desktop.formatting import joined
from subconscious.desktop.pages.page import ListPage, explain_empty
from subconscious.desktop.widgets.answer_panel import AnswerPanel
from subconscious.desktop.widgets.controls import STRETCH, button, escape_ampersands, row
from subconscious.desktop.widgets.row_list import PAGE

TYPING_PAUSE_MS = 120
# A question mark asks the question, if nothing is typed for this long.
QUESTION_PAUSE_MS = 350
# The most of the page's height that an answer takes.
ANSWER_SHARE = 0.3
BEST_MATCHES = 200
# A snippet starts at most this long before its first match, which would otherwise be cut off.
LEAD_CHARACTERS = 24
_WORD = re.compile(r"\w+")
_SPANS = {"Past day": 1, "Past week": 7, "Past month": 31, "Past year": 366}


class SearchPage(ListPage):
    title = "Search"
    icon = "search"
    several = True

    def __init__(self, window: Navigator) -> None:
        super().__init__(window)
        self._person: Person | None = None
        self.words = QLineEdit()
        self.words.setAccessibleName("Search words")
        self.words.setPlaceholderText("A name, a topic, or a question such as “what did we decide about pricing”")
        self.words.setClearButtonEnabled(True)
        self.words.setTextMargins(6, 5, 6, 5)
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self.start_over)
        self.words.textChanged.connect(self._on_typed)
        self.asker, self.answer = Asker(window.session, self), AnswerPanel()
        self._complete = QTimer(self, singleShot=True, interval=QUESTION_PAUSE_MS)
        self._complete.timeout.connect(self._ask)
        # The answer whose evidence is listed.
        self._listed: Answer | None = None
        self.asker.changed.connect(self._on_answer_changed)
        self.answer.document.followed.connect(self.open_citation)
        self.body.insertWidget(self.body.count() - 1, self.answer)
        self.kind = self._filter(
            "Kind", "Any kind", ((f"{name}s".replace("Persons", "People"), kind) for kind, name in KINDS.items())
        )
        self.source = self._filter("Source", "All sources", ())
        self.span = self._filter("Time", "Any time", _SPANS.items())
        self.status = self._filter("Status", "Any status", ((name, status) for status, name in STATUSES.items()))
        self._chip = button("", lambda: self.only(None))
        self._chip.setAccessibleDescription("Stops narrowing the search to this person")
        self._chip.hide()
        self.header.addWidget(self.words)
        self.header.addLayout(row(self.kind, self.source, self.span, self.status, self._chip, STRETCH))
        order = (self.words, self.kind, self.source, self.span, self.status, self._chip, self.answer.document)
        for earlier, later in pairwise((*order, self.list, self.pane.document)):
            self.setTabOrder(earlier, later)

    def only(self, person: Person | None) -> None:
        self._person = person
        self._chip.setText(escape_ampersands(f"With {one_line(person.name, 30)}  ×") if person else "")
        self._chip.setMinimumWidth(self._chip.sizeHint().width())
        self._chip.setVisible(person is not None)
        self.words.clear()
        self._clear_filters()

    def take_over(self, question: str, answer: Answer | None) -> None:
        """Shows what the Ask box was showing."""
        self.only(None)
        self.words.setText(question)
        self._pause.stop()
        self._complete.stop()
        if answer:
            self.asker.adopt(question, answer)
        else:
            self.start_over()
            self._ask()

    def open_citation(self, ref: Ref) -> None:
        evidence = self.asker.answer.evidence if self.asker.answer else ()
        item = next((each.concept for each in evidence if cited_message(each) == ref), None)
        self.reveal_path([Ref("concept", item.id), ref] if item else [ref])

    def reload(self) -> None:
        self.asker.refresh()
        super().reload()

    def hideEvent(self, event: QHideEvent) -> None:
        # A minimised window keeps working.
        if not event.spontaneous():
            self._complete.stop()
            self.asker.stop()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.answer.limit_height(round(ANSWER_SHARE * self.height()))

    def take_focus(self) -> None:
        self.words.setFocus()
        self.words.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.words.hasFocus():
            super().keyPressEvent(event)
        elif event.key() == Qt.Key.Key_Down:
            self.list.setFocus()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            # After a question the focus stays, so that the letters of the next one can't act on an item.
            self._ask(otherwise=self.list.setFocus)
        elif event.key() == Qt.Key.Key_Escape:
            self.words.clear()

    def query(self) -> Callable[[App], Listing]:
        self._list_sources()
        source, status, days = self.source.currentData(), self.status.currentData(), self.span.currentData()
        where = Filter(
            kind=self.kind.currentData(),
            sources=[source] if source else None,
            statuses=[status] if status else None,
            person=self._person.id if self._person else None,
        )
        words, narrowed = self.words.text().lstrip(), any((where.kind, source, status, days))
        clear = Action("Clear Filters", lambda _: self._clear_filters()) if narrowed else None
        advice = "The filters may be hiding it." if narrowed else "Try fewer or other words."
        empty = Empty("Nothing matches", advice, clear)
        answer, asked, filtered = self.asker.answer, bool(self.asker.question), bool(narrowed or where.person)

        def find(app: App) -> Listing:
            now = app.now()
            within = replace(where, since=now - timedelta(days=days) if days else None)
            if answer:
                return _answered(app, answer, within, now, filtered)
            listing = _matches(app, words, within, now, empty) if words else _everything(app, within, now, empty)
            if words and not asked and app.ask.is_question(words):
                listing = replace(listing, summary=joined(listing.summary, "Press Enter for an answer"))
            return listing if listing.rows or narrowed else replace(listing, empty=explain_empty(app, listing.empty))

        return find

    def _on_typed(self, text: str) -> None:
        self._pause.start()
        if text.strip() and text.strip() == self.asker.question:
            return
        self.asker.clear()
        # While the middle of a question is being edited, its mark doesn't show that it is complete.
        complete = text.rstrip().endswith("?") and self.words.cursorPosition() == len(text.encode("utf-16-le")) // 2
        self._complete.start() if complete else self._complete.stop()

    def _ask(self, otherwise: Callable[[], object] = lambda: None) -> None:
        session, text = self.main.session, self.words.text().strip()

        def judged(is_question: bool) -> None:
            if self.isVisible() and text == self.words.text().strip():
                self.asker.ask(text) if is_question else otherwise()

        self._complete.stop()
        session.background.read(self.words, lambda: session.app.ask.is_question(text), judged)

    def _on_answer_changed(self) -> None:
        before, answer = self._listed, self.asker.answer
        self._listed = answer
        self.answer.display(answer_blocks(self.asker))
        if answer and self.isVisible():
            # Someone who is already in the list keeps their place.
            self.reload() if before or self.list.hasFocus() else self.start_over()

    def _filter(self, name: str, anything: str, choices: Iterable[tuple[str, object]]) -> QComboBox:
        box = QComboBox()
        box.setAccessibleName(name)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        for text, value in ((anything, None), *choices):
            box.addItem(text, value)
        box.activated.connect(lambda: self.start_over())
        return box

    def _clear_filters(self) -> None:
        for box in (self.kind, self.source, self.span, self.status):
            box.setCurrentIndex(0)
        self.start_over()

    def _list_sources(self) -> None:
        state = self.main.session.state
        sources = [(one_line(each.name, 30), each.id) for each in state.status.sources] if state else []
        box = self.source
        if sources != [(box.itemText(place), box.itemData(place)) for place in range(1, box.count())]:
            chosen = box.currentData()
            box.model().removeRows(1, box.count() - 1)
            for name, source_id in sources:
                box.addItem(name, source_id)
            box.setCurrentIndex(max(box.findData(chosen), 0))


def _everything(app: App, where: Filter, now: datetime, empty: Empty) -> Listing:
    if where.person and not (where.kind or where.statuses):
        rows = [message_row(message, now) for message in app.memory.messages(where, BEST_MATCHES)]
        return Listing(rows, empty, f"The latest {counted(len(rows), 'message')}, from every source")

    def page(offset: int) -> list[Row]:
        return [concept_row(concept, now) for concept in app.memory.concepts(where, PAGE, offset)]

    total = app.memory.count_concepts(where)
    return Listing(page(0), empty, f"{counted(total, 'item')}, newest first", total, page)


def _matches(app: App, words: str, where: Filter, now: datetime, empty: Empty) -> Listing:
    hits = app.memory.search(words, where, BEST_MATCHES, as_typed=True)
    rows = [_hit_row(hit, now) for hit in hits]
    summary = counted(len(rows), "result")
    return Listing(rows, empty, f"The best {summary}" if len(rows) == BEST_MATCHES else summary)


def _answered(app: App, answer: Answer, where: Filter, now: datetime, filtered: bool) -> Listing:
    """Lists the evidence and then the other matches, unless code has listed the whole answer."""
    hits = (
        []
        if answer.basis == "records"
        else app.memory.search(f"{answer.question} ", where, BEST_MATCHES, as_typed=True)
    )
    cited = {each.message_id for each in answer.evidence}
    others = [_hit_row(hit, now) for hit in hits if _message_id(hit) not in cited]
    evidence = evidence_rows(app, answer, now)
    rows = grouped((evidence_heading(answer), evidence), ("Other results", others))
    count = counted(len(evidence) + len(others), "result")
    return Listing(rows, Empty(""), joined(count, "The filters don't apply to the answer or its evidence" * filtered))


def _message_id(hit: Hit) -> int:
    return hit.found.message_id if isinstance(hit.found, Concept) else hit.found.id


def _hit_row(hit: Hit, now: datetime) -> Row:
    if not isinstance(hit.found, Concept):
        if hit.found.traits.calendar:
            event = message_row(hit.found, now)
            return replace(
                event, title_marks=_title_marks(event.title, hit), detail_marks=_title_marks(event.detail, hit)
            )
        snippet, marks = _from_first_match(hit, LEAD_CHARACTERS)
        return replace(message_row(hit.found, now), detail=snippet, detail_marks=marks)
    plain = concept_row(hit.found, now)
    if hit.found.kind == "person" or hit.found.body == hit.found.quote:
        snippet, marks = _from_first_match(hit, 2 * LEAD_CHARACTERS - 10)
        return replace(plain, title=snippet, title_marks=marks)
    snippet, marks = _from_first_match(hit, LEAD_CHARACTERS)
    return replace(plain, title_marks=_title_marks(plain.title, hit), detail=snippet, detail_marks=marks)


def _title_marks(title: str, hit: Hit) -> Marks:
    """Highlights the matched words in the title too. The snippet is from the quote, which a title mostly repeats."""
    matched = {word.casefold() for start, end in hit.marks for word in _WORD.findall(hit.snippet[start:end])}
    return tuple(word.span() for word in _WORD.finditer(title) if word[0].casefold() in matched)


def _from_first_match(hit: Hit, lead: int) -> tuple[str, Marks]:
    first = hit.marks[0][0] if hit.marks else 0
    cut = hit.snippet.find(" ", first - lead, first) if first > lead else -1
    if cut < 0:
        return hit.snippet, hit.marks
    return "…" + hit.snippet[cut + 1 :], tuple((start - cut, end - cut) for start, end in hit.marks)
