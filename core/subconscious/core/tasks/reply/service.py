"""Provides `App.replies`: Reply and Nudge. `draft` may wait for the model, and `send` for the network."""

from email.utils import parseaddr

from subconscious.core.base.errors import UserError, existing
from subconscious.core.domain.approval import Approval, Evidence, Purpose, Reply, Way, Write
from subconscious.core.domain.concept import Concept
from subconscious.core.domain.message import ME, Message
from subconscious.core.domain.source_types import traits_of
from subconscious.core.recall.items import Items
from subconscious.core.runtime.context import Context
from subconscious.core.store.tasks.approvals import ApprovalStore
from subconscious.core.tasks.evaluate.writes import MAX_SUBJECT_CHARACTERS
from subconscious.core.tasks.reply.route import Route, conversation_link, route_for
from subconscious.core.tasks.reply.templates import framed, template_body
from subconscious.core.tasks.reply.writer import model_body
from subconscious.core.tasks.send.delivery import outgoing_mail
from subconscious.core.tasks.send.gate import SENT_OR_SENDING, Gate
from subconscious.core.text.quoting import day_name
from subconscious.core.text.subjects import marks_reply
from subconscious.core.text.words import one_line

# Systems cut a longer link short, and some do so silently.
MAX_LINK_CHARACTERS = 8_000
HANDED_OVER = "You took it to another program, so whether it was sent is not known here."


class Replies:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._gate = Gate(context)
        self._approvals = ApprovalStore(context.store.db)

    def purpose(self, item: Concept) -> Purpose | None:
        """Return what `draft` would write, or None if there is nobody to write to."""
        traits = traits_of(item.source_type)
        is_written_to = traits.mail or traits.chat or traits.task_rows
        if not is_written_to or item.kind == "person":
            return None
        if item.kind == "action_item" and item.counterpart == ME and item.owner != ME:
            return "nudge" if item.status in ("open", "probably_done") else None
        return "reply"

    def draft(self, concept_id: int, *, to: str | None = None, plain: bool = False) -> Approval:
        """Make a card, or return an open one that still fits. `plain` asks for the template."""
        item = Items(self._context).concept(concept_id)
        purpose, message = self.purpose(item), self._message(item.message_id)
        if purpose is None and item.status in ("done", "dismissed"):
            raise UserError(f"Concept {item.id} is {item.status}, so there is nothing to chase.", "Reopen it first.")
        if purpose is None:
            raise UserError(f"Concept {item.id} is in no conversation, so there is nobody to write to.")
        self._gate.tidy()
        earlier = self._approvals.replies_to(item.id)
        route = route_for(self._context, item, message, purpose, to)
        template = framed(template_body(item, message, purpose), message, route.name, self._own_name(message))
        for card in earlier:
            is_worded = card.reply and card.reply.by_model and item.status == "open" and not plain
            if card.open and _takes(card, route) and (is_worded or card.text == template):
                return card
        worded = None if plain else model_body(self._context, item, message, purpose)
        write = Write(
            action=route.action,
            destination=route.destination,
            subject=_subject(route.parent),
            text=framed(worded, message, route.name, self._own_name(message)) if worded else template,
            reason=f"{'You are waiting for' if purpose == 'nudge' else 'An answer to'}: {one_line(item.body)}",
            evidence=(Evidence(item.quote, message.id),),
            flags=(*route.flags, *self._reminders(item, earlier)),
            about=route.parent.id,
        )
        return self._offer(write, route, item, purpose, by_model=worded is not None)

    def send(
        self,
        card_id: int,
        way: Way | None = None,
        *,
        subject: str | None = None,
        text: str | None = None,
        to: str | None = None,
    ) -> Approval:
        """Send a card or save it as a draft, as shown or as edited. It comes back `sent`, `failed` or `unknown`."""
        if way:
            self._edited(card_id, subject, text, to)
        return self._gate.approve(card_id, subject, text, to, way)

    def link(self, card_id: int, *, subject: str | None = None, text: str | None = None, to: str | None = None) -> str:
        """Return a `mailto:` link that holds the mail. For any other card it is the conversation's link, or ""."""
        card = self._edited(card_id, subject, text, to)
        link = _link(card, self._message(card.about or 0))
        if len(link) > MAX_LINK_CHARACTERS:
            raise UserError("The text is too long to hand to a mail program.", "Copy it instead.")
        return link

    def hand_over(
        self, card_id: int, *, subject: str | None = None, text: str | None = None, to: str | None = None
    ) -> Approval:
        """Close a card once its text has been opened in a mail program or copied."""
        return self._gate.hand_over(self._edited(card_id, subject, text, to), HANDED_OVER)

    def _offer(self, write: Write, route: Route, item: Concept, purpose: Purpose, by_model: bool) -> Approval:
        drafted = f"{write.subject}\n\n{write.text}"
        reply = Reply(purpose, item.id, route.ways, route.others, by_model, _link(write, route.parent), drafted)
        # The reason holds the item's title, which may have words of an earlier message.
        messages = {item.message_id, route.parent.id, item.metadata.get("about_message", item.message_id)}
        return self._gate.offer(write, reply, messages, route.account)

    def _edited(self, card_id: int, subject: str | None, text: str | None, to: str | None) -> Approval:
        card = self._gate.edited(card_id, subject, text, to)
        if card.reply is None:
            raise UserError(f"Card {card_id} is a task's, and can be carried out only as it is shown.")
        return card

    def _reminders(self, item: Concept, earlier: list[Approval]) -> list[str]:
        zone = self._context.settings.zone
        mailed = (each for each in earlier if each.status in SENT_OR_SENDING and each.action != "mail.draft")
        sent = [each.settled for each in mailed if each.settled][:1]
        reminders = [f"You already wrote about this on {day_name(each.astimezone(zone))}." for each in sent]
        return reminders + ["A reply seems to have settled this."] * (item.status == "probably_done")

    def _own_name(self, message: Message) -> str:
        identity = self._context.identity
        if message.from_me and message.sender.name:
            return message.sender.name
        names = (parseaddr(entry)[0] if "<" in entry else entry for entry in self._context.settings.me)
        return next((name for name in names if identity.answers_to(name)), "")

    def _message(self, message_id: int) -> Message:
        return existing(self._context.store.messages.get(message_id), f"message {message_id}", "It was erased.")


def _takes(card: Approval, route: Route) -> bool:
    account = route.account and route.account.name
    return (card.destination, card.about, card.account) == (route.destination, route.parent.id, account)


def _subject(parent: Message) -> str:
    if not parent.traits.mail:
        return ""
    return one_line(
        parent.subject if marks_reply(parent.subject) else f"Re: {parent.subject}", MAX_SUBJECT_CHARACTERS - 1
    )


def _link(write: Write, parent: Message) -> str:
    from subconscious.core.sources.mail.sending.compose import mailto_link

    return mailto_link(outgoing_mail(write, parent, by_user=True)) if parent.traits.mail else conversation_link(parent)
