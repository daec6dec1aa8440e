// A recording's sound stays in the browser's IndexedDB (format version 1) until the library has it.
// "recordings" has {id, folder, started, settings}, and "pieces" has its bytes under [id, number].

const STORES = ["recordings", "pieces"];
let database = null;

const settled = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
const piecesOf = (id) => IDBKeyRange.bound([id, 0], [id, Infinity]);

function opened() {
  const request = indexedDB.open("sat-recordings", 1);
  request.onupgradeneeded = () => STORES.forEach((name) => request.result.createObjectStore(name));
  return settled(request);
}

/** Resolves, once it is stored, to the result of the request that `act` makes of the two stores. */
async function transact(mode, act) {
  const transaction = (await (database ??= opened())).transaction(STORES, mode);
  const request = act(...STORES.map((name) => transaction.objectStore(name)));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

export const storeRecording = (details) => transact("readwrite", (recordings) => recordings.put(details, details.id));
export const storedRecordings = () => transact("readonly", (recordings) => recordings.getAll());
export const storedPieces = (id) => transact("readonly", (_, pieces) => pieces.getAll(piecesOf(id)));
export const storePiece = (id, number, bytes) => transact("readwrite", (_, pieces) => pieces.put(bytes, [id, number]));

export function removeRecording(id) {
  return transact("readwrite", (recordings, pieces) => {
    recordings.delete(id);
    return pieces.delete(piecesOf(id));
  });
}
