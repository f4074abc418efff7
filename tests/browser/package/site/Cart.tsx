"use client";

import { usePageFunction } from "pagehand/react";
import { useState } from "react";
import { z } from "zod";

export function Cart() {
  const [count, setCount] = useState(0);
  const [paying, setPaying] = useState(false);
  usePageFunction({
    name: "add",
    description: "Adds items.",
    parameters: z.object({ amount: z.int().default(1) }),
    handler({ amount }) {
      setCount(count + amount);
      return count + amount;
    },
  });
  usePageFunction({
    name: "check_out",
    description: "Shows the payment step.",
    enabled: count > 0 && !paying,
    handler: () => setPaying(true),
  });
  return (
    <>
      <button type="button" onClick={() => setCount(count + 1)}>
        Items: {count}
      </button>
      {paying && <Payment count={count} onPaid={() => setPaying(false)} />}
    </>
  );
}

function Payment({ count, onPaid }: { count: number; onPaid: () => void }) {
  usePageFunction({
    name: "pay",
    description: count > 9 ? "Pays for a large order." : "Pays.",
    parameters: z.object({ method: z.string() }),
    confirm: ({ method }) => `Pay for ${count} by ${method}?`,
    handler() {
      onPaid();
      return count;
    },
  });
  return <p>Payment</p>;
}
