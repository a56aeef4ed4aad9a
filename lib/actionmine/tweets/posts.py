"""The formats of posts that the readers are handed. Their parsers are imported only for JSON input."""

from actionmine.io.purpose import PostFormat, Sample


def post_format(sample: Sample) -> PostFormat | None:
    """The format of most of these objects; None if they are the rows of a table."""
    from actionmine.tweets.twitter_json import TwitterJson, is_api_tweet

    return TwitterJson() if 2 * sum(map(is_api_tweet, sample)) > len(sample) else None
