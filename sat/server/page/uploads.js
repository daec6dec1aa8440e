// The tab that takes recordings. The server lists no jobs, so the browser remembers its own.
import { byId, element } from "./dom.js";
import { JobCard } from "./job-card.js";

const remembered = () => JSON.parse(localStorage.getItem("sat-jobs")) ?? [];
const remember = (ids) => localStorage.setItem("sat-jobs", JSON.stringify(ids));
const forget = (id) => remember(remembered().filter((other) => other !== id));

export function bindUploads(limit) {
  const take = (files) => [...files].forEach((file) => upload(file, limit));
  byId("limit").textContent = `Any audio or video, up to ${megabytes(limit)}`;
  byId("files").onchange = ({ target }) => {
    take(target.files);
    target.value = "";
  };
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      byId("drop").classList.toggle("over", type === "dragover");
      if (type !== "drop") return;
      location.hash = "transcribe";
      take(event.dataTransfer.files);
    });
  }
  for (const id of remembered()) watch(new JobCard(byId("jobs"), ""), id);
}

const megabytes = (bytes) => `${(bytes / 1e6).toLocaleString("en")} MB`;

function upload(file, limit) {
  const card = new JobCard(byId("jobs"), file.name);
  if (file.size > limit) return card.fail(`It is over ${megabytes(limit)}. Start the server with a higher --max-upload.`);
  const fields = ["speakers", "language", "vocabulary"].map((name) => [name, byId(name).value.trim()]);
  const sending = new XMLHttpRequest(); // Unlike fetch, it reports an upload's progress.
  sending.open("POST", `/transcriptions?${new URLSearchParams([["name", file.name], ...fields])}`);
  sending.upload.onprogress = ({ loaded, total }) => card.showTasks([{ label: "uploading", done: loaded, total }]);
  sending.onerror = () => card.fail("The upload failed. Is sat serve still running?");
  sending.onload = () => {
    if (sending.status !== 202) return card.fail(sending.responseText);
    const { id } = JSON.parse(sending.responseText);
    remember([...remembered(), id]);
    watch(card, id);
  };
  card.onremove = () => sending.abort();
  sending.send(file);
}

async function watch(card, id) {
  card.onremove = () => forget(id);
  try {
    if (!(await card.follow(id))) return;
    card.remover.before(element("a", { className: "button primary", href: `/jobs/${id}` }, "Review and download"));
    card.remover.textContent = "Remove";
    card.remover.onclick = () => confirm("Remove this transcript from the server?") && card.remove();
  } catch (error) {
    if (error.status === 404) card.remove(); // It belonged to an earlier run of the server.
    else card.fail(error.message);
  }
}
