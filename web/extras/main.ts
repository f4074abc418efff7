// What only some threads need. The chat fetches it for a thread's first rating or picture.

export { drawPicture } from "./picture";
export { startRatings } from "./ratings";
