// What the core stories need of a browser that Playwright cannot drive.

/** One tab. A selector looks inside the widget, where its element must be already. */
export type Driver = {
  goto(url: string): Promise<unknown>;
  evaluate(script: (argument) => unknown, argument?: unknown): Promise<unknown>;
  click(selector: string): Promise<unknown>;
  /** A line break presses Enter. */
  type(keys: string): Promise<unknown>;
  pressEscape(): Promise<unknown>;
  upload(selector: string, path: string): Promise<unknown>;
  resize(width: number, height: number): Promise<unknown>;
  screenshot(): Promise<Uint8Array>;
  bringToFront(): Promise<unknown>;
};

/** Tabs that share a storage of their own. `close` returns the errors that their pages threw. */
export type Profile = { newTab(): Promise<Driver>; close(): Promise<string[]> };

export type Engine = { newProfile(): Promise<Profile>; close(): Promise<unknown> };
