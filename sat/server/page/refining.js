// The tab that refines pasted text, and shows which words moved.
import { Card } from "card.js";
import { byId, download, element, shownName, tinted } from "dom.js";
import { attempt } from "parts.js";
import { ask } from "server.js";
import { follow, forget } from "tasks.js";

const titleOf = ({ name }) => (name === "builtin" ? "Built-in model" : name.split(/[/\\]/).pop());
const sizeOf = ({ download_bytes: bytes }) => (bytes < 1e9 ? `${Math.round(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`);

export function bindRefining() {
  const [button, list] = [byId("start-refining"), byId("refiner")];
  let offer = { choices: [], problem: "" };
  let busy = false;
  const chosen = () => offer.choices[list.selectedIndex];

  function showNeeds() {
    const needs = chosen()?.download_bytes ? `It needs a download of ${sizeOf(chosen())}, once.` : "It needs no download.";
    byId("refiner-needs").textContent = offer.problem ? `${offer.problem}. ${needs}` : needs;
  }

  async function showChoices() {
    if (byId("refine-tab").hidden) return;
    offer = await ask("GET", "/refiners");
    const earlier = list.value;
    list.replaceChildren(...offer.choices.map((choice) => new Option(titleOf(choice), choice.llm, false, choice.llm === earlier)));
    button.disabled = busy;
    showNeeds();
  }

  async function refine(card) {
    const { id } = await ask("POST", "/refinements", { llm: chosen().llm }, byId("tagged").value);
    const task = await follow(`/refinements/${id}`, card, "Refining").finally(() => forget(`/refinements/${id}`));
    card.node.remove();
    if (task) showRefined(task.result, task.notices);
  }

  button.onclick = async () => {
    if (chosen().download_bytes && !confirm(`Download ${titleOf(chosen())} (${sizeOf(chosen())})? Your text is not sent anywhere.`)) return;
    const card = new Card("Pasted text", () => card.node.remove());
    byId("refining").replaceChildren(card.node);
    byId("refined").hidden = button.disabled = busy = true;
    await refine(card).catch((error) => card.fail(error.message));
    button.disabled = busy = false;
    attempt(showChoices);
  };
  list.onchange = showNeeds;
  addEventListener("hashchange", () => attempt(showChoices));
  attempt(showChoices);
}

function showRefined({ text, summary, words, before, after }, notices) {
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
  byId("refined-notices").textContent = notices.filter((notice) => !notice.includes(summary)).join(" ");
  byId("copy").onclick = () => navigator.clipboard.writeText(text);
  byId("save-refined").onclick = () => download(new Blob([text], { type: "text/plain" }), "refined.txt");
  byId("refined").hidden = false;
}
