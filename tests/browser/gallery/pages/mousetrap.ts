import Mousetrap from "mousetrap";
import { add, misfire, STREET } from "./shop";

add(STREET);
Mousetrap.bind(["/", "?", "enter", "esc"], (_, key) => {
  misfire(key);
  return false;
});
