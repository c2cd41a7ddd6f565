"""What is taken off a raw tweet. The rest stays as it was typed."""

import html
import json
import re

LABEL_HASHTAG = re.compile(r"#(sarcas\w*|iron(y|ic)\w*|not|notreally|yeahright)\b", re.IGNORECASE)
_SARCASM = re.compile(r"(?<!\w)#sarcas\w*", re.IGNORECASE)
_URL = re.compile(r"(?:https?://|\bwww\.|\bpic\.twitter\.com/)\S+", re.IGNORECASE)
_JSON_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["/n\\])+')
_UNPRINTABLE = re.compile("[\0\ud800-\udfff\ufeff]")
_is_trailing = re.compile(r"(?:#\w+[.,!?]*)+").fullmatch
is_retweet = re.compile(r"^RT\b|\bRT:? ?@|^[Rr]t @").search


def unescaped(text: str) -> str:
    """One line, without the JSON escapes and HTML entities that dumps keep."""
    text = html.unescape(_JSON_ESCAPES.sub(lambda match: json.loads(f'"{match[0]}"'), text))
    return " ".join(_UNPRINTABLE.sub("", text).split())


def without_urls(text: str) -> str:
    return " ".join(_URL.sub("", text).split())


def cut_trailing_hashtags(text: str) -> tuple[str, str]:
    """The sentence, and the hashtags after it."""
    chunks = text.split(" ")
    end = len(chunks)
    while end and (_is_trailing(chunks[end - 1]) or _URL.match(chunks[end - 1])):
        end -= 1
    return " ".join(chunks[:end] + list(filter(_URL.match, chunks[end:]))), " ".join(chunks[end:])


def is_tagged_ironic(sentence: str, trailing: str) -> bool:
    """Inside a sentence, #not and #irony are as often its own words."""
    return bool(LABEL_HASHTAG.search(trailing) or _SARCASM.search(sentence))


def without_label(sentence: str) -> str:
    """A model must not learn that irony is spelled #sarcasm."""
    return " ".join(_SARCASM.sub("", sentence).split())
