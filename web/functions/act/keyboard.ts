// A keyboard: the events that a real one sends.

import { isPrivate } from "../page/regions";
import { announcingFocus, focused } from "./focus";
import { defaultAction } from "./key-defaults";
import { nextTask } from "./time";
import { windowOf } from "./tree";

/** jQuery UI and its peers read only these numbers. */
const KEY_CODES = { Enter: 13, Escape: 27, Tab: 9, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40 };
/** What a phone's keyboard says for any text. */
const UNIDENTIFIED = { key: "Unidentified", keyCode: 229 };

export type Key = keyof typeof KEY_CODES;

function send(target: Element, type: string, keys: KeyboardEventInit) {
  const view = windowOf(target);
  const init = { view, bubbles: true, cancelable: true, composed: true, which: keys.keyCode, ...keys };
  return announcingFocus(() => target.dispatchEvent(new view.KeyboardEvent(type, init)));
}

/** Returns whether the page left the key to the browser. */
export const keyDown = (target: Element, key: Key) =>
  send(target, "keydown", { key, code: key, keyCode: KEY_CODES[key] });

export async function pressKey(target: Element, key: Key) {
  const keys = { key, code: key, keyCode: KEY_CODES[key] };
  const isLeft = keyDown(target, key) && (key !== "Enter" || send(target, "keypress", { ...keys, charCode: 13 }));
  if (isLeft) announcingFocus(() => defaultAction(target, key));
  await nextTask();
  const now = focused();
  send(now && !isPrivate(now) ? now : target, "keyup", keys);
}

function sendInput(target: Element, type: "beforeinput" | "input", data: string) {
  const what = data ? { inputType: "insertText", data } : { inputType: "deleteContentBackward" };
  const init = { ...what, bubbles: true, composed: true, cancelable: type === "beforeinput" };
  return announcingFocus(() => target.dispatchEvent(new (windowOf(target).InputEvent)(type, init)));
}

export const sendChange = (field: Element) =>
  field.dispatchEvent(new (windowOf(field).Event)("change", { bubbles: true }));

/** For a field that is set with no text, such as a list or a slider. */
export function announceChoice(field: Element) {
  field.dispatchEvent(new (windowOf(field).Event)("input", { bubbles: true, composed: true }));
  sendChange(field);
}

/** Enters text at one go, as a phone's keyboard does. `insert` is the browser's part, which the page may prevent. */
export function enterText(target: Element, text: string, insert: () => void) {
  send(target, "keydown", UNIDENTIFIED);
  if (sendInput(target, "beforeinput", text)) insert();
  send(target, "keyup", UNIDENTIFIED);
}

/** React wraps the element's own `value`, and ignores an event for a change that went through its wrapper. */
export function setValue(field: Element, value: string) {
  const { HTMLInputElement, HTMLTextAreaElement } = windowOf(field);
  Reflect.set((field.matches("textarea") ? HTMLTextAreaElement : HTMLInputElement).prototype, "value", value, field);
}

/** Replaces what a field holds, and returns that as the browser took it, before the page has had its say. */
export function replaceText(field: HTMLInputElement | HTMLTextAreaElement, text: string) {
  let entered = text;
  if (focused() === field) field.select();
  enterText(field, text, () => {
    setValue(field, text);
    entered = field.value;
    sendInput(field, "input", text);
  });
  return entered;
}
