// The settings that a recording is transcribed with.
import { element } from "dom.js";
import { ask } from "server.js";

const FIELDS = [
  ["Speakers", { name: "speakers", inputMode: "numeric", placeholder: "Count them" }],
  ["Language", { name: "language", placeholder: "Detect it", spellcheck: false }],
  ["Names and terms", { name: "vocabulary", placeholder: "Words to spell right" }],
];

export function addFields(form, values = {}) {
  const field = ([label, input]) => element("label", {}, label, element("input", { ...input, value: values[input.name] ?? "" }));
  form.classList.add("fields");
  form.prepend(...FIELDS.map(field));
  return form;
}

/** The form's values, once the server has accepted them. */
export async function checkedSettings(form) {
  const values = Object.fromEntries(new FormData(form));
  await ask("GET", "/settings", values);
  return values;
}
