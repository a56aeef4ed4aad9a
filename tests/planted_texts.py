"""Synthetic texts with planted topics, in three trades and three manners."""

import random

import polars as pl

# Each topic's words, and what is said against it and for it.
HOTEL = {
    "bed": (
        ["bed", "mattress"],
        ["was lumpy and hard", "sagged badly", "hurt my back"],
        ["was so comfortable", "gave us a great sleep"],
    ),
    "breakfast": (
        ["breakfast", "buffet"],
        ["was cold and stale", "tasted awful", "had no fresh fruit"],
        ["was delicious", "had lovely pastries"],
    ),
    "shower": (
        ["shower", "bathroom"],
        ["leaked everywhere", "had no hot water", "was mouldy and dirty"],
        ["was sparkling clean", "had great pressure"],
    ),
    "wifi": (
        ["wifi", "internet"],
        ["kept dropping out", "was painfully slow", "would not connect"],
        ["was fast and free", "streamed perfectly"],
    ),
    "parking": (
        ["parking", "garage"],
        ["cost a fortune", "had no spaces left"],
        ["was easy and cheap", "was nice and secure"],
    ),
}
SHOP = {
    "parcel": (
        ["parcel", "package"],
        ["never arrived", "is two weeks late", "was dumped in the rain"],
        ["arrived early, love it"],
    ),
    "refund": (["refund"], ["has still not been paid", "was refused again"], ["was paid at once, thanks"]),
    "app": (
        ["app", "website"],
        ["keeps crashing at checkout", "won't let me log in"],
        ["is a joy to browse"],
    ),
    "size": (["size", "sizing"], ["runs far too small", "is wrong on the label"], ["fits perfectly"]),
}
BANK = {name: ([name], [], []) for name in ["card", "fee", "branch", "mortgage", "login", "statement"]}

_BAD = ["was terrible", "is awful", "was a disaster", "is so bad", "was really disappointing"]
_GOOD = ["was great", "is excellent", "was wonderful", "is so good", "was really nice"]
_OPENINGS = ["", "", "Honestly ", "Well, ", "On {day} ", "Once again ", "I must say "]
_IDLE = ["We came on {day}", "Thanks a lot", "Any news for {day}?", "Hello from {town}"]
_DAYS, _TOWNS = ["Monday", "Friday", "Sunday"], ["Leeds", "Porto", "Ghent", "Turin"]


def planted(topics, count, seed=0, most=3):
    """Columns text, label and `raised`, the topics complained of. Each text speaks of at most `most`."""
    chance, rows = random.Random(seed), []
    for number in range(count):
        names = chance.choices(
            list(topics), [1 / (3 + n) for n in range(len(topics))], k=chance.randint(0, most)
        )
        said = {name: chance.random() < 0.45 for name in names}
        text = chance.choice(_OPENINGS)
        for place, (name, is_bad) in enumerate(said.items()):
            words, bad, good = topics[name]
            text += chance.choice([". ", ", but ", " and "]) * bool(place)
            text += f"{chance.choice(['the', 'our', 'my'])} {chance.choice(words)} "
            text += chance.choice((bad or _BAD) if is_bad else (good or _GOOD))
        text += ". " * bool(said) + chance.choice(_IDLE) * (not said or chance.random() < 0.3)
        text = text.format(day=chance.choice(_DAYS), town=chance.choice(_TOWNS))
        raised = [name for name, is_bad in said.items() if is_bad]
        is_negative = chance.random() < 1 - 0.9 * 0.3 ** len(raised)
        rows.append((f"{text} #{number}", "negative" if is_negative else "positive", raised))
    return pl.DataFrame(
        rows, {"text": pl.String, "label": pl.String, "raised": pl.List(pl.String)}, orient="row"
    )
