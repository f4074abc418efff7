// The flow editor, as an admin sees it.

import { expect, type Locator, type Page } from "@playwright/test";

export class Editor {
  constructor(readonly page: Page) {}

  get nodes() {
    return this.page.locator(".react-flow__node");
  }

  get panel() {
    return this.page.getByRole("region", { name: "Side panel" });
  }

  get dialog() {
    return this.page.getByRole("dialog");
  }

  get state() {
    return this.page.locator(".flow-bar-state");
  }

  get trace() {
    return this.page.getByRole("region", { name: "Trace" });
  }

  node(id: string) {
    return this.page.locator(`.react-flow__node[data-id="${encodeURIComponent(id)}"]`);
  }

  /** React Flow gives its parts plain class names, such as `source`, so a rule from another screen can move them. */
  misdrawn() {
    return this.page.evaluate(() => {
      const ports = [...document.querySelectorAll<HTMLElement>(".react-flow__handle")];
      const wires = [...document.querySelectorAll<SVGPathElement>(".react-flow__edge-path")];
      const endsAtPort = (wire: SVGPathElement) => {
        const end = wire.getPointAtLength(wire.getTotalLength()).matrixTransform(wire.getScreenCTM());
        const boxes = ports.map((port) => port.getBoundingClientRect());
        return boxes.some(({ x, y, width }) => Math.hypot(end.x - x, end.y - y) < 2 * width);
      };
      const swollen = ports.filter((port) => port.offsetWidth > 16);
      return { looseWires: wires.filter((wire) => !endsAtPort(wire)).length, swollenPorts: swollen.length };
    });
  }

  field(label: string) {
    return this.panel.getByLabel(label, { exact: true });
  }

  press(name: string | RegExp, within: Page | Locator = this.page) {
    return within.getByRole("button", { name, exact: true }).click();
  }

  async choose(item: string) {
    await this.press("More");
    await this.page.getByRole("menuitem", { name: item }).click();
  }

  async import(name: string, buffer: Buffer) {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.choose("Import a file")]);
    await chooser.setFiles({ name, mimeType: "application/json", buffer });
  }

  /** Drags to an element, or to a point of the page. */
  async drag(from: Locator, to: Locator | { x: number; y: number }) {
    await from.hover();
    await this.page.mouse.down();
    const box = "x" in to ? { ...to, width: 0, height: 0 } : await to.boundingBox();
    await this.page.mouse.move(box.x + box.width / 2, box.y + box.height / 2, { steps: 4 });
    await this.page.mouse.up();
  }

  saved() {
    return expect(this.state.getByText("Saved", { exact: true })).toBeVisible();
  }

  async publish(version: number) {
    await this.press("Publish");
    await this.press(new RegExp(`^Publish (now|version ${version})$`));
    await expect(this.state).toContainText(`Version ${version} is live`);
  }

  async say(text: string) {
    await this.field("Test message").fill(text);
    await this.press("Send");
  }

  /** How the run fared at each node that it lit. */
  lit() {
    return this.page
      .locator(".flow-node[data-visit]")
      .evaluateAll((cards) =>
        Object.fromEntries(cards.map((card) => [card.closest("[data-id]").dataset.id, card.dataset.visit])),
      );
  }
}
