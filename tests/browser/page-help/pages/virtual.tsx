import { useVirtualizer } from "@tanstack/react-virtual";
import { useRef } from "react";
import { render, useShared } from "./react";

const ROW_PX = 30;

/** Draws the rows that are scrolled into view, and a few more. */
function VirtualList({ row, ...props }) {
  const box = useRef(null);
  const list = useVirtualizer({ count: 500, getScrollElement: () => box.current, estimateSize: () => ROW_PX });
  return (
    <div ref={box} style={{ height: 150, overflow: "auto", border: "1px solid" }} {...props}>
      <div style={{ height: list.getTotalSize(), position: "relative" }}>
        {list.getVirtualItems().map(({ index, start }) => (
          <div key={index} style={{ position: "absolute", height: ROW_PX, transform: `translateY(${start}px)` }}>
            {row(index + 1)}
          </div>
        ))}
      </div>
    </div>
  );
}

function Account() {
  const [, setInvoice] = useShared("invoice", null);
  const [store, setStore] = useShared("store", null);
  const invoice = (number: number) => (
    <button type="button" onClick={() => setInvoice(number)}>
      Invoice {number}
    </button>
  );
  const option = (number: number) => (
    // biome-ignore lint/a11y: a page as some are built.
    <div role="option" aria-selected={store === number} onClick={() => setStore(number)}>
      Store {number}
    </div>
  );
  return (
    <>
      <h2>Invoices</h2>
      <VirtualList row={invoice} />
      <VirtualList row={option} role="listbox" aria-label="Store" />
    </>
  );
}

render(<Account />);
