// The ways in which a tab gets its member's attention.

import { useEffect, useState } from "react";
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

export function chime() {
  // Until a page has been used, a browser would hold the sound back and play it at the first click.
  if (!navigator.userActivation.hasBeenActive) return;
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
}

function permission(): NotificationPermission {
  return "Notification" in window && isSecureContext ? Notification.permission : "denied";
}

export function useDesktopNotifications() {
  const [wanted, setWanted] = useStored<boolean | null>("alerts.desktop", null);
  const [, setAnswer] = useState<NotificationPermission>();
  return {
    on: wanted !== false && permission() === "granted",
    blocked: permission() === "denied",
    undecided: wanted === null && permission() === "default",
    async turn(on: boolean) {
      if (on && permission() === "default") setAnswer(await Notification.requestPermission());
      setWanted(() => on);
    },
  };
}

/** A later notification with the same tag replaces this one, whichever tab shows it. */
export function notify(title: string, { body, tag }: NotificationOptions, onClick: () => void) {
  try {
    const notification = new Notification(title, { body, tag, icon: logo, silent: true });
    notification.onclick = () => {
      focus();
      notification.close();
      onClick();
    };
    return notification;
  } catch {
    // Android grants the permission, but lets only service workers use it.
    return undefined;
  }
}
