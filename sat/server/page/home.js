// The server's front page and its two tabs.
import { byId, embedded } from "./dom.js";
import { bindRefining } from "./refining.js";
import { bindUploads } from "./uploads.js";

function showTab() {
  const shown = location.hash === "#refine" ? "#refine" : "#transcribe";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === shown ? "page" : null;
    byId(`${link.hash.slice(1)}-tab`).hidden = link.hash !== shown;
  }
}

addEventListener("hashchange", showTab);
showTab();
bindRefining();
bindUploads(embedded("server").limit);
