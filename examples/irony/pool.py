"""The unlabelled text that the draft rewrites and the large referee reads, by where it comes from."""

import written_text as written
from public_text import LONGEST, Corpora, sentences_of, view


def gather_pool(corpora: Corpora) -> dict[str, list[str]]:
    def short(texts: list[str]) -> list[str]:
        return [text for text in texts if 2 <= len(view(text)) <= LONGEST + 8]

    def posts(label: str) -> list[str]:
        names = "sarc/train.tsv", "figlang/train.tsv", "iac/train.tsv", "semeval2018/a/train.tsv"
        return [post for name in names for post in corpora.posts(name, label)]

    def side(index: int, *names: str) -> list[str]:
        return [pair[index] for name in names for pair in corpora.pairs(f"{name}/train.literal-ironic")]

    def whole(*names: str) -> list[str]:
        return corpora.lines(*names, shortest=1, longest=2 * LONGEST)

    pairs, paragraphs = written.pairs("pairs/*.txt"), written.paragraphs()
    pool = {
        "tagged": corpora.lines("cliche2014/train.ironic", "ghosh2016/train.ironic", "semeval2015/train.ironic"),
        "explained": side(1, "sign", "flute", "isarcasmeval"),
        "ironic posts": posts("ironic"),
        "written ironic": [b for _, b in pairs] + [b for text in paragraphs for a, b in text if a != b],
        "unhappy": corpora.lines("sentiment140/train.negative"),
        "bad reviews": corpora.lines("yelp/train.negative"),
        "angry": whole("goemotions/train.anger"),
        "tickets": whole("complaints/train.complaint", "complaints/train.other"),
        "explanations": side(0, "sign", "flute"),
        "written complaints": [a for a, _ in pairs] + written.lines("limits/near_*.txt"),
        "written paragraphs": [" ".join(a for a, _ in text) for text in paragraphs],
        "written sincere": written.lines("sincere/*.txt") + written.lines("polish/*.txt"),
        "praise": whole("goemotions/train.praise"),
        "good reviews": corpora.lines("yelp/train.positive"),
        "happy": corpora.lines("sentiment140/train.positive"),
        "tweets": corpora.lines("cliche2014/train.literal", "isarcasmeval/train.literal"),
        "comments": whole("goemotions/train.other"),
        "literal posts": posts("literal"),
    }
    pool["ironic replies"] = short(pool["ironic posts"])
    pool["debate"] = short([s for post in pool["literal posts"] for s in sentences_of(post)])
    return {name: [text for text in dict.fromkeys(texts) if corpora.allowed(text)] for name, texts in pool.items()}
