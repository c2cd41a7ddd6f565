"""What `make demo` runs: a few sentences through the bundled model, in both directions."""

from fairseq_irony import Rewriter

SENTENCES = {
    "ironic": [
        "I hate it when my plans get ruined.",
        "My flight got delayed again.",
        "I don't like being stuck in the office on a sunny day.",
        "@Acme_Help I am so annoyed that my parcel is 9 days late #delivery",
    ],
    "literal": [
        "I love being woken up at 4am by the fire alarm.",
        "Oh great, another Monday.",
        "Finding a flat tire in the rain was the highlight of my week.",
        "So glad my train is delayed again 🙃",
    ],
}

if __name__ == "__main__":
    rewriter = Rewriter.load()
    for style, sentences in SENTENCES.items():
        print(f"\nTo {style}:")
        for sentence, rewrite in zip(sentences, rewriter.rewrite(sentences, to=style), strict=True):
            print(f"    {sentence}\n -> {rewrite}")
