// A push service and the browsers behind it. It checks each signature, and decrypts each push with `http_ece`.
//
//   PUT  /NAME   says how to answer, as `{ status, headers, body }`, and returns the subscription. Status 0 never answers
//   POST /NAME   takes a push
//   GET  /NAME   returns the pushes that have come since the last GET

import { createECDH, createPublicKey, randomBytes, verify } from "node:crypto";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import ece from "http_ece";

const browsers = new Map();

function newBrowser() {
  const privateKey = createECDH("prime256v1");
  privateKey.generateKeys();
  return { privateKey, authSecret: randomBytes(16), pushes: [] };
}

/** The claims, if the key that the header names has signed them. */
function signed(authorization) {
  const [, header, claims, signature, key] = authorization.match(/^vapid t=([\w-]+)\.([\w-]+)\.([\w-]+), k=([\w-]+)$/);
  const point = Buffer.from(key, "base64url");
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((half) => half.toString("base64url"));
  const publicKey = createPublicKey({ format: "jwk", key: { kty: "EC", crv: "P-256", x, y } });
  const text = Buffer.from(`${header}.${claims}`);
  const holds = verify(
    "sha256",
    text,
    { key: publicKey, dsaEncoding: "ieee-p1363" },
    Buffer.from(signature, "base64url"),
  );
  return holds ? { key, ...JSON.parse(Buffer.from(claims, "base64url")) } : null;
}

const server = createServer(async (request, response) => {
  const { method, url, headers } = request;
  const body = await buffer(request);
  if (!browsers.has(url)) browsers.set(url, newBrowser());
  const browser = browsers.get(url);
  const { privateKey, authSecret, pushes, answer } = browser;
  if (method === "GET") return response.end(JSON.stringify(pushes.splice(0)));
  if (method === "PUT") {
    browser.answer = JSON.parse(body);
    const keys = { p256dh: privateKey.getPublicKey("base64url"), auth: authSecret.toString("base64url") };
    return response.end(JSON.stringify({ endpoint: `http://${headers.host}${url}`, expirationTime: null, keys }));
  }
  const alert = JSON.parse(ece.decrypt(body, { version: "aes128gcm", privateKey, authSecret }));
  const claims = signed(headers.authorization);
  pushes.push({ alert, headers, claims, bytes: body.length, record_size: body.readUInt32BE(16) });
  if (answer.status) response.writeHead(answer.status, answer.headers).end(JSON.stringify(answer.body));
});

server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
process.stdin.resume().on("end", () => process.exit());
