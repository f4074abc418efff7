import { headers } from "next/headers";
import { defineFunction, load, push } from "pagehand";
import { Pagehand } from "pagehand/react";
import type { ReactNode } from "react";

export default async function Layout({ children }: { children: ReactNode }) {
  const options = {
    url: process.env.CHAT_URL ?? "",
    site: process.env.CHAT_SITE ?? "",
    nonce: (await headers()).get("x-nonce") ?? undefined,
  };
  defineFunction({ name: "on_the_server", description: "Goes nowhere.", handler() {} });
  push(["do", "chat:open"]);
  return (
    <html lang="en" data-loaded-on-server={await load(options)}>
      <body>
        {children}
        <Pagehand {...options} functions={["get_page_info"]} />
      </body>
    </html>
  );
}
