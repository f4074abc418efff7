// A customer's website: serves whatever a test gives it, from an origin of its own.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

export class Host {
  url = "";
  private readonly files = new Map<string, { body: string; headers: Record<string, string> }>();
  private readonly server = createServer((request, response) => {
    const file = this.files.get(new URL(request.url ?? "/", this.url).pathname);
    response.writeHead(file ? 200 : 204, { "content-type": "text/html; charset=utf-8", ...file?.headers });
    response.end(file?.body);
  });

  async start() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return this;
  }

  /** Returns the file's URL. Header names are in lower case. */
  serve(path: string, body: string, headers: Record<string, string> = {}) {
    this.files.set(path, { body, headers });
    return this.url + path;
  }

  stop() {
    this.server.close();
    this.server.closeAllConnections();
  }
}

/** The two scripts that a site embeds. */
export function snippet(serverUrl: string, siteKey: string) {
  return `<script>
  window.$connect = window.$connect || [];
  window.flowWidget = window.flowWidget || { defineFunction: (...a) => $connect.push(["define", "function", a]) };
</script>
<script async src="${serverUrl}/widget.js" data-site="${siteKey}"></script>`;
}

export function htmlPage(body: string, head = "") {
  return `<!doctype html><html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>Test shop</title>${head}</head>
<body><main><h1>Test shop</h1></main>${body}</body></html>`;
}

/** The headers of a page that allows only what the manual asks for, and `more`. */
export function strictPolicy(serverUrl: string, more = "") {
  const allowed = `script-src 'self' ${serverUrl}; connect-src ${serverUrl} ${serverUrl.replace("http", "ws")}`;
  const trustedTypes = "require-trusted-types-for 'script'; trusted-types 'none'";
  return { "content-security-policy": `default-src 'none'; ${allowed}; ${trustedTypes}; ${more}` };
}
