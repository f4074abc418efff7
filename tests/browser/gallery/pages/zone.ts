import "zone.js";
import { add, STREET } from "./shop";

add(STREET);
