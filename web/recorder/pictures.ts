// A picture of the site's own leaves as it is drawn, since its address may need the visitor's sign-in, or hold a token.

import { forTheMoment } from "../functions/page/moment";
import { bareAddress } from "./addresses";

const LONGEST_SIDE = 1_000;
const PICTURE_CHARS = 150_000;
/** For the pictures of one snapshot and the changes after it. The rest go by their addresses. */
const COPY_CHARS = 2_000_000;
/** Of one batch. The rest wait for the next. */
const DRAWING_MS = 30;

/** Empty where the page may not read the picture, or it is too large. */
const drawn = new WeakMap<HTMLImageElement, { source: string; data: string }>();
const drawingEndsAt = forTheMoment(() => performance.now() + DRAWING_MS);

function draw(image: HTMLImageElement) {
  const { naturalWidth, naturalHeight, width, height } = image;
  const needed = Math.max(width / naturalWidth, height / naturalHeight);
  const scale = Math.min(needed * 1.5, LONGEST_SIDE / Math.max(naturalWidth, naturalHeight));
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [Math.ceil(naturalWidth * scale), Math.ceil(naturalHeight * scale)];
  try {
    canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
    const data = canvas.toDataURL("image/webp", 0.7);
    return data.startsWith("data:image/") && data.length <= PICTURE_CHARS ? data : "";
  } catch {
    return "";
  }
}

export class Pictures {
  #sent = new WeakMap<HTMLImageElement, string>();
  #charsLeft = COPY_CHARS;

  /** Undefined while there is nothing to show. A `blob:` is often the preview of a file that the visitor has chosen. */
  sourceOf(image: HTMLImageElement) {
    const source = image.currentSrc;
    if (!image.complete || !image.naturalWidth || source.startsWith("blob:")) return undefined;
    if (source.startsWith("data:")) return source.length <= PICTURE_CHARS ? source : undefined;
    const isReadable = source.startsWith(`${location.origin}/`) || image.crossOrigin !== null;
    const mayDraw = isReadable && (this.#charsLeft > 0 || this.#sent.get(image) === source);
    if (mayDraw && drawn.get(image)?.source !== source) {
      if (performance.now() > drawingEndsAt()) return undefined;
      drawn.set(image, { source, data: draw(image) });
    }
    const data = mayDraw && drawn.get(image)?.data;
    if (!data) return bareAddress(source, image.baseURI) || undefined;
    if (this.#sent.get(image) !== source) this.#charsLeft -= data.length;
    this.#sent.set(image, source);
    return data;
  }
}
