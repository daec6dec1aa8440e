// Where the page opens: at the word that its address names, or else where the reader left it.
import { byId } from "dom.js";
import { keep, recall } from "storage.js";

export function openAtPlace(key, { draft, view, selection, player }) {
  key = `sat-place-1:${key}`;
  const top = (node) => node.getBoundingClientRect().top - byId("scroller").getBoundingClientRect().top;

  function note() {
    const paragraph = draft.paragraphs.findLast(({ node }) => top(node) <= 0);
    keep(key, { time: player.time, start: draft.words[paragraph?.first]?.start, offset: paragraph && top(paragraph.node) });
  }

  function goBack({ time, start, offset }) {
    player.seek(time);
    const paragraph = draft.paragraphs.find(({ first }) => draft.words[first].start === start) ?? draft.paragraphs.findLast(({ first }) => draft.words[first].start < start);
    if (!paragraph) return;
    view.span(paragraph.first).scrollIntoView();
    const align = () => byId("scroller").scrollBy(0, top(paragraph.node) - offset);
    align();
    requestAnimationFrame(() => requestAnimationFrame(align)); // Its neighbours' heights were guesses.
  }

  /** `#word=N` counts in the JSON's words. It is followed once, so that a reload keeps the place. */
  function followAddress() {
    const asked = new URLSearchParams(location.hash.slice(1));
    const position = asked.has("word") ? draft.order.indexOf(Number(asked.get("word"))) : -1;
    if (position >= 0) selection.visit({ first: position, last: position });
    else if (asked.has("t")) selection.follower.seek(Number(asked.get("t")) || 0);
    else return false;
    history.replaceState(null, "", location.href.split("#")[0]);
    return true;
  }

  const left = recall(key);
  if (!followAddress() && left) goBack(left);
  addEventListener("hashchange", followAddress);
  addEventListener("pagehide", note);
  document.addEventListener("visibilitychange", () => document.hidden && note());
}
