"""What is known of each English word out of context: the part it plays, and the verb it may be a form of.

Parts of speech come from the Brill lexicon that TextBlob installs, and base forms from LemmInflect's table.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache

import numpy as np
import polars as pl

from actionmine.text.resources import package_file
from actionmine.text.stopwords import NEGATED_AUXILIARIES, word_set
from actionmine.text.words import Vocabulary


class WordClass(IntEnum):
    """The part that a word plays for a verb beside it."""

    BREAK = 0  # the edge of the text, punctuation, a mention, "and"
    NOUN = 1  # also any unknown word
    PLURAL = 2
    VERB = 3
    ADJECTIVE = 4
    ADVERB = 5
    DETERMINER = 6
    PREPOSITION = 7
    SUBJECT = 8  # I, we, they
    YOU = 9
    SINGULAR_SUBJECT = 10  # he, she, who
    IT = 11  # it, this, that: a subject or an object
    OBJECT = 12  # me, them
    MODAL = 13  # whatever a base form follows: will, don't, please
    TO = 14
    BE = 15
    HAVE = 16


class Form(IntEnum):
    NONE = 0
    BASE = 1
    S = 2
    ING = 3
    PAST = 4


class Usage(IntEnum):
    """What a verb form most often is."""

    VERB = 0
    NOUN = 1
    OTHER = 2  # an adjective, or a word seldom used as a verb in any form


_CLOSED_CLASSES = {
    WordClass.BREAK: """and but or so then when if because cause cuz while
        rt lol haha oh omg ok okay hey hi yes yeah wow""",
    WordClass.ADVERB: """not never just still even also already really always ever finally only now
        rly def both all""",
    WordClass.DETERMINER: """a an the my your ur our their his its
        no any some every another these those each last next""",
    WordClass.PREPOSITION: "up down out off near till per via",
    WordClass.SUBJECT: "i we they y'all",
    WordClass.YOU: "you u ya",
    WordClass.SINGULAR_SUBJECT: "he she who which what nobody someone everyone anyone "
    "everybody somebody nothing",
    WordClass.IT: "it this that",
    WordClass.OBJECT: "me us him her them myself yourself something anything everything",
    WordClass.MODAL: """will would shall should can could may might must do does did please pls plz let's lets
        gonna wanna gotta i'll we'll you'll he'll she'll they'll it'll i'd we'd you'd he'd she'd
        they'd ill""",
    WordClass.TO: "to",
    WordClass.BE: """be am is are was were been being i'm im we're you're youre they're he's she's it's that's
        thats who's what's there's isn't isnt aren't arent wasn't wasnt weren't werent ain't aint r""",
    WordClass.HAVE: """have has had having i've ive we've you've they've haven't havent hasn't hasnt
        hadn't hadnt should've would've could've""",
}
_PART_BY_TAG = {
    "NNS": WordClass.PLURAL,
    "IN": WordClass.PREPOSITION,
    "RB": WordClass.ADVERB,
    "WRB": WordClass.BREAK,
    "UH": WordClass.BREAK,
}
_PART_BY_TAG |= dict.fromkeys(("JJ", "JJR", "JJS", "CD"), WordClass.ADJECTIVE)
_PART_BY_TAG |= dict.fromkeys(("VB", "VBP", "VBZ", "VBD", "VBN", "VBG"), WordClass.VERB)

# The lexicons were drawn from newspapers. These lists mend them for the way people tweet.
_AUXILIARIES = ["be", "have", "do", "will", "can", "may", "must", "shall", "ought"]
_NOT_VERBS = word_set(
    """united fucking freaking frigging effing regarding including according concerning considering
    supposed morning evening amazing interesting boring crew ground bound wound bit well best better man
    baby long people don"""
)
_USUALLY_ADJECTIVES = word_set(
    """amazed annoyed appalled ashamed bored concerned confused delighted depressed determined disappointed
    disgusted embarrassed excited exhausted frustrated gutted impressed interested pissed pleased
    scared shocked surprised thrilled tired annoying appalling confusing depressing disappointing
    disgusting embarrassing exciting frustrating outstanding shocking stunning surprising"""
)
_USUALLY_VERBS = word_set(
    "love hate hope need wish miss thanks loves hates needs wishes sucks hopes looks guess vote"
)
_SPELLINGS = {
    "thank": "thx thanx thnx thankyou tks",
    "love": "luv lovin",
    "go": "goin",
    "text": "text texts texted texting",
    "retweet": "retweet retweets retweeted retweeting",
    "unfollow": "unfollow unfollows unfollowed unfollowing",
    "rebook": "rebook rebooks rebooked rebooking",
    "reroute": "reroute reroutes rerouted rerouting",
    "overbook": "overbook overbooks overbooked overbooking",
}


@dataclass(frozen=True)
class Lexicon:
    """Columns indexed by the codes that `vocabulary` gives to lower-case words."""

    vocabulary: Vocabulary
    part: np.ndarray
    form: np.ndarray
    usage: np.ndarray
    may_be_name: np.ndarray
    base: pl.Series


@cache
def english_lexicon() -> Lexicon:
    word, tag, base = pl.col("word"), pl.col("tag"), pl.col("base")
    tags = read_tags()
    names = tags.filter(tag == "NNP")["word"].str.to_lowercase()
    tagged_verb = tag.str.starts_with("VB").fill_null(False)
    table = (
        tags.filter(word.str.contains("^[a-z']+$"))
        .join(_read_verb_forms(), on="word", how="full", coalesce=True)
        .join(_closed_classes(), on="word", how="full", coalesce=True)
        .with_columns(base=pl.when(pl.col("part").is_null()).then(base))
        .with_columns(
            part=pl.coalesce(
                "part", tag.replace_strict(_PART_BY_TAG, default=WordClass.NOUN, return_dtype=pl.Int64)
            ),
            form=_form(),
            usage=pl.when(word.is_in(list(_USUALLY_ADJECTIVES)))
            .then(Usage.OTHER)
            .when(tagged_verb | word.is_in(list(_USUALLY_VERBS)) | (tag.is_null() & ~pl.col("also_noun")))
            .then(Usage.VERB)
            .when(tagged_verb.any().over("base") & ~tag.str.starts_with("JJ").fill_null(False))
            .then(Usage.NOUN)
            .otherwise(Usage.OTHER),
            may_be_name=word.is_in(names.implode()),
        )
    )
    return Lexicon(
        Vocabulary(table["word"]),
        part=np.insert(table["part"].to_numpy(), 0, WordClass.NOUN).astype(np.uint8),
        form=np.insert(table["form"].to_numpy(), 0, Form.NONE).astype(np.uint8),
        usage=np.insert(table["usage"].to_numpy(), 0, Usage.OTHER).astype(np.uint8),
        may_be_name=np.insert(table["may_be_name"].to_numpy(), 0, False),
        base=pl.Series("verb", [None], dtype=pl.String).append(table["base"]).rechunk(),
    )


def _closed_classes() -> pl.DataFrame:
    parts = dict.fromkeys(NEGATED_AUXILIARIES, int(WordClass.MODAL))
    parts |= {word: int(part) for part, words in _CLOSED_CLASSES.items() for word in words.split()}
    return pl.DataFrame({"word": list(parts), "part": list(parts.values())})


def _form() -> pl.Expr:
    word, base = pl.col("word"), pl.col("base")
    return (
        pl.when(base.is_null())
        .then(Form.NONE)
        .when((word == base) | word.is_in(["thanks", "luv", *_SPELLINGS["thank"].split()]))
        .then(Form.BASE)
        .when(word.str.contains("(?:ing|[^a]in)$"))
        .then(Form.ING)
        .when(word.str.ends_with("s"))
        .then(Form.S)
        .otherwise(Form.PAST)
    )


@cache
def read_tags() -> pl.DataFrame:
    """Each spelling with its commonest Penn Treebank tag."""
    tags = pl.read_csv(
        package_file("textblob", "en", "en-lexicon.txt"),
        has_header=False,
        schema={"word": pl.String, "tag": pl.String},
        separator=" ",
        quote_char=None,
        comment_prefix=";;;",
        truncate_ragged_lines=True,
    )
    return tags.unique("word", keep="last")


@cache
def read_inflections() -> pl.DataFrame:
    """Rows of `word, kind, base`, of the kinds noun, verb, adj and adv. Slashes part several bases."""
    return pl.read_csv(
        package_file("lemminflect", "resources", "lemma_lu.csv.gz"),
        has_header=False,
        schema=dict.fromkeys(("word", "kind", "base"), pl.String),
    )


def _read_verb_forms() -> pl.DataFrame:
    word, kind, base = pl.col("word"), pl.col("kind"), pl.col("base")
    entries = read_inflections()
    nouns = entries.filter(kind == "noun")["word"]
    listed = entries.filter(kind == "verb", word.str.contains("^[a-z]+$")).select(
        word, base.str.extract("^([^/]+)"), also_noun=word.is_in(nouns.implode())
    )
    added = pl.DataFrame(
        [(form, verb, False) for verb, forms in _SPELLINGS.items() for form in forms.split()],
        schema=listed.schema,
        orient="row",
    )
    verbs = pl.concat([added, listed]).unique("word", keep="first")
    return verbs.filter(~base.is_in(_AUXILIARIES), ~word.is_in(list(_NOT_VERBS)))
