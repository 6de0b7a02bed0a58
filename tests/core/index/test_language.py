import pytest

from subconscious.core.index.language import is_english


@pytest.mark.parametrize("text", ["send invoice tmrw", "Renew passport", "Ask José about the café", "will do"])
def test_english(text):
    assert is_english(text)


@pytest.mark.parametrize(
    "text",
    [
        "Kannst du mir den Bericht schicken?",
        "Peux-tu envoyer le rapport demain ?",
        "Te mando el informe mañana.",
        "Vou enviar o relatório amanhã.",
        "Ti mando il file domani.",
        "Ik stuur het morgen.",
        "Jag skickar rapporten i morgon.",
        "Proszę wysłać raport.",
        "Raporu yarın gönderirim.",
        "Пришли отчёт завтра.",
        "请明天把报告发给我。",
        "明日までにPDFを送ってください。",
    ],
)
def test_other_languages(text):
    assert not is_english(text)
