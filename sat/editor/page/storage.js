// The browser's storage, which may be full or turned off. An `area` of TAB is one tab's own.

export const TAB = "sessionStorage";

export function recall(key, area = "localStorage") {
  try {
    return JSON.parse(window[area].getItem(key));
  } catch {
    return null;
  }
}

/** Returns whether it was kept. With no value, the key is removed. */
export function keep(key, value, area = "localStorage") {
  try {
    if (value === undefined) window[area].removeItem(key);
    else window[area].setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export function keysFrom(prefix) {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(prefix));
  } catch {
    return [];
  }
}
