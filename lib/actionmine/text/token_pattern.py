"""What counts as one token: the grammar of NLTK's TweetTokenizer (Potts; Gruber and Winzig for links).

It is stated here because importing NLTK takes seconds, and because saved models need tokens that no
upgrade changes. The tests hold it equal to NLTK's.
"""

_EYES, _NOSE, _MOUTH = "[:;=8]", r"[\-o*']?", r"[()\[\]{}dp/:@|\\]"
_EMOTICON = f"[<>]?{_EYES}{_NOSE}{_MOUTH}|{_MOUTH}{_NOSE}{_EYES}[<>]?|</?3"
_GAP = r"[ *\-.)]*"
_TELEPHONE = rf"(?:\+?[01]{_GAP})?(?:\(?\d{{3}}{_GAP})?\d{{3}}{_GAP}\d{{4}}"
_TAG_OR_ARROW = r"<[^>\s]+>|-+>|<-+"
_HANDLE, _HASHTAG = r"@\w+", r"#+\w+[\w'\-]*\w+"
_SKIN = "[\U0001f3fb-\U0001f3ff]"
_JOINED_EMOJI = rf"\S(?:{_SKIN}?(?:\u200d\S{_SKIN}?)+|{_SKIN})"
_FLAGS = ["[\U0001f1e6-\U0001f1ff]{2}"] + [
    "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in f"{nation}\x7f")
    for nation in ("gbeng", "gbsct", "gbwls")
]
_LETTER = r"[^\W\d_]"
_JOINED_WORD = rf"{_LETTER}(?:{_LETTER}|['\-_])+{_LETTER}"
_NUMBER = r"[+\-]?\d+[,/.:\-]\d+[+\-]?"
_DOTS = r"\.(?:[^\S\r\n]*\.)+"


def token_pattern(exact: bool) -> str:
    """The exact one is for `regex`. The other, for Polars, neither bounds long repeats nor looks around."""

    def repeat(least: int, most: int) -> str:
        return f"{{{least},{most}}}" if exact else "*+"[least]

    inside, any_inside = rf"[^\s()]{repeat(1, 255)}", rf"[^\s()]{repeat(0, 255)}?"
    bracketed = rf"\({any_inside}\({inside}\){any_inside}\)|\(\S{repeat(1, 255)}?\)"
    link = (
        rf"(?:https?:(?:/{{1,3}}|[a-z0-9%])|[a-z0-9.\-]{repeat(1, 255)}\.[a-z]{{2,13}}/)"
        rf"(?:[^\s()<>{{}}\[\]]+|{bracketed})+"
        rf"""(?:{bracketed}|[^\s`!()\[\]{{}};:'".,<>?«»“”‘’])"""
    )
    domain = rf"[a-z0-9]+(?:[.\-][a-z0-9]+){repeat(0, 126)}\.[a-z]{{2,13}}"
    # A Unicode boundary would turn Polars' fast automaton off.
    domain = rf"(?<!@){domain}\b/?(?!@)" if exact else rf"{domain}(?-u:\b)/?"
    email = rf"[\w.+\-]{repeat(1, 64)}@[\w\-]{repeat(1, 63)}\.(?:[\w\-]\.?){repeat(1, 251)}[\w\-]"
    kinds = [link, domain, _TELEPHONE, _EMOTICON, _TAG_OR_ARROW, _HANDLE, _HASHTAG, email, _JOINED_EMOJI]
    return "(?i)" + "|".join([*kinds, *_FLAGS, _JOINED_WORD, _NUMBER, r"\w+", _DOTS, r"\S"])
