// Finding the voices that recur across transcripts, and naming each once.
import { Card } from "card.js";
import { byId, element, embedded, plural, shownName } from "dom.js";
import { attempt, named, toast } from "parts.js";
import { ask } from "server.js";
import { follow, forget } from "tasks.js";

const { folder } = embedded("server");
const inLibrary = (message) => message.replaceAll(`${folder}/`, "").replaceAll(`${folder}\\`, "");

export function bindLinking(library) {
  const button = byId("link-voices");
  library.addEventListener("change", () => (button.hidden = library.total < 2));
  button.onclick = async () => {
    let path = null;
    const close = () => {
      card.node.remove();
      button.disabled = false;
      if (path) forget(path);
    };
    const card = new Card("Link voices", close);
    byId("linking").replaceChildren(card.node);
    button.disabled = true;
    try {
      path = `/links/${(await ask("POST", "/links")).id}`;
      const task = await follow(path, card, "Comparing the voices in all transcripts");
      if (!task) return;
      card.stopper.textContent = task.result.length ? "Cancel" : "Close";
      card.details.replaceChildren(proposal(task.result, accept), ...task.notices.map((notice) => element("small", {}, inLibrary(notice))));
    } catch (error) {
      card.fail(inLibrary(error.message));
    }

    async function accept(people) {
      await ask("PUT", path, {}, JSON.stringify(people));
      close();
      toast(`${plural(Object.keys(people).length, "voice")} linked.`);
      await library.refresh();
    }
  };
}

/** `accept` gets the name, which may be empty, of each label that is still ticked. */
function proposal(people, accept) {
  if (!people.length) return element("p", {}, "No unnamed voice was found in more than one transcript.");
  const rows = people.map(({ label, speakers, named: disabled }) => {
    const tick = element("input", { type: "checkbox", checked: true, ariaLabel: `Link ${shownName(label)}` });
    const name = element("input", { dir: "auto", disabled, placeholder: shownName(label), ariaLabel: `Name of ${shownName(label)}` });
    const where = speakers.map(([place, old]) => `${shownName(old)} in ${named(place).title}`).join("; ");
    return { label, tick, name, node: element("div", { className: "person" }, tick, name, element("small", {}, where)) };
  });
  const lead = element("p", {}, "Each of these sounds like one person. Give a name, or untick a wrong one.");
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(() => accept(Object.fromEntries(rows.filter(({ tick }) => tick.checked).map(({ label, name }) => [label, name.value]))));
  };
  return element("form", { className: "details", onsubmit }, lead, ...rows.map(({ node }) => node), element("button", { className: "primary" }, "Link"));
}
