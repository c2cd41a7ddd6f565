"""The vocabulary, binarised corpora, noise, and the fairseq datasets over them."""
