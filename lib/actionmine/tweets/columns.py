"""Which input columns give a tweet's text, label, author and counts."""

from actionmine.base.errors import UserError, unknown
from actionmine.io.intake import Intake
from actionmine.tables.columns import TOPICS
from actionmine.tables.options import ColumnOptions
from actionmine.tables.roles import Roles, assign_roles
from actionmine.tweets.options import TweetOptions
from actionmine.tweets.recipe import KEYWORD, SENTIMENT, TEXT, VERB

ID, LANG, USER_ID = "id", "lang", "user_id"

# What exports call each of the table's columns.
USUAL_NAMES: dict[str, tuple[str, ...]] = {
    ID: ("id", "id_str", "tweet_id", "status_id"),
    LANG: ("lang", "user_lang", "language"),
    USER_ID: ("user_id", "user_id_str", "author_id"),
    "followers": ("followers", "followers_count", "user_followers", "user_followers_count", "followersCount"),
    "friends": ("friends", "friends_count", "user_friends", "user_friends_count", "friendsCount"),
    "favourites": ("favourites", "favourites_count", "user_favourites", "user_favourites_count"),
    "retweets": ("retweets", "retweet_count", "retweetCount", "retweets_count"),
    "favorited": ("favorited", "is_favorited"),
}
_DERIVED = (SENTIMENT, VERB, KEYWORD)
_OWN_TOPICS = "input topics"  # an input column that is called what a derived one is


def is_tweets(intake: Intake, options: TweetOptions) -> bool:
    return intake.is_posts or options.text_column is not None


class TweetColumns:
    """`origins` maps each column of the tweets' table that is read, not derived, to its input column."""

    def __init__(self, intake: Intake, options: TweetOptions) -> None:
        self._intake, self._spelling = intake, intake.spelling
        self.origins = {TEXT: intake.column(options.text_column or TEXT, "--text-column")}
        for name, aliases in USUAL_NAMES.items():
            if found := next(filter(None, map(intake.find, aliases)), None):
                self.origins[name] = found
        if options.label_column:
            self.origins[SENTIMENT] = intake.column(options.label_column, "--label-column")

    def find(self, typed: str, flag: str) -> str:
        """The table's name for a column that a user names. Any other input column is read from now on."""
        key = self._spelling.key_of(typed)
        if key == TOPICS:
            if flag in ("--flexible", "--ignore"):
                return TOPICS
            if not (column := self._intake.find(typed)):
                raise UserError(f"{flag}: topics can only be flexible. Leave them out of it.")
            self.origins[_OWN_TOPICS] = column
            return _OWN_TOPICS
        if key in _DERIVED or key in self.origins:
            return key
        if (column := self._intake.find(typed)) is None:
            raise unknown("column", typed, {*_DERIVED, TOPICS, *self.origins, *self._intake.columns}, flag)
        name = next((name for name, origin in self.origins.items() if origin == column), column)
        self.origins[name] = column
        return name

    def roles(self, options: ColumnOptions, asks_topics: bool) -> Roles:
        """With `asks_topics`, topics are flexible unless others are named, and the counts are then stable."""
        fixed = (ID, TEXT, LANG, USER_ID)
        for typed in options.flexible:
            if typed.lower() != "all" and self.find(typed, "--flexible") in (LANG, USER_ID):
                raise UserError(
                    f"--flexible: {typed!r} cannot be changed. Put it in --stable, or leave it out."
                )
        counts = [name for name in USUAL_NAMES if name in self.origins and name not in fixed]
        candidates, stable = [*_DERIVED, *counts], [LANG] if LANG in self.origins else []
        if asks_topics and not options.flexible:
            candidates = [TOPICS]
        if TOPICS in (*candidates, *map(self._spelling.key_of, options.flexible)):
            stable += counts
        roles = assign_roles(options, options.decision or SENTIMENT, self.find, candidates, stable)
        if roles.decision.name == KEYWORD:
            raise UserError("--decision: keywords are chosen for the decision, so name another column.")
        return roles

    def absent_note(self, empty: set[str]) -> list[str]:
        """`empty` are the columns that were read, but have no value."""
        absent = [name for name in USUAL_NAMES if name not in self.origins or name in empty]
        return [f"Usual columns not found: {', '.join(absent)}."] if absent else []

    def unused_label_note(self) -> list[str]:
        column = (
            None if SENTIMENT in self.origins else self._intake.find(SENTIMENT) or self._intake.find("label")
        )
        return (
            [f"Sentiment was computed. To use the input's own, add --label-column {column}."]
            if column
            else []
        )
