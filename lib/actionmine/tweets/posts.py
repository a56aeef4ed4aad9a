"""The formats of posts that the readers are handed. Their parsers are imported only for such input."""

from collections.abc import Sequence

from actionmine.io.purpose import PostExport, PostFormat, Sample


def post_format(sample: Sample) -> PostFormat | None:
    """The format of most of these objects; None if they are the rows of a table."""
    from actionmine.tweets.other_json import Bluesky, Mastodon, Snscrape
    from actionmine.tweets.twitter_json import TwitterJson

    for service in (TwitterJson(), Snscrape(), Mastodon(), Bluesky()):
        if 2 * sum(map(service.recognizes, sample)) > len(sample):
            return service
    return None


def post_export(columns: Sequence[str]) -> PostExport | None:
    """The tool that wrote a table with these columns, if it is one that we know."""
    if "text" not in columns or not any(name.startswith(("public_metrics.", "__twarc.")) for name in columns):
        return None
    from actionmine.tweets.twarc_csv import TwarcCsv

    return TwarcCsv()
