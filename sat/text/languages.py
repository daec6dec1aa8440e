"""The languages that Whisper knows, as users name them."""

import re
from difflib import get_close_matches

from sat.errors import SatError

MULTI = "multi"  # Each turn in its own language.

_TABLE = """
af afrikaans, am amharic, ar arabic, as assamese, az azerbaijani, ba bashkir, be belarusian,
bg bulgarian, bn bengali, bo tibetan, br breton, bs bosnian, ca catalan, cs czech, cy welsh,
da danish, de german, el greek, en english, es spanish, et estonian, eu basque, fa persian,
fi finnish, fo faroese, fr french, gl galician, gu gujarati, ha hausa, haw hawaiian, he hebrew,
hi hindi, hr croatian, ht haitian creole, hu hungarian, hy armenian, id indonesian,
is icelandic, it italian, ja japanese, jw javanese, ka georgian, kk kazakh, km khmer,
kn kannada, ko korean, la latin, lb luxembourgish, ln lingala, lo lao, lt lithuanian,
lv latvian, mg malagasy, mi maori, mk macedonian, ml malayalam, mn mongolian, mr marathi,
ms malay, mt maltese, my myanmar, ne nepali, nl dutch, nn nynorsk, no norwegian, oc occitan,
pa punjabi, pl polish, ps pashto, pt portuguese, ro romanian, ru russian, sa sanskrit,
sd sindhi, si sinhala, sk slovak, sl slovenian, sn shona, so somali, sq albanian, sr serbian,
su sundanese, sv swedish, sw swahili, ta tamil, te telugu, tg tajik, th thai, tk turkmen,
tl tagalog, tr turkish, tt tatar, uk ukrainian, ur urdu, uz uzbek, vi vietnamese, yi yiddish,
yo yoruba, yue cantonese, zh chinese,
zh mandarin, my burmese, tl filipino, tl fil, fa farsi, jw jv, he iw, no nb
"""
_ROWS = [row.strip().split(" ", 1) for row in _TABLE.split(",")]
_CODES = {name: code for code, full in _ROWS for name in (code, full)} | {MULTI: MULTI}


def language_code(language: str) -> str | None:
    """The code for a code, a locale or an English name, if the language is one of these."""
    return _CODES.get(re.split("[-_]", language.strip().lower())[0])


def check_language(language: str | None) -> str | None:
    """Whisper's code for a code, a locale or an English name. None asks for detection."""
    name = (language or "").strip().lower()
    if name in ("", "auto"):
        return None
    code = language_code(name)
    if code is None:
        near = get_close_matches(name, _CODES, n=1, cutoff=0.7)
        hint = f"did you mean {near[0]}?" if near else "give a code such as en, or multi"
        raise SatError(f"{language}: not a language that Whisper knows; {hint}")
    return code


def language_name(code: str) -> str:
    """The English name, in lower case. A code that is not in the table stands for itself."""
    return next((name for known, name in _ROWS if known == code), code)
