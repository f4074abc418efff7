import { addon } from "../addon.vite.ts";

export default addon("functions.js");
