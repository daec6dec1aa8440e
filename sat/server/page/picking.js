// The files that a user drops or chooses, each as { file, name }. A name may have folders in it.
import { byId, embedded } from "dom.js";
import { attempt } from "parts.js";

const { media, format } = embedded("server");
const PEEK = 1 << 16; // bytes, at each end of a file, in which a transcript says what it is

export const isJson = ({ name }) => /\.json$/i.test(name);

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

/** Of a folder, only recordings and transcripts. Transcripts go first, so that their recordings find them. */
async function wanted(picked) {
  const kept = await Promise.all(picked.map((item) => !item.name.includes("/") || belongs(item)));
  const items = picked.filter((item, at) => kept[at]);
  if (!items.length) throw new Error("There is no recording or transcript in that folder.");
  return items.sort((a, b) => isJson(b) - isJson(a) || a.name.localeCompare(b.name, undefined, { numeric: true }));
}

async function belongs(item) {
  const { file, name } = item;
  if (name.includes("/.")) return false;
  if (!isJson(item)) return media.some((suffix) => name.toLowerCase().endsWith(suffix));
  const ends = await new Blob([file.slice(0, PEEK), file.slice(-PEEK)]).text();
  return ends.replaceAll("\0", "").includes(`"${format}"`);
}
