// The tab with what has been removed.
import { byId, element, plural } from "dom.js";
import { attempt, named, rowButton, toast, when } from "parts.js";
import { ask } from "server.js";

export async function showBin(refresh) {
  const items = await ask("GET", "/bin");
  const redraw = () => Promise.all([showBin(refresh), refresh()]);

  async function restore({ id }) {
    const { place } = await ask("POST", `/bin/${id}/restore`);
    toast(`Restored as ${place}`);
    await redraw();
  }

  async function erase(chosen, what) {
    if (!confirm(`Delete ${what} for good? This can't be undone.`)) return;
    for (const { id } of chosen) await ask("DELETE", `/bin/${id}`);
    byId("toast").hidden = true;
    await redraw();
  }

  function row(item) {
    const { title, folder } = named(item.place);
    const name = element("b", {}, element("bdi", {}, title), " ", element("small", {}, folder));
    const buttons = [rowButton("Restore", () => restore(item)), rowButton("Delete", () => erase([item], title))];
    return element("li", { className: "job" }, element("div", { className: "row" }, name, when(item.date), ...buttons));
  }

  byId("removed").replaceChildren(...items.map(row));
  byId("bin-empty").hidden = items.length > 0;
  byId("empty-bin").hidden = !items.length;
  byId("empty-bin").onclick = () => attempt(() => erase(items, plural(items.length, "item")));
}
