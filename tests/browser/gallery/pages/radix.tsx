// Its overlay locks scrolling with react-remove-scroll.

import { Dialog } from "radix-ui";
import { createRoot } from "react-dom/client";
import { main } from "./shop";

createRoot(main).render(
  <Dialog.Root>
    <Dialog.Trigger>Edit</Dialog.Trigger>
    <Dialog.Portal>
      <Dialog.Overlay style={{ position: "fixed", inset: 0, background: "#0008" }} />
      <Dialog.Content aria-describedby={undefined} style={{ position: "fixed", top: 99, left: 99, background: "#fff" }}>
        <Dialog.Title>Address</Dialog.Title>
        <input aria-label="Street" />
        <Dialog.Close>Done</Dialog.Close>
      </Dialog.Content>
    </Dialog.Portal>
  </Dialog.Root>,
);
