// A real OpenID provider on loopback. It prints its issuer, which is on localhost and so another site than 127.0.0.1.
// Whoever signs in says who they are. Its pages are its own, since the library's load a font from the internet.
// Usage: node oidc.mjs CLIENT_SECRET REDIRECT_URI

import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const [secret, redirect] = process.argv.slice(2);
const accounts = new Map();

const SIGN_IN_PAGE = `<!doctype html><title>Provider</title><form>
  <label>Subject <input name="sub"></label> <label>Address <input name="email"></label>
  <label>Verified <input type="checkbox" name="email_verified" value="true"></label>
  <button>Go on</button> <button name="cancel">Cancel</button></form>`;

function newKey(alg) {
  const { privateKey } = generateKeyPairSync(alg === "RS256" ? "rsa" : "ec", {
    modulusLength: 2048,
    namedCurve: "P-256",
  });
  return { ...privateKey.export({ format: "jwk" }), alg, kid: randomUUID() };
}

function configure({ alg = "RS256", address_in_token, wrong_key, secret_in_body }) {
  const [key, method] = [newKey(alg), secret_in_body ? "client_secret_post" : "client_secret_basic"];
  const provider = new Provider(issuer, {
    clients: [{ client_id: "pagehand", client_secret: secret, redirect_uris: [redirect] }],
    clientDefaults: {
      grant_types: ["authorization_code"],
      response_types: ["code"],
      id_token_signed_response_alg: alg,
      token_endpoint_auth_method: method,
    },
    clientAuthMethods: [method],
    jwks: { keys: [key] },
    claims: { email: ["email", "email_verified", "xms_edov"] },
    conformIdTokenClaims: !address_in_token,
    pkce: { required: () => true },
    cookies: { keys: [secret] },
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_, accountId) => ({ accountId, claims: () => accounts.get(accountId) }),
    renderError(context, error) {
      context.body = error;
    },
  });
  const { d: _, ...impostor } = { ...newKey("ES256"), kid: key.kid };
  return { provider, serve: provider.callback(), published: wrong_key && { keys: [impostor] } };
}

async function signIn({ provider }, request, response, { sub, email, cancel, ...flags }) {
  if (cancel !== undefined) return provider.interactionFinished(request, response, { error: "access_denied" });
  if (!sub) return response.setHeader("content-type", "text/html").end(SIGN_IN_PAGE);
  const claims = Object.entries(flags).map(([name, value]) => [name, value === "true"]);
  accounts.set(sub, { sub, email, ...Object.fromEntries(claims) });
  const grant = new provider.Grant({ accountId: sub, clientId: "pagehand" });
  grant.addOIDCScope("openid email");
  const result = { login: { accountId: sub }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

const server = createServer((request, response) => {
  const { pathname, searchParams } = new URL(request.url, issuer);
  const query = Object.fromEntries(searchParams);
  if (pathname === "/configure") {
    current = configure(query);
    response.end();
  } else if (pathname.startsWith("/interaction/")) signIn(current, request, response, query);
  else if (pathname === "/jwks" && current.published) response.end(JSON.stringify(current.published));
  else current.serve(request, response);
});
await once(server.listen(0, "127.0.0.1"), "listening");
const issuer = `http://localhost:${server.address().port}`;
let current = configure({});

console.log(issuer);
process.stdin.resume().on("end", () => process.exit());
