// Files in the thread, and those that wait in the composer.

import { extras } from "../extras";
import type { Files, ShownUpload } from "../files";
import type { Attachment } from "../protocol";
import { button, element, icon } from "./dom";
import { formatSize, formatTime, say } from "./language";

/** A browser may ask where to save before it reads the file. */
const SAVE_MS = 60_000;

const fileName = (name: string) => element("b", { dir: "auto" }, name);

export function attachmentNode(files: Files, attachment: Attachment) {
  const { name, bytes, media_type } = attachment;
  const note = element("small", { "aria-live": "polite" }, formatSize(bytes));
  const caption = element("span", "file", icon("file"), fileName(name), note);
  const node = button({ class: "attachment", title: say("file.download", { name }) }, save, caption);

  async function load(use: (blob: Blob) => unknown) {
    try {
      await use(await files.download(attachment));
      note.textContent = formatSize(bytes);
    } catch {
      note.replaceChildren(element("span", "failure", say("file.notLoaded")));
    }
  }

  function save() {
    load((blob) => {
      const href = URL.createObjectURL(blob);
      // Never attached, so the page's router does not see the click.
      element("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), SAVE_MS);
    });
  }

  if (media_type.startsWith("image/")) {
    const observer = new IntersectionObserver((sightings) => {
      if (!sightings.some(({ isIntersecting }) => isIntersecting)) return;
      observer.disconnect();
      load(async (blob) => node.prepend(await (await extras()).drawPicture(blob)));
    });
    observer.observe(node);
  }
  return node;
}

export function describeFailure({ name, failure }: ShownUpload) {
  if (!failure?.retryAt) return say("file.notUploaded", { name });
  return say("file.overLimit", { name, time: formatTime(failure.retryAt, { weekday: "long" }) });
}

/** `refocus` takes the focus from a button that is about to go. */
export function uploadNode(files: Files, upload: ShownUpload, refocus: () => void) {
  const { name, attachment, failure } = upload;
  const retry = () => {
    files.retry(upload);
    refocus();
  };
  const remove = () => {
    files.remove(upload);
    refocus();
  };
  return element(
    "li",
    "file",
    icon(failure ? "error" : attachment ? "file" : "pending"),
    failure ? element("span", "failure", describeFailure(upload)) : fileName(name),
    attachment && element("small", {}, formatSize(attachment.bytes)),
    failure && button("link", retry, say("retry")),
    button({ class: "remove", "aria-label": say("file.remove", { name }) }, remove, icon("close")),
  );
}
