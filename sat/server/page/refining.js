// The tab that refines pasted text, and shows which words moved.
import { Card } from "card.js";
import { byId, download, element, shownName, tinted } from "dom.js";
import { ask, pause } from "server.js";

const POLL = 500; // milliseconds

export function bindRefining() {
  byId("start-refining").onclick = async () => {
    const card = new Card("Pasted text", () => card.node.remove());
    byId("refining").replaceChildren(card.node);
    byId("refined").hidden = byId("start-refining").disabled = true;
    try {
      const { id } = await ask("POST", "/refinements", {}, byId("tagged").value);
      await follow(`/refinements/${id}`, card).finally(() => ask("DELETE", `/refinements/${id}`).catch(() => {}));
    } catch (error) {
      card.fail(error.message);
    }
    byId("start-refining").disabled = false;
  };
}

/** Show the progress until the job ends or its card is taken away. A lost request is made again. */
async function follow(path, card) {
  for (; card.node.isConnected; await pause(POLL)) {
    const job = await ask("GET", path).catch((error) => {
      if (error.status) throw error;
      return {};
    });
    if (job.state === "failed") throw new Error(job.error);
    card.show(job.state ? "Refining" : "Waiting for the server", job);
    if (job.state !== "done") continue;
    card.node.remove();
    return showRefined(job.result);
  }
}

function showRefined({ text, summary, words, before, after }) {
  const speakers = [...new Set(after)];
  const turns = new DocumentFragment();
  words.forEach((word, index) => {
    const speaker = after[index];
    if (speaker !== after[index - 1]) {
      turns.append(tinted(element("p", { dir: "auto" }, element("b", {}, shownName(speaker))), speakers.indexOf(speaker)));
    }
    const moved = speaker !== before[index];
    turns.lastChild.append(moved ? element("mark", { title: `Was ${shownName(before[index])}` }, word) : word);
  });
  byId("turns").replaceChildren(turns);
  byId("summary").textContent = summary;
  byId("copy").onclick = () => navigator.clipboard.writeText(text);
  byId("save-refined").onclick = () => download(new Blob([text], { type: "text/plain" }), "refined.txt");
  byId("refined").hidden = false;
}
