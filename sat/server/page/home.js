// The server's home page and its tabs.
import { showBin } from "bin.js";
import { byId } from "dom.js";
import { Library } from "library.js";
import { attempt } from "parts.js";
import { bindRecord } from "record.js";
import { bindRefining } from "refining.js";
import { Search } from "search.js";
import { checkedSettings } from "settings.js";
import { Uploads } from "uploads.js";

const library = new Library();
const refresh = () => library.refresh();

function showTab() {
  const links = [...document.querySelectorAll("nav a")];
  const shown = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) {
    link.ariaCurrent = link === shown ? "page" : null;
    byId(`${link.hash.slice(1)}-tab`).hidden = link !== shown;
  }
  if (shown.hash === "#bin") attempt(() => showBin(refresh));
}

addEventListener("hashchange", showTab);
showTab();
new Search(library);
new Uploads(refresh);
bindRecord(byId("record"), { settings: () => checkedSettings(byId("settings")), refresh });
bindRefining();
