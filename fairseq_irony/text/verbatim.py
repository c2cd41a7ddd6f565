"""Stretches of a text that must come back as typed, though they are made of ordinary words."""

from collections.abc import Iterator

import regex

# What Markdown puts in front of a heading, a list item, a task or a quoted line.
_MARKS = r"(?:(?:\#{1,6}|[-*+•>]|\d{1,3}[.)]|\[[ xX]\])[ \t]++)"
_CHUNK = r"""(?<![^\s(\["“])(?![A-Za-z]{3,8}://)[^\s()\[\]"“”<>]{0,200}?"""  # from the start of an unspaced stretch
_REST = r"""(?:[^\s<>]*[^\s<>.,;:!?)\]"'”’])?"""  # to its end, without the sentence's punctuation
_CODE = rf"""
    (?<![^\n])[ \t]*(?P<fence>```|~~~)[^`\n]*\n(?s:.*?)(?:\n[ \t]*(?P=fence)[`~]*|\Z)
  | (?<![\w`])(?P<ticks>`{{1,3}})[^`\n]{{1,500}}+(?P=ticks)
  | !?\[[^\[\]\n]{{0,200}}+\]\([^()\n]{{1,500}}+\)            # [a link](target)
  | \n[ \t]*+{_MARKS}*(?:\#{{1,6}}|>)[ ][^\n]*\S              # a later line that is a heading or is quoted
  | \n[ \t]*+{_MARKS}+
  | (?:<[^<>\n]{{1,200}}+> | (?:://|www\.)\S++)(*SKIP)(*FAIL)   # a tag or URL is one word already
  | (?<![^\s(])(?:--|\.)\p{{L}}{_REST}                            # --flag, .profile
  | {_CHUNK}(?:[\w~.:]\\|\\\w|[\p{{L}}~.]/[\w.]|\w(?:=|::|->)\w){_REST}   # C:\temp, src/bad, key=value
  | (?<![^\s(])/\w{_REST}                                         # /var
  | (?<!\w)[\w.]{{1,100}}+\([^\s()]{{0,100}}+\)               # call(argument)
"""
_QUOTATION = r"""
  | (?<!\w)"[^\s"][^"\n]{0,1000}+"
  | “[^“”\n]{1,1000}+” | «[^«»\n]{1,1000}+»
  | (?<![\w'])['‘]\w(?:[^'‘’\n]|['’](?=\w)){0,1000}+['’]
"""
_PATTERNS = [regex.compile(pattern, regex.VERBOSE) for pattern in (_CODE, _CODE + _QUOTATION)]
_may_hold_one = regex.compile(r"""[`~\[\n/\\=("“«‘]|--|::|->|(?<!\w)[.']\w""").search  # most lines do not
_margin = regex.compile(rf"\s*+{_MARKS}*+").match
_is_markup_or_code = regex.compile(
    r"""
      \s*+(?:
        \#{1,6}[ ] | >[ ] | \|.*\|\s*$ | ```[^`]*$ | ~~~[^~]*$    # a heading, a quoted line, a table's row, a fence
      | (?:\$|>>>)[ ] | \[?\{\s*" | //[ ] | \#!                   # a prompt, JSON, a comment
      | \[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d\S*[ ]\W*(?:ERROR|WARN|INFO|DEBUG|FATAL)   # a log
      | (?:def|class)[ ]\w+[(:] | (?:from[ ][\w.]+[ ])?import[ ][\w.]+\s*$ | SELECT[ ].*[ ]FROM[ ]
      | [\w.\[\]]+[ ][-+:]?=[ ][\w.]*+(?:[(\["']|\s*$)            # an assignment
      )
    | .*(?:[)\]];|\)[ ]?\{)\s*$
    """,
    regex.VERBOSE,
).match


def spans(text: str, quotations: bool, offset: int) -> Iterator[tuple[int, int]]:
    """Where the code, paths, links and Markdown marks are, and perhaps the quotations. `text` starts at `offset`."""
    for match in _PATTERNS[quotations].finditer(text) if _may_hold_one(text) else ():
        start = offset + match.start()
        yield start, start + len(match[0].rstrip())


def margin(text: str) -> int:
    """The length of the spaces and Markdown marks that a line starts with."""
    return int(_margin(text).end())


def is_markup_or_code(text: str) -> bool:
    """Whether a line as a whole is something other than its writer's own sentences."""
    return "\n" not in text.strip() and bool(_is_markup_or_code(text))
