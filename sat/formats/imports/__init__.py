"""Reading what other tools and people wrote: timed words, captions and typed transcripts.

`transcripts.load` opens any timed transcript, with its speakers. `words.read_words` gives the
timed words alone, for attribution.
"""
