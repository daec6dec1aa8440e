// The tab with what has been removed.
import { byId, element, plural } from "dom.js";
import { attempt, named, reconcile, rowButton, toast, when } from "parts.js";
import { ask } from "server.js";

const MOST_NAMED = 12; // recordings, in the question before they are deleted

export function bindBin(library) {
  async function restore({ id }) {
    const { place } = await ask("POST", `/bin/${id}/restore`).finally(() => library.refresh());
    toast(`Restored as ${place}`);
  }

  async function erase(items, what) {
    const uploads = items.map(({ upload }) => upload).filter(Boolean);
    const names = [...uploads.slice(0, MOST_NAMED), ...(uploads.length > MOST_NAMED ? ["…"] : [])];
    const along = uploads.length ? `\n\nThis deletes ${plural(uploads.length, "recording")}:\n${names.join("\n")}` : "";
    if (!confirm(`Delete ${what} for good? This can't be undone.${along}`)) return;
    byId("toast").hidden = true;
    try {
      for (const { id } of items) await ask("DELETE", `/bin/${id}`);
    } finally {
      await library.refresh();
    }
  }

  function row(item) {
    const { title, folder } = named(item.place);
    const notes = [folder, item.upload && item.upload !== title && `with ${item.upload}`].filter(Boolean).join(" · ");
    const name = element("b", {}, element("bdi", {}, title), " ", element("small", {}, notes));
    const buttons = [rowButton("Restore", () => restore(item)), rowButton("Delete", () => erase([item], title))];
    return element("li", { className: "job" }, element("div", { className: "row" }, name, when(item.date), ...buttons));
  }

  function draw(items) {
    reconcile(byId("removed"), items, ({ id }) => id, row);
    byId("bin-empty").hidden = items.length > 0;
    byId("empty-bin").hidden = !items.length;
    byId("empty-bin").onclick = () => attempt(() => erase(items, plural(items.length, "item")));
  }

  library.addEventListener("change", () => byId("bin-tab").hidden || ask("GET", "/bin").then(draw, () => {}));
}
