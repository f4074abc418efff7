import { addon } from "../addon.vite.ts";

export default addon("extras.js");
