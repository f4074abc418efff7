// All that passes between page-help.js and recorder.js, which is fetched once the visitor has allowed `share_page`.
//
// A page can stay open through many deploys and only then fetch recorder.js, so only add to this file.

export type Recorder = {
  /** Sends a copy of the page to the view that has this ticket. Returns what ends that. `closed` is for any other end. */
  open(ticket: string, closed: () => void): () => void;
  /** The element that a ref of the copy names, for as long as it is in a copy. */
  elementOf(ref: string): Element | undefined;
  /** Whether this text has replaced another so lately that a member may still have seen the old one. */
  isTooNew(text: Node): boolean;
};

/** What recorder.js exports as `start`. It is called once, and records nothing yet. */
export type StartRecorder = (server: URL, regionsUrl: URL) => Recorder;
