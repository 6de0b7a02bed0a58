"""What an item asks for, and so what would fulfil it."""

from dataclasses import dataclass

from subconscious.core.index.loops.topics import Topic
from subconscious.core.index.wording import any_of, plain

_FACT = r"(?:address|number|name|code|password|email|date|time|figure|price|total|detail)"
_WORDS = any_of(
    r"let (?:me|us) know|lmk|tell (?:me|us)|confirm|advise|clarify|explain|remind me|get back to|find out",
    r"do you (?:know|have)|^(?:\w+, )?(?:what|when|where|which|who|how|why|is|are|does)",
    r"(?:check|see|ask(?: \w+){1,3}) (?:if|whether|what|when|how)|what's|rsvp",
    rf"(?:send|give|text|share|get) (?:\S+ ){{0,5}}{_FACT}s?",
)
_WHETHER = any_of(
    r"if|whether|confirm (?:that|you|we|it|this|(?:\w+ ){1,3}(?:is|are|has|have))|rsvp|^(?:is|are|does|do)"
)
_OPINION = any_of(
    r"review|look|read|check|proofread|approve|sign off|feedback|thoughts|comments|think|ok|mark|grade|assess|opinion"
)
_APPROVAL = any_of(r"approve|sign off")
_STEP = any_of(r"chase|ask|contact|follow up|reach out|get in touch|remind|tell|find|check|look|let \w+ know")


@dataclass(frozen=True)
class Ask:
    # Words fulfil it, and for `whether` a yes or no.
    words: bool
    whether: bool
    opinion: bool
    approval: bool
    # Getting hold of someone, or looking, is the result.
    step: bool
    # Something is to be handed over, or nothing else is said.
    sending: bool


def ask_of(quote: str, topic: Topic) -> Ask:
    text = plain(quote)
    words = bool(_WORDS.search(text))
    return Ask(
        words=words,
        whether=words and bool(_WHETHER.search(text)),
        opinion=bool(_OPINION.search(text)),
        approval=bool(_APPROVAL.search(text)),
        step=bool(_STEP.search(text)),
        sending="send" in topic.actions or not topic.actions,
    )
