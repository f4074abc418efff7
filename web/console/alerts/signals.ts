// The ways in which a tab itself gets its member's attention.

import { useEffect } from "react";
import { useVisible } from "../ui/attention";
import logo from "../ui/logo.svg";
import { useStored } from "../ui/stored";
import { useTitleCount } from "../ui/title";
import logoWaiting from "./logo-waiting.svg";

const CHIME_HZ = [784, 1175];
const NOTE_GAP_S = 0.12;
const NOTE_LENGTH_S = 0.6;

let audio: AudioContext | undefined;

export function useSound() {
  return useStored("alerts.sound", true);
}

export function canChime(): boolean {
  // A phone in a pocket should ring and vibrate as its owner has set it to, which only a notification does.
  if (document.hidden && matchMedia("(hover: none)").matches) return false;
  // Until a page has been used, a browser would hold the sound back and play it at the first click.
  return navigator.userActivation.hasBeenActive;
}

export function chime() {
  audio ??= new AudioContext();
  audio.resume();
  for (const [index, frequency] of CHIME_HZ.entries()) {
    const start = audio.currentTime + index * NOTE_GAP_S;
    const volume = new GainNode(audio, { gain: 0 });
    volume.gain.setValueAtTime(0, start).linearRampToValueAtTime(0.2, start + 0.01);
    volume.gain.exponentialRampToValueAtTime(0.001, start + NOTE_LENGTH_S);
    const tone = new OscillatorNode(audio, { frequency });
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + NOTE_LENGTH_S);
  }
}

export function useTabBadge(count: number) {
  useTitleCount(count);
  const any = count > 0;
  useEffect(() => {
    if (!any) return;
    const icon = document.querySelector("link[rel=icon]");
    icon?.setAttribute("href", logoWaiting);
    return () => icon?.setAttribute("href", logo);
  }, [any]);

  // The service worker guesses at this count while no tab is visible, so it is set again on each return.
  const visible = useVisible();
  // biome-ignore lint/correctness/useExhaustiveDependencies: see above
  useEffect(() => {
    setAppBadge(count);
    return () => setAppBadge(0);
  }, [count, visible]);
}

/** On the installed console's icon. A browser refuses it when there is none. */
function setAppBadge(count: number) {
  navigator.setAppBadge?.(count).catch(() => {});
}
