// Keeps a visitor's work in their own tab, and hands it back when the server no longer has it.
// The decisions and a key are in sessionStorage, which goes with the tab. The sheet is too large
// for that, so it lies in IndexedDB, sealed with the key.

const STORE = "fitsheet";
const KEPT_DAYS = 7; // what closed tabs left, unreadable, is cleared after this
const AWAY_SECONDS = 60; // a browser can reopen a closed tab, storage and all
const ASK_AGAIN = 3000; // milliseconds

const toText = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
const toBytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
const cipherKey = (text) => crypto.subtle.importKey("raw", toBytes(text), "AES-GCM", false, ["encrypt", "decrypt"]);
const random = (length) => crypto.getRandomValues(new Uint8Array(length));

function database(action) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open(STORE);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    opening.onerror = opening.onblocked = reject;
    opening.onsuccess = () => {
      const work = opening.result.transaction(STORE, "readwrite");
      const request = action(work.objectStore(STORE));
      Object.assign(work, { oncomplete: () => resolve(request.result), onabort: reject });
      opening.result.close();
    };
  });
}

class Keeper {
  queue = Promise.resolve();
  asked = {};

  constructor() {
    this.kept = this.read(); // { state, digest, record, key, left }
    const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload" || document.wasDiscarded;
    if (!reloaded && Date.now() - this.kept.left > AWAY_SECONDS * 1000) this.forget();
    this.write({ left: undefined });
    addEventListener("pagehide", () => this.write({ left: Date.now() }));
    addEventListener("pageshow", () => this.write({ left: undefined }));
    // A duplicate of this tab shares its record, and may have removed it.
    document.addEventListener("visibilitychange", () => document.hidden || this.sync());
    const old = IDBKeyRange.upperBound(String(Date.now() - KEPT_DAYS * 864e5));
    database((store) => store.delete(old)).catch(() => {});
  }

  read() {
    try {
      return JSON.parse(sessionStorage.getItem(STORE)) ?? history.state?.[STORE] ?? {};
    } catch {
      return history.state?.[STORE] ?? {};
    }
  }

  write(changes) {
    Object.assign(this.kept, changes);
    try {
      sessionStorage.removeItem(STORE); // so that a refusal leaves nothing out of date
      sessionStorage.setItem(STORE, JSON.stringify(this.kept));
    } catch {
      history.replaceState({ [STORE]: { state: this.kept.state, left: this.kept.left } }, "");
    }
  }

  dropSheet() {
    const { record } = this.kept;
    this.sheet = null;
    this.write({ digest: undefined, record: undefined, key: undefined });
    if (record) database((store) => store.delete(record)).catch(() => {});
  }

  forget() {
    this.dropSheet();
    this.write({ state: undefined });
  }

  async seal(digest, sheet) {
    this.sheet = sheet; // outlasts a break in the connection, even where nothing can be stored
    this.write({ digest });
    try {
      const [key, iv, record] = [toText(random(32)), random(12), `${Date.now()} ${toText(random(9))}`];
      const sealed = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, await cipherKey(key), new TextEncoder().encode(sheet));
      await database((store) => store.put({ iv, sealed }, record));
      this.write({ key, record });
    } catch {} // the page says so if it comes to matter
  }

  async unseal() {
    if (!this.kept.record) return null;
    try {
      const { iv, sealed } = await database((store) => store.get(this.kept.record));
      const key = await cipherKey(this.kept.key);
      return new TextDecoder().decode(await crypto.subtle.decrypt({ name: "AES-GCM", iv }, key, sealed));
    } catch {
      return null;
    }
  }

  // A message can be overtaken by a click, so it is sent again until the server has answered.
  ask(event, about, value) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.sync(), ASK_AGAIN);
    const patience = ASK_AGAIN - 100 + (value.sheet?.length ?? 0) / 100; // for 100 kB a second
    if (this.asked.about === about && Date.now() - this.asked.at < patience) return;
    this.asked = { about, at: Date.now() };
    this.send(event, value);
  }

  sync() {
    this.queue = this.queue.then(async () => (await this.step()) && (this.root.dataset.drawn = 1), console.error);
  }

  // True once the browser and the server hold the same.
  async step() {
    const { session, restored, waiting, state, digest, wanted, sheet } = this.data;
    if (this.session !== session && !restored && (this.kept.state || waiting)) {
      this.sheet ??= await this.unseal();
      const found = { state: this.kept.state ?? null, sheet: this.sheet, secure: isSecureContext };
      return this.ask("restore", session, found);
    }
    this.session = session;
    this.write({ state: state ?? undefined });
    if (digest !== this.kept.digest) this.dropSheet();
    if (!wanted) return true;
    if (sheet && !this.sheet) await this.seal(digest, sheet);
    const { record } = this.kept;
    if (this.sheet && record && !(await database((store) => store.count(record)).catch(() => 1))) await this.seal(digest, this.sheet);
    return this.sheet ? true : this.ask("fetch", session + digest, digest);
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const keeper = (window.fitsheetKeeper ??= new Keeper());
  const root = parentElement.querySelector("span") ?? parentElement.appendChild(document.createElement("span"));
  delete root.dataset.drawn;
  Object.assign(keeper, { data, root, send: setTriggerValue });
  keeper.sync();
}
