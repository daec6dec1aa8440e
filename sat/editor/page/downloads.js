// The served page's Download menu.
import { byId, element } from "dom.js";

// Each format's name for a reader and its suffix, in the order shown.
const COMMON = {
  docx: ["Word document", ".docx"],
  txt: ["Plain text", ".txt"],
  md: ["Markdown", ".md"],
  srt: ["Subtitles", ".srt"],
  vtt: ["Web subtitles", ".vtt"],
  csv: ["Spreadsheet", ".csv"],
  html: ["This page, with its sound", ".html"],
  json: ["Everything, to open in sat", ".json"],
};
const OTHERS = {
  nvivo: ["NVivo", ".txt"],
  maxqda: ["MAXQDA", ".txt"],
  eaf: ["ELAN", ".eaf"],
  textgrid: ["Praat", ".TextGrid"],
  rttm: ["Speaker turns, for scoring", ".rttm"],
  stm: ["Timed lines, for scoring", ".stm"],
  ctm: ["Timed words, for scoring", ".ctm"],
  seglst: ["MeetEval's SegLST", ".json"],
  whisperx: ["WhisperX", ".json"],
  tagged: ["Text with speaker tags", ".txt"],
  diarizationlm: ["DiarizationLM", ".json"],
};

/** `exports` has each format's address. `save` resolves to whether every edit is saved. */
export function offerDownloads({ exports }, save) {
  // Buttons, as the arrow keys would choose from a closed `select`.
  const button = ([format, [name, suffix]]) => {
    const onclick = async () => {
      byId("formats").hidePopover();
      if (await save()) element("a", { href: exports[format], download: "" }).click();
    };
    return element("button", { className: "plain", value: format, onclick }, name, element("small", {}, suffix));
  };
  const buttons = (names) => Object.entries(names).filter(([format]) => exports[format]).map(button);
  byId("common-formats").append(...buttons(COMMON));
  byId("other-formats").append(...buttons(OTHERS));
  byId("download").hidden = false;
}
