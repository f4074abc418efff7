import Lenis from "lenis";
import { add, STREET } from "./shop";

add(STREET);
new Lenis({ autoRaf: true, syncTouch: true });
