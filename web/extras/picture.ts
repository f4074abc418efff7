import { element } from "../widget/ui/dom";
import type { Extras } from "./contract";

/** Twice the widest that a picture is shown. */
const PREVIEW_PX = 520;

/** A canvas, because an `<img>` would need `img-src blob:` in the site's Content-Security-Policy. */
export const drawPicture: Extras["drawPicture"] = async (blob) => {
  const image = await createImageBitmap(blob);
  const scale = Math.min(1, PREVIEW_PX / Math.max(image.width, image.height));
  const canvas = element("canvas");
  canvas.width = Math.ceil(image.width * scale);
  canvas.height = Math.ceil(image.height * scale);
  canvas.style.cssText = "display: block; width: 100%; max-height: 200px; object-fit: scale-down";
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.imageSmoothingQuality = "high";
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  image.close();
  return canvas;
};
