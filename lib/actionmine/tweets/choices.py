"""The recipe that some options ask for, and its topics once the texts have been read."""

from collections import Counter
from dataclasses import replace

from actionmine.base.errors import UserError
from actionmine.flow import Dataset
from actionmine.io.atomic import write_whole
from actionmine.sentiment.labeller import VADER, load_labeller
from actionmine.sentiment.labeller.language import FOREIGN, MISLABELLED, foreign_note
from actionmine.tables.columns import TOPICS
from actionmine.tweets.labelling import SAMPLE, TWEETS_KEPT
from actionmine.tweets.options import TweetOptions
from actionmine.tweets.recipe import TweetRecipe
from actionmine.tweets.topics.finding import find_topics, with_bars
from actionmine.tweets.topics.sample import TextSample, lowest
from actionmine.tweets.topics.topic_file import read_topics, topic_lines


def recipe_for(options: TweetOptions, text_column: str, derives: set[str]) -> TweetRecipe:
    if options.paper and (TOPICS in derives or options.names_topics):
        raise UserError("--paper mines verbs and keywords, not topics. Leave out one or the other.")
    if options.names_topics and TOPICS not in derives:
        raise UserError("--topics and --save-topics need the topics to be mined. Add topics to --flexible.")
    has_labeller = options.label_column or options.model or options.levels or options.paper
    return TweetRecipe(
        text_column,
        options.label_column,
        load_labeller(options.model or VADER),
        options.sentiment_levels,
        cleans=not options.paper,
        uses_built_in=not has_labeller,
        derives=frozenset(derives),
        topics=() if options.topics is None else read_topics(options.topics),
    )


def with_topics(
    recipe: TweetRecipe, labelled: Dataset, options: TweetOptions
) -> tuple[TweetRecipe, list[str]]:
    """From the output of `LabelTweets`; with sentences for the summary."""
    sample = TextSample(lowest(labelled.values(SAMPLE)))
    if recipe.topics:
        topics, unseen = with_bars(recipe.topics, sample)
        notes = [f"No text that was sampled names these topics: {', '.join(unseen)}."] if unseen else []
    elif topics := find_topics(sample):
        hint = "" if options.save_topics else " To see or mend their words, use --save-topics FILE."
        notes = [f"Found {len(topics)} topic{'s' * (len(topics) != 1)}.{hint}"]
    else:
        notes = ["Found no topic: too few English texts speak of one thing. Give some with --topics FILE."]
    if options.save_topics:
        write_whole(options.save_topics, topic_lines(topics))
    return replace(recipe, topics=topics), notes


def language_note(recipe: TweetRecipe, tally: Counter[str], options: TweetOptions) -> list[str]:
    consequences = [MISLABELLED] * recipe.uses_built_in
    if TOPICS in recipe.derives and options.topics is None:
        consequences.append("Topics are found only in English: give others with --topics FILE.")
    return foreign_note(tally[FOREIGN], tally[TWEETS_KEPT], " ".join(consequences)) if consequences else []
