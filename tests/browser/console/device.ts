// A member's browser, with a push service on loopback. The service worker and its notifications are the real ones.

import { createECDH, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import type { BrowserContext, Page } from "@playwright/test";
import ece from "http_ece";
import { expect } from "./fixtures";

/** Runs in each tab. It keeps the browser from its own push service, and notes what would reach a speaker. */
function standIn({ url, keys }) {
  Object.assign(window, { inFront: true });
  document.hasFocus = () => window.inFront;
  const { resume } = AudioContext.prototype;
  AudioContext.prototype.resume = function () {
    window.noteChime();
    return resume.call(this);
  };
  if (!window.PushManager) return;
  PushManager.prototype.getSubscription = async () => {
    const { endpoint } = localStorage;
    const unsubscribe = async () => localStorage.removeItem("endpoint");
    return endpoint ? { endpoint, unsubscribe, toJSON: () => ({ endpoint, keys }) } : null;
  };
  PushManager.prototype.subscribe = function () {
    localStorage.endpoint ??= `${url}/${crypto.randomUUID()}`;
    return this.getSubscription();
  };
}

export class Device {
  chimes = 0;
  /** What the server has pushed and `deliver` has yet to pass on, decrypted. */
  private readonly pushes: string[] = [];
  private readonly key = createECDH("prime256v1");
  private readonly auth = randomBytes(16).toString("base64url");
  private readonly service = createServer(async (request, response) => {
    const secrets = { version: "aes128gcm", privateKey: this.key, authSecret: this.auth };
    this.pushes.push(ece.decrypt(await buffer(request), secrets).toString());
    response.writeHead(201).end();
  });
  private context: BrowserContext;

  readonly prepare = async (page: Page) => {
    this.context = page.context();
    await once(this.service.listen(0, "127.0.0.1").unref(), "listening");
    this.context.on("close", () => this.service.close());
    const url = `http://127.0.0.1:${(this.service.address() as AddressInfo).port}`;
    const keys = { p256dh: this.key.generateKeys("base64url"), auth: this.auth };
    await this.context.grantPermissions(["notifications"]);
    await this.context.exposeFunction("noteChime", () => this.chimes++);
    await this.context.addInitScript(standIn, { url, keys });
  };

  private get worker() {
    return this.context.serviceWorkers()[0];
  }

  /** The notifications that are showing. */
  readonly shown = () =>
    this.worker.evaluate(async () =>
      (await self.registration.getNotifications()).map(({ body, silent }) => ({ body, silent })),
    );

  /** Waits for the server's push of this kind, and for the worker to have shown it. */
  async deliver(kind: string) {
    const find = () => this.pushes.findIndex((push) => JSON.parse(push).kind === kind);
    await expect.poll(find).not.toBe(-1);
    const [data] = this.pushes.splice(find(), 1);
    await this.worker.evaluate(() => {
      const { showNotification } = ServiceWorkerRegistration.prototype;
      self.showing = new Promise((resolve) => {
        self.registration.showNotification = (...args) => {
          const shown = showNotification.apply(self.registration, args);
          resolve(shown);
          return shown;
        };
      });
    });
    const blank = await this.context.newPage();
    const devtools = await this.context.newCDPSession(blank);
    const listed = new Promise((resolve) => devtools.once("ServiceWorker.workerRegistrationUpdated", resolve));
    await devtools.send("ServiceWorker.enable");
    const [{ registrationId, scopeURL: origin }] = (await listed).registrations;
    await devtools.send("ServiceWorker.deliverPushMessage", { origin, registrationId, data });
    await this.worker.evaluate(() => self.showing);
    await blank.close();
  }

  /** Presses the one notification. Only a real press may open a window, so this returns the path that it asks for. */
  press(): Promise<string | undefined> {
    return this.worker.evaluate(async () => {
      let opened: string | undefined;
      let work: Promise<unknown>;
      self.clients.openWindow = async (path) => (opened = path);
      WindowClient.prototype.focus = async () => {};
      const [notification] = await self.registration.getNotifications();
      const event = new NotificationEvent("notificationclick", { notification });
      self.dispatchEvent(Object.assign(event, { waitUntil: (promise) => (work = promise) }));
      await work;
      return opened;
    });
  }
}

export function setInFront(page: Page, inFront: boolean) {
  return page.evaluate((inFront) => {
    window.inFront = inFront;
    dispatchEvent(new Event(inFront ? "focus" : "blur"));
  }, inFront);
}
