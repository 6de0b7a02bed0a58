"""Finds an account's calendars and lists and fetches their events. The CalDAV collector calls it.

The requests are built with `caldav`, but sent through `web.Site`: the library's client has no size limit, follows any
redirect, and logs the answers that it can't parse.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from http import HTTPStatus
from typing import Any, NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

import httpx
from caldav.elements import cdav, dav
from caldav.elements.base import BaseElement
from lxml import etree

from subconscious.core.base.errors import SignInError
from subconscious.core.sources.calendar_sync.addresses import CALDAV_HELP, NEXTCLOUD_PATH, is_same_site, provider_for
from subconscious.core.sources.calendar_sync.web import Site
from subconscious.core.sources.mail.network import tls_context
from subconscious.core.sources.protocol import SourceConfig
from subconscious.core.sources.web_api import RequestError

_FOUND, _GONE = 200, 404


class GetCtag(BaseElement):
    tag = "{http://calendarserver.org/ns/}getctag"


Property = type[BaseElement]
_OF_CALENDARS = (dav.ResourceType, dav.DisplayName, cdav.SupportedCalendarComponentSet, dav.SyncToken, GetCtag)
_OF_PRINCIPALS = (dav.CurrentUserPrincipal, cdav.CalendarHomeSet, cdav.CalendarUserAddressSet)


class Calendar(NamedTuple):
    url: str
    name: str
    # Either changes whenever an event does. A server may have neither.
    token: str
    ctag: str


class Resource(NamedTuple):
    """One entry of a server's answer."""

    url: str
    status: int
    properties: dict[str | None, Any]

    def text(self, name: Property) -> str:
        return str(self.properties[name.tag].text or "").strip() if name.tag in self.properties else ""

    def children(self, name: Property) -> list[Any]:
        return list(self.properties.get(name.tag, ()))

    def links(self, name: Property) -> list[str]:
        hrefs = (each.text for each in self.children(name) if each.tag == dav.Href.tag and each.text)
        return [urljoin(self.url, href.strip()) for href in hrefs]

    @property
    def is_calendar(self) -> bool:
        return any(each.tag == cdav.Calendar.tag for each in self.children(dav.ResourceType))

    @property
    def holds_events(self) -> bool:
        """A list of tasks is a calendar too. One that names no components takes all."""
        components = {each.get("name", "").upper() for each in self.children(cdav.SupportedCalendarComponentSet)}
        return self.is_calendar and (not components or "VEVENT" in components)


def path_of(url: str) -> str:
    """Identifies a resource, however the server escapes its URL and whichever of its hosts names it."""
    return unquote(urlsplit(url).path).rstrip("/")


class Account:
    """It sends only PROPFIND and REPORT, which change nothing."""

    def __init__(self, config: SourceConfig) -> None:
        self._url, user = config.options["url"], config.options["user"]
        password = config.secret.get().strip()
        # A known provider makes the password, without spaces, but it is often copied in groups.
        self._login = user, "".join(password.split()) if provider_for(user, self._url) else password
        self._site = Site(self._url, tls_context(config.options), self._vet)
        self._site.auth = httpx.BasicAuth(*self._login)

    def close(self) -> None:
        self._site.close()

    def discover(self) -> tuple[list[Calendar], list[str]]:
        """Return all calendars of events, and the user's mail addresses."""
        start, user = self._start(), None
        for url in start.links(dav.CurrentUserPrincipal)[:1]:
            try:
                user = start if path_of(url) == path_of(start.url) else self._describe(url, _OF_PRINCIPALS)
            except RequestError:
                # One calendar can be read without knowing whose it is.
                if not start.is_calendar:
                    raise
        listed = [start]
        if not start.is_calendar:
            homes = start.links(cdav.CalendarHomeSet) or (user and user.links(cdav.CalendarHomeSet)) or [start.url]
            listed = [each for home in homes for each in self._find(home, _OF_CALENDARS, depth=1)]
        if any(each.status >= HTTPStatus.INTERNAL_SERVER_ERROR for each in listed):
            raise self._failure(max(each.status for each in listed))
        calendars = {path_of(each.url): _calendar(each) for each in listed if each.holds_events}
        if not calendars:
            problem = f"{self._site.host} shows no calendar of events for {self._login[0]}."
            raise RequestError(problem, "Check --url, or create a calendar there.", "empty")
        addresses = map(urlsplit, user.links(cdav.CalendarUserAddressSet) if user else [])
        return list(calendars.values()), [unquote(each.path) for each in addresses if each.scheme == "mailto"]

    def etags(self, calendar: Calendar) -> dict[str, str]:
        """Every resource in the calendar, by URL. One that the server fails on has an empty ETag."""
        listed = self._find(calendar.url, [dav.GetEtag], depth=1)
        return {each.url: each.text(dav.GetEtag) for each in _members(calendar, listed) if each.status != _GONE}

    def changes(self, calendar: Calendar, token: str) -> dict[str, str | None] | None:
        """The ETags that changed since `token`, with None for what was deleted. None if the server can't tell."""
        query = dav.SyncCollection() + dav.SyncToken(value=token) + dav.SyncLevel(value="1") + _wanted([dav.GetEtag])
        # Servers refuse an expired token with any of several statuses.
        with suppress(RequestError):
            listed = self._ask("REPORT", calendar.url, query, depth=0)
            return {
                each.url: None if each.status == _GONE else each.text(dav.GetEtag)
                for each in _members(calendar, listed)
            }
        return None

    def fetch(self, calendar: Calendar, urls: Sequence[str]) -> dict[str, bytes | None]:
        """Each resource's content by `path_of`, with None for one that is gone. One that failed is left out."""
        hrefs = [dav.Href(value=urlsplit(url).path) for url in urls]
        query = cdav.CalendarMultiGet() + _wanted([dav.GetEtag, cdav.CalendarData]) + hrefs
        try:
            listed = self._ask("REPORT", calendar.url, query, depth=1)
        except RequestError as error:
            # Events can carry their attachments.
            if error.code != "too_large":
                raise
            half = len(urls) // 2
            return self.fetch(calendar, urls[:half]) | self.fetch(calendar, urls[half:]) if half else {}
        return {
            path_of(each.url): each.text(cdav.CalendarData).encode() or None
            for each in listed
            if each.status == _GONE or each.text(cdav.CalendarData)
        }

    def _start(self) -> Resource:
        """Find the service at or under the user's URL. DNS records are never consulted, as anyone may forge them."""
        places = [self._url, self._url.rstrip("/") + NEXTCLOUD_PATH]
        # Only for a bare host: a mistyped calendar must not turn into the whole account.
        if not path_of(self._url):
            places.insert(0, urljoin(self._url, "/.well-known/caldav"))
        failures = []
        for url in places:
            try:
                return self._describe(url, (*_OF_CALENDARS, *_OF_PRINCIPALS))
            except RequestError as error:
                failures.append(error)
        # The last place is a guess, so its failure says nothing about the user's URL.
        raise next((error for error in failures[:-1] if error.code != "missing"), failures[0])

    def _describe(self, url: str, names: Iterable[Property]) -> Resource:
        for each in self._find(url, names, depth=0):
            if each.status == _FOUND:
                return each
        raise self._failure(_GONE)

    def _find(self, url: str, names: Iterable[Property], depth: int) -> list[Resource]:
        listed = self._ask("PROPFIND", url, dav.Propfind() + _wanted(names), depth)
        # Even an empty collection lists itself.
        if not listed:
            raise self._garbled()
        return listed

    def _ask(self, method: str, url: str, query: BaseElement, depth: int) -> list[Resource]:
        headers = {"Depth": str(depth), "Content-Type": "application/xml; charset=utf-8"}
        body = etree.tostring(query.xmlelement(), encoding="utf-8", xml_declaration=True)
        answer = self._site.request(method, url, headers, body)
        wants_digest = "digest " in answer.headers.get("www-authenticate", "").lower()
        if answer.status == HTTPStatus.UNAUTHORIZED and wants_digest:
            self._site.auth = httpx.DigestAuth(*self._login)
            answer = self._site.request(method, url, headers, body)
        if answer.status == HTTPStatus.UNAUTHORIZED:
            provider = provider_for("", self._url)
            raise SignInError(
                f"{self._site.host} does not accept the login and password.",
                f"Reconnect it. {provider.password_help if provider else CALDAV_HELP}",
            )
        if answer.status != HTTPStatus.MULTI_STATUS:
            raise self._failure(answer.status)
        try:
            # The answer's size is already limited, and an event may carry a large attachment.
            tree = etree.fromstring(answer.body, etree.XMLParser(resolve_entities=False, huge_tree=True))
            listed = [_resource(answer.url, each) for each in tree.iter(dav.Response.tag)]
        except (etree.XMLSyntaxError, ValueError, IndexError):
            raise self._garbled() from None
        # The second is how a server says that it cut the list short.
        if tree.tag != dav.MultiStatus.tag or any(each.status == HTTPStatus.INSUFFICIENT_STORAGE for each in listed):
            raise self._garbled()
        return listed

    def _vet(self, url: str) -> None:
        if not is_same_site(self._url, url):
            there = httpx.URL(url)
            raise RequestError(
                f"{self._site.host} points to another site, {there.scheme}://{there.netloc.decode()}, "
                "and the password was not sent there.",
                "If you trust that site, reconnect with its address as --url.",
                "other_site",
            )

    def _garbled(self) -> RequestError:
        return RequestError(f"The answer of {self._site.host} is incomplete or garbled.", "Try again later.", "garbled")

    def _failure(self, status: int) -> RequestError:
        host = self._site.host
        if status == HTTPStatus.FORBIDDEN:
            return RequestError(f"{host} does not let {self._login[0]} read this.", "Check --url.", "forbidden")
        if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            return RequestError(f"{host} answered with error {status}.", "Try again later.", "failed")
        return RequestError(
            f"{host} has no CalDAV calendar or account at this address.",
            "Copy the CalDAV address from the server's calendar settings, and give it with --url.",
            "missing",
        )


def _wanted(names: Iterable[Property]) -> BaseElement:
    return dav.Prop() + [name() for name in names]


def _resource(base: str, response: Any) -> Resource:
    def status(element: Any) -> int:
        code = int((element.findtext(dav.Status.tag) or "HTTP/1.1 200").split()[1])
        return _FOUND if code < HTTPStatus.MULTIPLE_CHOICES else code

    found = (each for each in response.iterfind(dav.PropStat.tag) if status(each) == _FOUND)
    properties = {each.tag: each for group in found for each in group.iterfind(f"{dav.Prop.tag}/*")}
    return Resource(urljoin(base, response.findtext(dav.Href.tag, "").strip()), status(response), properties)


def _calendar(found: Resource) -> Calendar:
    name = found.text(dav.DisplayName) or path_of(found.url).rpartition("/")[2]
    return Calendar(found.url, name, found.text(dav.SyncToken), found.text(GetCtag))


def _members(calendar: Calendar, listed: Iterable[Resource]) -> list[Resource]:
    return [each for each in listed if path_of(each.url) != path_of(calendar.url) and not each.url.endswith("/")]
