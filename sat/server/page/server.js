// Asking the server. Every address carries the token that this page was opened with.
import { request } from "dom.js";

const token = new URLSearchParams(location.search).get("token");
const PATIENCE = 60_000; // milliseconds, after which a question counts as lost

export const address = (path, parameters = {}) => `${path}?${new URLSearchParams({ ...parameters, token })}`;

/** The reply's JSON. An Error has a `status` if the server refused, and none if it didn't answer. */
export async function ask(method, path, parameters, body) {
  const signal = method === "GET" ? AbortSignal.timeout(PATIENCE) : undefined;
  const response = await request(address(path, parameters), { method, body, signal });
  return response.status === 204 ? null : response.json();
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
