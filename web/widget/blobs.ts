// The contents of files that are still to be sent. They are in IndexedDB too, for the next page to go on with.

const STORE = "files";

export class Blobs {
  #database;
  #memory = new Map<string, Blob>();

  constructor(database: string) {
    this.#database = database;
  }

  put(id: string, blob: Blob) {
    this.#memory.set(id, blob);
    this.#request((store) => store.put(blob, id));
  }

  async get(id: string): Promise<Blob | undefined> {
    return this.#memory.get(id) ?? this.#request((store) => store.get(id));
  }

  async keepOnly(isWanted: (id: string) => boolean) {
    const stored = (await this.#request((store) => store.getAllKeys())) ?? [];
    for (const id of [...this.#memory.keys(), ...(stored as string[])]) {
      if (isWanted(id)) continue;
      this.#memory.delete(id);
      this.#request((store) => store.delete(id));
    }
  }

  clear() {
    this.#memory.clear();
    try {
      indexedDB.deleteDatabase(this.#database);
    } catch {
      // Storage is denied, so there is none.
    }
  }

  /** Gives nothing if storage is denied or full. A connection left open would keep the page out of the cache. */
  #request<T>(make: (store: IDBObjectStore) => IDBRequest<T>) {
    return new Promise<T>((resolve, reject) => {
      const opening = indexedDB.open(this.#database);
      opening.onerror = reject;
      opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
      opening.onsuccess = () => {
        const transaction = opening.result.transaction(STORE, "readwrite");
        const request = make(transaction.objectStore(STORE));
        transaction.oncomplete = () => resolve(request.result);
        transaction.onabort = reject;
        opening.result.close();
      };
    }).catch(() => undefined);
  }
}
