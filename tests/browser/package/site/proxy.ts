import { type NextRequest, NextResponse } from "next/server";

/** Without 'strict-dynamic', the widget's script runs only if it carries the nonce itself. */
export function proxy(request: NextRequest) {
  const nonce = btoa(crypto.randomUUID());
  const policy = { "content-security-policy": `script-src 'self' 'nonce-${nonce}'` };
  const headers = new Headers({ ...Object.fromEntries(request.headers), ...policy, "x-nonce": nonce });
  return NextResponse.next({ request: { headers }, headers: policy });
}
