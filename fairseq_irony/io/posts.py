"""Where Twitter, Mastodon and Reddit keep a post's text in their JSON."""

import re
from collections.abc import Iterator
from typing import Any

from fairseq_irony.io.json_table import find_field
from fairseq_irony.io.rows import name_key

Post = dict[str, Any]

# In order of preference. Beside each of the first three, `text` is cut short.
TEXT_NAMES = (
    "extended_tweet.full_text",  # Twitter v1.1, streamed
    "note_tweet.text",  # Twitter v2
    "full_text",  # Twitter v1.1, and an X archive's tweets.js
    "core.text",  # an X archive's note-tweet.js
    "text",
    *("tweet", "tweet text", "tweet_text"),
    "content",  # Mastodon
    *("body", "selftext"),  # Reddit's comments and submissions
    *("sentence", "comment", "message", "review", "headline"),
)
_WRAPPERS = (
    *("data", "statuses", "results"),  # a page of Twitter's API; `includes` holds only what its tweets refer to
    *("tweet", "noteTweet"),  # an X archive
    *("orderedItems", "object"),  # a Mastodon archive's outbox.json
    "children",  # a Reddit listing
)
_NOTICES = frozenset(
    [
        *("delete", "scrub_geo", "limit", "status_withheld", "user_withheld", "disconnect", "warning"),  # Twitter v1.1
        *("meta", "errors"),  # a v2 page with no tweets
    ]
)
_is_html = re.compile(r"</(?:p|a|span)>|<br\b").search
_BREAK = re.compile(r"</?(?:p|br|li|blockquote|pre)\b[^<>]*>")
_TAG = re.compile(r"</?[a-z][^<>]*>")


def find_posts(value: Any, column: str | None, where: str) -> Iterator[tuple[Post, str | None]]:
    """Each post in a JSON value, and the field with its text, or None if it has none. Notices are not posts.

    A post also gets the fields of what wraps it, since a label may be one of them.
    """
    if isinstance(value, list):
        for item in value:
            yield from find_posts(item, column, where)
    if not isinstance(value, dict):
        return
    if field := _text_field(value, column, where):
        yield value, field
        if isinstance(replies := value.get("replies"), dict) and replies.get("kind") == "Listing":  # Reddit
            yield from find_posts(replies, column, where)
    elif wrapper := next((name for name in _WRAPPERS if isinstance(value.get(name), list | dict)), None):
        for post, field in find_posts(value[wrapper], column, where):
            yield value | post, field
    elif not _is_notice(value):
        yield value, None


def _text_field(post: Post, column: str | None, where: str) -> str | None:
    """The first that holds some text, or else the first that is there and empty."""
    keys = set(map(name_key, post))
    names = [column] if column else [name for name in TEXT_NAMES if name in keys or name.partition(".")[0] in keys]
    if not column and "selftext" in keys:
        names.append("title")  # all the text that a link has
    values = {name: find_field(post, name, where) for name in names}
    texts = [name for name, value in values.items() if type(value) is str or value is None]
    return max(texts, key=lambda name: bool(values[name]), default=None)


def _is_notice(value: Post) -> bool:
    is_boost = value.get("type") == "Announce"  # which holds only a link
    return is_boost or (bool(value) and value.keys() - {"__twarc"} <= _NOTICES)


def plain_text(text: str, column: str) -> str:
    """Mastodon's `content` is HTML, so well-formed that each < starts a tag. Cleaning decodes the entities."""
    if name_key(column).rpartition(".")[2] == "content" and _is_html(text):
        return _TAG.sub("", _BREAK.sub(" ", text)).strip()
    return text
