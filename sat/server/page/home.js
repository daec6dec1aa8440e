// The server's home page and its tabs.
import { bindBin } from "bin.js";
import { byId } from "dom.js";
import { Library } from "library.js";
import { bindLinking } from "linking.js";
import { remembered } from "parts.js";
import { bindRecord } from "record.js";
import { bindRefining } from "refining.js";
import { Search } from "search.js";
import { checkedSettings } from "settings.js";
import { bindUntranscribed } from "untranscribed.js";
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
}

/** How far the page was scrolled is measured from the list, since what is above it comes and goes. */
async function keepPlace(search) {
  const depth = () => -byId("transcript-list").getBoundingClientRect().top;
  const earlier = remembered("depth", () => (scrollY && !byId("library-tab").hidden ? depth() : null));
  history.scrollRestoration = "manual";
  await Promise.all([new Promise((drawn) => library.addEventListener("change", drawn, { once: true })), search.restored]);
  if (earlier !== null && !scrollY) scrollBy(0, earlier - depth());
}

addEventListener("hashchange", () => {
  showTab();
  refresh();
});
showTab();
keepPlace(new Search(library));
bindBin(library);
bindLinking(library);
bindUntranscribed(library);
new Uploads(refresh);
bindRecord(byId("record"), { settings: () => checkedSettings(byId("settings")), refresh });
bindRefining();
