// A ref names one element as it was read, in one page load.

import type { Recorder } from "../../recorder/contract";
import { faceOf } from "./faces";
import { type Item, identify, itemOf } from "./items";
import { lookAfresh } from "./moment";
import { isPrivate } from "./regions";
import { CONTROL } from "./roles";
import { closest, isOnPage } from "./tree";
import { told } from "./typed";

const COUNTER = "pagehand:ref";
const LAST_NUMBER = 999_999;
const ROW = "tr, [role=row]";
const RECORD = `${ROW}, li, [role=listitem]`;
const FIELD = "[role=combobox], [contenteditable], textarea";

type Known = { element: WeakRef<Element>; role: string; name: string; record: string };

const known = new Map<string, Known>();
const refs = new WeakMap<Element, string>();
const collected = new FinalizationRegistry((ref: string) => known.delete(ref));

let counter: number | undefined;

const randomBetween = (low: number, high: number) => low + Math.floor(Math.random() * (high - low));

/** The tabs and page loads of one origin count on from each other, so no two have a ref in common. Other origins and
 * browsers start elsewhere by chance. */
function firstFreeNumber() {
  try {
    const stored = Number(localStorage.getItem(COUNTER));
    const number = Number.isInteger(stored) && stored > 0 && stored < LAST_NUMBER ? stored : randomBetween(1e3, 9e3);
    localStorage.setItem(COUNTER, String(number));
    return number;
  } catch {
    return randomBetween(1e8, 9e8);
  }
}

function saveCounter() {
  try {
    localStorage.setItem(COUNTER, String(counter));
  } catch {
    // Then the number was a long random one.
  }
  counter = undefined;
}

function newRef(): string {
  if (counter === undefined) {
    counter = firstFreeNumber();
    queueMicrotask(saveCounter);
  }
  const ref = `e${counter++}`;
  return known.has(ref) ? newRef() : ref;
}

/** The first words of its row. A list may use the same elements again for other records, each with its "Delete". */
function recordTextOf(element: Element) {
  const row = element.closest(RECORD);
  const texts = row && document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  while (texts?.nextNode()) {
    const { nodeValue, parentElement } = texts.currentNode;
    const isChanging = element.contains(parentElement) || parentElement?.closest(FIELD);
    // What follows a control in a list item is often what it opens.
    if (isChanging && !row?.matches(ROW)) break;
    if (isChanging) continue;
    if (nodeValue?.trim()) return texts.currentNode;
  }
}

const recordOf = (element: Element) => recordTextOf(element)?.nodeValue ?? "";

export const hasRef = (element: Element) => refs.has(element);

/** The same ref for as long as it is the same thing. `name` is the page's raw words. */
export function refFor({ element, role, name }: Item) {
  const record = recordOf(element);
  const old = refs.get(element) ?? "";
  const was = known.get(old);
  if (was?.role === role && was.name === name && was.record === record) return old;
  if (known.delete(old)) collected.unregister(element);
  const ref = newRef();
  known.set(ref, { element: new WeakRef(element), role, name, record });
  refs.set(element, ref);
  collected.register(element, ref, element);
  return ref;
}

let recorder: Recorder | undefined;

/** A live view names elements too. */
export function resolveAlsoIn(copies: Recorder) {
  recorder = copies;
}

/** The pointer is over a word or an icon, and means the control around it, as the member last saw that. */
function resolveCopied(pointedAt: Element): Item {
  const element = closest(pointedAt, `${CONTROL}, label`) ?? pointedAt;
  if (!isOnPage(element) || isPrivate(element) || !faceOf(element)) throw new Error("That is no longer on the page.");
  const texts = [recordTextOf(element) ?? []].flat();
  const own = element.matches(CONTROL) ? document.createTreeWalker(element, NodeFilter.SHOW_TEXT) : undefined;
  while (own?.nextNode()) texts.push(own.currentNode);
  if (texts.some((text) => recorder?.isTooNew(text))) throw new Error("That has just changed. Look again.");
  return itemOf(element);
}

export function resolve(ref: string): Item {
  lookAfresh();
  const copied = recorder?.elementOf(ref);
  if (copied) return resolveCopied(copied);
  const fail = (reason: string) => new Error(`${ref} ${reason}. Read the page again.`);
  const was = known.get(ref);
  if (!was) throw fail("is not a ref of this page as it is now");
  const element = was.element.deref();
  if (!element || !isOnPage(element) || isPrivate(element)) throw fail("is no longer on the page");
  if (!faceOf(element)) throw fail("is hidden now");
  const { role, name } = identify(element);
  if (role !== was.role || name !== was.name || recordOf(element) !== was.record) {
    throw fail("has changed since it was read");
  }
  return { element, role, name: told(name) };
}
