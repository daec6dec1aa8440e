// The tab that refines pasted text, and shows which words moved.
import { byId, download, element, request, shownName, tinted } from "./dom.js";
import { JobCard } from "./job-card.js";

export function bindRefining() {
  byId("start-refining").onclick = async () => {
    byId("refining").replaceChildren();
    byId("refined").hidden = byId("start-refining").disabled = true;
    const card = new JobCard(byId("refining"), "Pasted text");
    try {
      const { id } = await (await request("/refinements", { method: "POST", body: byId("tagged").value })).json();
      if (await card.follow(id)) showRefined(await (await request(`/jobs/${id}`)).json());
      card.remove();
    } catch (error) {
      card.fail(error.message);
    }
    byId("start-refining").disabled = false;
  };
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
