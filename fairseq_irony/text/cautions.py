"""Wording that may warn someone. The referee cannot know every danger, so these rules stand beside it."""

import re
from collections.abc import Sequence

from fairseq_irony.text.words import STRAIGHTENED, Word

_forbids = re.compile(
    r"""
    (\W+[ ] | <\w+>[ ] | (please|and|but|so|just|kindly)[ ])*
    (never | don'?t | do[ ]not | avoid | you[ ](should|must)(n'?t|[ ]never|[ ]not))[ ]
    # Not where "I" was left out, as in: don't like it, never been there.
    (?! (like|want|wanna|know|feel|think|have|understand|care|need|mind)\b
      | (again|been|had|seen|thought|gonna|i|you|we|they)\b
      | (?<!avoid[ ])\w\w+([^e]ed|[^r]ing|[^s]s)\b )
    """,
    re.VERBOSE,
).match
_find_cautions = re.compile(
    r"""
    \b(?:
        # A denial, as in: it isn't edible. Not one about a person, and not one of a feeling or an opinion.
        (?:i|he|she|we|they)(?:'\w+|[ ](?:really|just|still|am|is|are|was|were|do|does|did|have|has))*[ ]
        (?:not|never|\w+n't|(?:do|does|did|wo|ca)nt)\b
      | (?P<denial>not|never|no|cannot|\w+n't|(?:is|are|was|do|does|did|wo|ca)nt)\b
        (?![ ](?:(?:a|very|really|so|too|that|at[ ]all|exactly|even|much)[ ])*
           (?:like|love|enjoy|care|fun|funny|happy|impress|excit|interest|nice|helpful|friendly|polite|fan|cool|fair
             |smart|surpris|looking[ ]forward|worth))
        # Harm, as in: bad for dogs.
      | (?P<harm>
          (?:bad|worse|worst|awful|terrible|horrible|dreadful)[ ](?:for|to)
        | danger\w*|un(?:safe|stable|healthy|fit)|toxic|poison\w*|harmful|hazard\w*|risky|deadly|lethal|contagious
        | inedible|rotten|expired|slippery|illegal|fake|scam\w*|fraud\w*
        )\b
    )
    """,
    re.VERBOSE,
).finditer


def is_prohibition(sentence: Sequence[Word]) -> bool:
    """Whether a sentence tells its reader not to do something."""
    return bool(_forbids(" ".join(word.form.lower() for word in sentence[:12])))


def drops_a_caution(source: str, rewrite: str) -> bool:
    """Whether the rewrite lacks a denial or a word of harm that its source has."""
    return _count_cautions(rewrite) < _count_cautions(source)


def only_adds(source: str, rewrite: str) -> bool:
    """Whether the rewrite holds its source unbroken, with a remark before or after it."""
    return source.lower().rstrip(".!") in rewrite.lower()


def _count_cautions(text: str) -> int:
    plain = " ".join(text.lower().translate(STRAIGHTENED).split())
    return sum(bool(found["denial"] or found["harm"]) for found in _find_cautions(plain))
