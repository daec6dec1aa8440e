"""Make sat/text/english.txt.xz from SCOWL's word lists, as Debian's `scowl` package has them.

python tools/make_lexicon.py /usr/share/dict/scowl
"""

import lzma
import sys
from pathlib import Path

from sat.text.folding import fold
from sat.text.lexicon import FILE

WORD_SIZES = (20, 35, 55)  # SCOWL's sizes for frequent, common and known words
NAME_SIZES = (50, 70)


def listed(folder: Path, kinds: tuple[str, ...], size: int) -> set[str]:
    return {
        fold(word)
        for spelling in ("english", "american", "british")
        for kind in kinds
        for path in folder.glob(f"{spelling}-{kind}.*")
        if int(path.suffix[1:]) <= size
        for word in path.read_text("utf-8").split()
        if word.isalpha()
    }


def main(folder: Path) -> None:
    frequent, common, known = (listed(folder, ("words",), size) for size in WORD_SIZES)
    usual, names = (listed(folder, ("upper", "proper-names"), size) for size in NAME_SIZES)
    names -= listed(folder, ("words",), 10) - usual  # Hardly anybody is called Ask or Fine.
    sections = frequent, common - frequent, known - common, names
    text = "\n\n".join("\n".join(sorted(section)) for section in sections)
    FILE.write_bytes(lzma.compress(text.encode()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
