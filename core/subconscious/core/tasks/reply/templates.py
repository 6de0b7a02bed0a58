"""Words a reply or a nudge without a model, in the language of its thread. `Replies` calls it.

None of the sentences agrees to anything or names a time. That is left to the user.
"""

from typing import NamedTuple

from subconscious.core.domain.approval import Purpose
from subconscious.core.domain.concept import Concept
from subconscious.core.domain.identity import name_words
from subconscious.core.domain.message import Message
from subconscious.core.index.mentions import is_organisation
from subconscious.core.text.quoting import plain_name
from subconscious.core.text.words import one_line, words_of
from subconscious.models.reader.language_id import ENGLISH, language_of

MAX_QUOTE_CHARACTERS = 400


class Phrases(NamedTuple):
    hello: str
    hello_to_name: str
    thanks: str
    # Each of these leads the item's quote.
    nudge: str
    seen: str
    remembered: str
    done: str


_PHRASES = {
    ENGLISH: Phrases(
        "Hello,",
        "Hi {},",
        "Thanks,",
        "Is there any news on this? I'd be glad to hear where it stands.",
        "Thank you for your message. I have seen this:",
        "I haven't forgotten about this:",
        "This is now done:",
    ),
    "de": Phrases(
        "Guten Tag,",
        "Hallo {},",
        "Viele Grüße",
        "gibt es hierzu schon Neuigkeiten? Ich würde mich über einen kurzen Zwischenstand freuen.",
        "vielen Dank für die Nachricht. Ich habe das gesehen:",
        "ich habe das nicht vergessen:",
        "das ist jetzt erledigt:",
    ),
    "es": Phrases(
        "Hola:",
        "Hola, {}:",
        "Un saludo,",
        "¿Hay alguna novedad sobre esto? Me gustaría saber cómo va.",
        "Gracias por el mensaje. He visto esto:",
        "No me he olvidado de esto:",
        "Esto ya está hecho:",
    ),
    "fr": Phrases(
        "Bonjour,",
        "Bonjour {},",
        "Cordialement,",
        "Y a-t-il du nouveau à ce sujet ? J'aimerais savoir où cela en est.",
        "Merci pour le message. J'ai bien vu ceci :",
        "Je n'ai pas oublié ceci :",
        "C'est maintenant fait :",
    ),
}


def template_body(item: Concept, message: Message, purpose: Purpose) -> str:
    phrases, quote = _phrases(message), one_line(_current_quote(item), MAX_QUOTE_CHARACTERS)
    if purpose == "nudge":
        lead = phrases.nudge
    elif item.status == "done":
        lead = phrases.done
    else:
        lead = phrases.remembered if message.from_me else phrases.seen
    return f"{lead}\n\n> {quote}" if message.traits.mail else f"{lead}\n\n“{quote}”"


def framed(body: str, message: Message, name: str, own_name: str) -> str:
    """Add a greeting and, in a mail, a sign-off."""
    phrases, given = _phrases(message), _given_name(name)
    hello = phrases.hello_to_name.format(given) if given else phrases.hello
    if not message.traits.mail:
        return f"{hello}\n\n{body}"
    signed = f"{phrases.thanks}\n{own}" if (own := _given_name(own_name)) else phrases.thanks.rstrip(",")
    return f"{hello}\n\n{body}\n\n{signed}"


def _current_quote(item: Concept) -> str:
    """Leave out a date that has since been moved, which the reader would take for the one that holds."""
    is_moved = "due" in item.edited or any(each.role == "moved" for each in item.receipts)
    phrase = item.metadata.get("due_phrase")
    return "[…]".join(item.quote.rsplit(phrase, 1)) if is_moved and phrase else item.quote


def _phrases(message: Message) -> Phrases:
    return _PHRASES.get(language_of(message.body), _PHRASES[ENGLISH])


def _given_name(name: str) -> str:
    first = [] if is_organisation(name, "") else name_words(name)[:1]
    fitting = (word for word in plain_name(name).split() if first and words_of(word)[:1] == first)
    return next((word for word in fitting if word[0].isalpha() and not {".", "/"} & set(word)), "")
