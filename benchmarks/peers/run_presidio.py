"""Print the indices of the words, a JSON list on standard input, that Presidio's defaults mark."""

import json
import sys
from bisect import bisect_right
from itertools import accumulate

import tldextract
from presidio_analyzer import AnalyzerEngine

WORDS_A_CALL = 300

if __name__ == "__main__":
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=())  # It would ask the network.
    words, engine, marked = json.load(sys.stdin), AnalyzerEngine(), []
    for first in range(0, len(words), WORDS_A_CALL):
        own = words[first : first + WORDS_A_CALL]
        ends = list(accumulate(map(len, own)))
        for found in engine.analyze("".join(own), language="en"):
            span = bisect_right(ends, found.start), bisect_right(ends, found.end - 1) + 1
            marked += range(first + span[0], first + span[1])
    print(json.dumps(marked))
