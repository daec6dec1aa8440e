// The files that a user drops or chooses, each as { file, name }. A name may have folders in it.
import { byId, embedded } from "dom.js";
import { attempt } from "parts.js";

const { media, texts, format } = embedded("server");
const PEEK = 1 << 16; // bytes, at each end of a file, in which a transcript says what it is

const suffix = ({ name }) => name.slice(name.lastIndexOf(".")).toLowerCase();
const stem = ({ name }) => name.replace(/(\.(transcript|cc|nvivo|maxqda))?\.[^./]*$/i, "");
const isJson = (item) => suffix(item) === ".json";
const isText = (item) => texts.includes(suffix(item));
export const isRecording = (item) => !isJson(item) && !isText(item);

export function bindPicking(take) {
  for (const id of ["files", "folder"]) {
    byId(`choose-${id}`).onclick = () => byId(id).click();
    byId(id).onchange = ({ target }) => {
      const picked = [...target.files].map((file) => ({ file, name: file.webkitRelativePath || file.name }));
      target.value = "";
      attempt(async () => take(await wanted(picked)));
    };
  }
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      byId("drop").classList.toggle("over", type === "dragover");
      if (type !== "drop") return;
      location.hash = "library";
      attempt(async () => take(await wanted(await dropped(event.dataTransfer))));
    });
  }
}

async function dropped({ items }) {
  const found = [...items].filter(({ kind }) => kind === "file").map((item) => {
    const entry = item.webkitGetAsEntry(); // Only to be had during the event.
    const file = item.getAsFile();
    return entry?.isDirectory ? filesIn(entry) : [{ file, name: file.name }];
  });
  return (await Promise.all(found)).flat();
}

async function filesIn(entry) {
  if (entry.isFile) return [{ file: await new Promise((...ends) => entry.file(...ends)), name: entry.fullPath.slice(1) }];
  const [reader, found] = [entry.createReader(), []];
  for (;;) {
    const children = await new Promise((...ends) => reader.readEntries(...ends)); // A hundred at a time.
    if (!children.length) return found;
    for (const child of children) found.push(...(await filesIn(child)));
  }
}

/** Transcripts go first, so that their recordings find them, and each text follows its recording. */
async function wanted(picked) {
  const kept = await Promise.all(picked.map((item) => isText(item) || !item.name.includes("/") || belongs(item)));
  const others = picked.filter((item, at) => kept[at] && !isText(item));
  const items = [...others, ...wantedTexts(picked.filter(isText), others)];
  if (!items.length) throw new Error("There is no recording or transcript in that folder.");
  const byName = (a, b) => stem(a).localeCompare(stem(b), undefined, { numeric: true });
  return items.sort((a, b) => isJson(b) - isJson(a) || byName(a, b) || isText(a) - isText(b));
}

/** Captions beside a JSON are its exports. A folder gives one text for each name: a recording's, or captions. */
function wantedTexts(dropped, others) {
  const transcribed = new Set(others.filter(isJson).map(stem));
  const recorded = new Set(others.filter(isRecording).map(stem));
  const taken = new Set(transcribed);
  const rank = (item) => texts.indexOf(suffix(item));
  return dropped.sort((a, b) => rank(a) - rank(b)).filter((item) => {
    const isCaptions = /\.(srt|vtt)$/i.test(item.name);
    if (!item.name.includes("/")) return !(isCaptions && transcribed.has(stem(item)));
    if (item.name.includes("/.") || taken.has(stem(item))) return false;
    return (isCaptions || recorded.has(stem(item))) && taken.add(stem(item));
  });
}

async function belongs(item) {
  const { file, name } = item;
  if (name.includes("/.")) return false;
  if (!isJson(item)) return media.includes(suffix(item));
  const ends = await new Blob([file.slice(0, PEEK), file.slice(-PEEK)]).text();
  return ends.replaceAll("\0", "").includes(`"${format}"`);
}
