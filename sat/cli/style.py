"""The flags for the fields of `Style`, written once for every command that writes exports."""

from typing import Any

from sat.cli.groups import as_flags
from sat.formats import FORMATS
from sat.layout.style import CueNames, Style

PANEL = "Subtitles and text"
FORMATS_HELP = f"Any of {', '.join(FORMATS)}, with commas between."

# name: (type, what stands for its value in the help, help)
FLAGS: dict[str, tuple[Any, str, str]] = {
    "cue_names": (CueNames, "WHEN", "Names on cues: auto, always, change (of speaker) or never."),
    "cue_width": (int, "N", "Columns in a line of subtitles."),
    "cue_lines": (int, "N", "Lines in a cue."),
    "cue_duration": (float, "SECONDS", "The longest that a cue is shown."),
    "cue_offset": (float, "SECONDS", "Show every cue this much later; earlier if negative."),
    "times": (bool, "", "Open each paragraph of txt, md and docx with its time."),
    "mark_pauses": (float | None, "SECONDS", "In txt, md and docx, show pauses from this length."),
    "mark_overlap": (bool, "", "In txt, md and docx, bracket overlapping talk."),
    "verbatim": (bool, "", "Keep fillers, fragments and repetitions."),
    "line_numbers": (bool, "", "Number the lines of docx."),
    "page_numbers": (bool, "", "Number the pages of docx."),
}


with_style = as_flags(
    "style",
    Style,
    {name: (kind, value, PANEL, help) for name, (kind, value, help) in FLAGS.items()},
)
