"""Knows the names that mail programs and services give their junk, trash and drafts folders.

The mail file readers and the IMAP collector call it. Gmail's export uses the same names as labels.
"""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from itertools import dropwhile
from typing import Literal

UnwantedRole = Literal["junk", "trash", "drafts"]

# Servers keep their own folders inside the inbox, or in a folder such as [Gmail].
SERVER_PARENT = re.compile(r"inbox|\[[^\]]*\]", re.IGNORECASE)

_NAMES: dict[UnwantedRole, str] = {
    "junk": "junk|junk e-mail|junk mail|spam|spam mail|bulk|bulk mail"
    "|spamverdacht|unerwünscht|unerwünschte e-mail"
    "|courrier indésirable|courriers indésirables|indésirable|indésirables|pourriel|pourriels"
    "|correo no deseado|no deseado|no deseados|correo basura|correu brossa"
    "|lixo eletrônico|lixo electrónico|e-mail de lixo|correio não solicitado|indesejado|indesejados"
    "|posta indesiderata|indesiderata|ongewenste e-mail|ongewenst|ongewenste berichten"
    "|skräppost|skräp|søppelpost|useriøs e-post|uønsket e-post|uønsket mail|uønsket post|uønsket|roskaposti|ruslpóstur"
    "|wiadomości-śmieci|niechciane|nevyžádaná pošta|nevyžiadaná pošta|levélszemét|e-mail nedorit|mesaje nesolicitate"
    "|neželjena pošta|bezvrijedna e-pošta|vsiljena pošta|rämpspost|mēstules|šlamštas"
    "|спам|нежелательная почта|небажана пошта|нежелана поща|непожељне"
    "|ανεπιθύμητα|ανεπιθύμητη αλληλογραφία|gereksiz|gereksiz e-posta|istenmeyen|istenmeyen posta"
    "|דואר זבל|ספאם|الرسائل غير المرغوب فيها|البريد الإلكتروني غير الهام|هرزنامه|स्पैम"
    "|迷惑メール|垃圾邮件|垃圾郵件|스팸|스팸함|스팸메일함|정크 메일|정크|จดหมายขยะ|สแปม|thư rác|email sampah",
    "trash": "trash|bin|deleted|deleted items|deleted messages|deleted mail|wastebasket"
    "|papierkorb|gelöscht|gelöschte elemente|gelöschte objekte|gelöschte nachrichten"
    "|corbeille|éléments supprimés|messages supprimés|papelera|elementos eliminados|eliminados|paperera"
    "|lixeira|lixo|caixote do lixo|itens excluídos|itens eliminados|cestino|posta eliminata|elementi eliminati"
    "|prullenbak|prullenmand|verwijderde items|verwijderde berichten"
    "|papperskorg|papperskorgen|borttaget|borttagna objekt|papirkurv|papirkurven|slettede elementer|slettet post"
    "|roskakori|poistetut|rusl|kosz|elementy usunięte|koš|odstraněná pošta|kôš|odstránené položky"
    "|kuka|törölt elemek|coș de gunoi|coş de gunoi|elemente șterse|smeće|otpad|izbrisane stavke|smetnjak"
    "|prügikast|miskaste|šiukšliadėžė|šiukšlinė|корзина|удаленные|удалённые|кошик|видалені|кошче|изтрити|отпад"
    "|κάδος απορριμμάτων|απορρίμματα|διαγραμμένα|çöp kutusu|çöp|silinmiş öğeler"
    "|אשפה|פריטים שנמחקו|المهملات|سلة المهملات|العناصر المحذوفة|سطل زباله|ट्रैश"
    "|ゴミ箱|ごみ箱|削除済みアイテム|已删除|已删除邮件|垃圾箱|废纸篓|垃圾桶|刪除的郵件|휴지통|지운 편지함"
    "|ถังขยะ|thùng rác|sampah|tong sampah|item terhapus",
    "drafts": "drafts|draft|entwürfe|entwurf|brouillons|brouillon|borradores|borrador|esborranys|esborrany"
    "|rascunhos|rascunho|bozze|bozza|concepten|utkast|kladder|kladde|kladd|luonnokset|luonnos|drög"
    "|wersje robocze|wersja robocza|kopie robocze|robocze|szkice|koncepty|piszkozatok|piszkozat"
    "|ciorne|schițe|mesaje nefinalizate|skice|osnutki|mustandid|melnraksti|juodraščiai"
    "|черновики|черновик|чернетки|чернетка|чернови|недовршене|πρόχειρα|πρόχειρο|taslaklar|taslak"
    "|טיוטות|טיוטה|المسودات|مسودات|مسودة|پیش‌نویس‌ها|ड्राफ़्ट"
    "|下書き|草稿|草稿箱|草稿匣|임시보관함|임시 저장|ร่างจดหมาย|แบบร่าง|thư nháp|bản nháp|draf",
}


def _key(name: str) -> str:
    """Programs differ in case, spaces and hyphens, and macOS stores an accent apart from its letter."""
    folded = unicodedata.normalize("NFKC", name).replace("İ", "i").casefold()
    return "".join(folded.replace("-", " ").replace("_", " ").split())


_ROLES = {_key(name): role for role, names in _NAMES.items() for name in names.split("|")}


def unwanted_role(name: str) -> UnwantedRole | None:
    """The role of a folder with exactly this name, without its parents. "Spam reports" has none."""
    return _ROLES.get(_key(decoded_name(name)))


def is_unwanted(levels: Iterable[str]) -> bool:
    """Whether this path from the top of an account is in junk, trash or drafts. Contracts/Drafts is the user's own."""
    return bool(unwanted_role(next(dropwhile(SERVER_PARENT.fullmatch, levels), "")))


def decoded_name(name: str) -> str:
    """A mail server writes "Café" on disk as "Caf&AOk-"."""
    if "&" in name and name.isascii():
        from imapclient.imap_utf7 import decode, encode

        with suppress(UnicodeError):
            # A name such as "R&D" is not encoded.
            if encode(plain := decode(name.encode())) == name.encode():
                return str(plain)
    return name
