// The recordings in the folder that have no transcript.
import { byId, element, plural } from "dom.js";
import { attempt, named, reconcile, rowButton, toast } from "parts.js";
import { ask } from "server.js";
import { checkedSettings } from "settings.js";

const MOST_SHOWN = 200;

export function bindUntranscribed(library) {
  let asking = false;

  async function transcribe(which) {
    const jobs = await ask("POST", "/recordings", { ...(await checkedSettings(byId("settings"))), ...which });
    if (jobs.length > 1) toast(`${jobs.length} recordings will be transcribed.`, () => cancel(jobs));
    await library.refresh();
  }

  async function cancel(jobs) {
    for (const id of jobs.reverse()) await ask("DELETE", `/jobs/${id}`).catch(() => {}); // It may have finished.
    await library.refresh();
  }

  function row({ id, place }) {
    const { title, folder } = named(place);
    const name = element("span", {}, element("bdi", {}, title), " ", element("small", {}, folder));
    return element("li", { className: "row" }, name, rowButton("Transcribe", () => transcribe({ id }), { ariaLabel: `Transcribe ${place}` }));
  }

  function draw(recordings) {
    reconcile(byId("recordings"), recordings.slice(0, MOST_SHOWN), ({ id }) => id, row);
    byId("untranscribed").hidden = !recordings.length;
    byId("untranscribed-count").textContent = `${plural(recordings.length, "recording")} with no transcript`;
    byId("transcribe-all").hidden = recordings.length < 2;
  }

  byId("transcribe-all").onclick = () => attempt(() => transcribe({}));
  // It is a request of its own, since the first may have to read every transcript.
  library.addEventListener("change", async () => {
    if (asking) return;
    asking = true;
    await ask("GET", "/recordings").then(draw, () => {}); // The list says if the server is down.
    asking = false;
  });
}
