"""Undoes what programs leave in a text when they save it: quoting, escapes, markup and entities."""

import html.entities
import re

_INLINE = "a|b|big|code|del|em|font|i|img|mark|s|small|span|strong|sub|sup|u"
_BLOCKS = "blockquote|body|br|div|h[1-6]|hr|html|li|ol|p|pre|table|td|tr|ul"
_ATTRIBUTES = r"""(?:\s+[a-z:\-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*\s*/?"""
_TAG = re.compile(rf"(?i:</?(?:({_BLOCKS})|{_INLINE}){_ATTRIBUTES}>)")
_ENTITY = re.compile(r"&#?[0-9A-Za-z]{1,31};")  # without its semicolon, "&copy" is part of a link
_CODE_POINT = re.compile(r"<U\+((?:000[0-9A-F])?[0-9A-F]{4})>|_x(000[9AD])_")  # R's, and Excel's
_R_BYTES = re.compile(r"(?:<[89a-f][0-9a-f]>){2,}")
_MISREAD_UTF8 = re.compile("Â[\xa0-\xbf]|Ã[\xa0-\xbf]|â[€\x80œ˜\x9d]|ð[Ÿ\x9f]")
_QUOTED = re.compile(r"""[bu]?(["'])((?:(?!\1)[^\\]|\\.)*+)\1""", re.DOTALL)
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*+)"')
_ESCAPE = re.compile(r"""(?:\\x[0-9a-fA-F]{2})+|\\u[0-9a-fA-F]{4}|\\U000[0-9a-fA-F]{5}|\\[nrt"'/\\]""")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_WINDOWS_PATH = re.compile(r"(?<![\w\\])[C-H]:\\(?!n[A-Z\\])")
_SURROGATE = re.compile("[\ud800-\udfff]")
_BYTE_OF = {ord(sign): byte for byte in range(128, 160) if (sign := bytes([byte]).decode("cp1252", "ignore"))}

# For Polars: found in every text that `undo_layer` would change.
LEFTOVER = "|".join(
    [r"\\", r"""^[bu]?["']""", "</?[A-Za-z8-9]", _ENTITY.pattern, "_x000", _MISREAD_UTF8.pattern]
)


def undo_layer(text: str) -> str:
    """What one export did. A text may have been through several."""
    if _MISREAD_UTF8.search(text):
        text = _reread(text)
    if quoted := _QUOTED.fullmatch(text):
        text = quoted[2]
    elif quoted := _QUOTED_CELL.fullmatch(text):
        text = quoted[1].replace('""', '"')
    # One backslash that escapes nothing, as in \o/, shows that the others are the author's too.
    if "\\" in text and "\\" not in _ESCAPE.sub("", text) and not _WINDOWS_PATH.search(text):
        text = _ESCAPE.sub(_unescaped, text)
    if "<" in text or "_x" in text:
        text = _CODE_POINT.sub(lambda point: chr(int(point[1] or point[2], 16)), text)
        text = _R_BYTES.sub(lambda run: _decoded(run[0], "<>"), text)
        text = _TAG.sub(lambda tag: "\n" if tag[1] else "", text)
    text = _ENTITY.sub(_character, text)
    if _SURROGATE.search(text):
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def _reread(text: str) -> str:
    """UTF-8 that was read as Windows-1252, if all of the text is that."""
    try:
        return text.translate(_BYTE_OF).encode("latin-1").decode()
    except UnicodeError:
        return text


def _unescaped(escape: re.Match[str]) -> str:
    kind = escape[0][1]
    if kind == "x":
        return _decoded(escape[0], "\\x")
    return chr(int(escape[0][2:], 16)) if kind in "uU" else _ESCAPED.get(kind, kind)


def _decoded(spelled: str, marks: str) -> str:
    """Bytes in hexadecimal are UTF-8 if they can be, and else one character each."""
    data = bytes.fromhex(spelled.translate(dict.fromkeys(map(ord, marks))))
    try:
        return data.decode("utf-8", "surrogatepass")
    except UnicodeError:
        return data.decode("latin-1")


def _character(entity: re.Match[str]) -> str:
    name = entity[0][1:]
    if name[0] != "#":
        return html.entities.html5.get(name, entity[0])
    # Some programs write an emoji as the two halves of a surrogate pair.
    is_half = name[1:-1].isdecimal() and 0xD800 <= int(name[1:-1]) <= 0xDFFF
    return chr(int(name[1:-1])) if is_half else html.unescape(entity[0])
