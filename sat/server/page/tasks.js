// Work that the page starts on the server and waits for.
import { ask, pause } from "server.js";

const POLL = 500; // milliseconds

/** Show the task at `path` on `card`. Gives its status once it is done, or null if the card is taken away first. */
export async function follow(path, card, activity) {
  for (; card.node.isConnected; await pause(POLL)) {
    const task = await ask("GET", path).catch((error) => {
      if (error.status) throw error;
      return {}; // A lost request is made again.
    });
    if (task.state === "failed") throw new Error(task.error);
    if (task.state === "done") return task;
    if (task.state === "working") card.show(activity, task);
    else card.show(task.state ? "Waiting" : "Waiting for the server");
  }
  return null;
}

export const forget = (path) => ask("DELETE", path).catch(() => {});
