// What docs/identity.md tells a site's backend to do.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { Host, htmlPage } from "../support/host";
import { expect, signUserToken, test } from "../support/visitor";

const manual = readFileSync(new URL("../../../docs/identity.md", import.meta.url), "utf8");
const snippetUnder = (heading) => manual.match(new RegExp(`### ${heading}\\s+\`{3}\\w+\n(.*?)\`{3}`, "s"))[1];

test("the manual's Node, Python and PHP sign tokens that the server verifies", async ({ visitor, site }) => {
  const call = (id) => `("${site.identity_secret}", ${id}, "Zoë 山田 ???>>>")`;
  const programs = [
    ["node", "--input-type=module", "-e", `${snippetUnder("Node")}console.log(userToken${call(0)})`],
    ["python3", "-c", `${snippetUnder("Python")}print(user_token${call(1)})`],
    ["php", "-r", `${snippetUnder("PHP")}echo user_token${call(2)};`],
  ];
  await visitor.goto();
  for (const [id, [program, ...args]] of programs.entries()) {
    await visitor.push("set", "user:token", [execFileSync(program, args, { encoding: "utf8" }).trim()]);
    const conversation = await visitor.converse();
    expect((await conversation.get()).visitor.user, program).toMatchObject({ id: `${id}`, name: "Zoë 山田 ???>>>" });
  }
});

test("a user keeps their history on another origin, and through a change of secret", async ({
  visitor,
  page,
  site,
  api,
  embed,
}) => {
  const visit = async (secret, url?: string) => {
    await visitor.goto(url);
    await visitor.push("set", "user:token", [signUserToken(secret, { sub: "a" })]);
    await visitor.push("do", "chat:open");
    await visitor.connected();
  };
  await visit(site.identity_secret);
  await visitor.converse("Hello");
  const { identity_secret: next } = await api.post(`/sites/${site.key}/identity-secret`);

  await visit(site.identity_secret);
  await expect(visitor.bubbles).toHaveText(["Hello"]);
  await api.request("DELETE", `/sites/${site.key}/identity-secret/previous`);
  await visit(site.identity_secret);
  await expect.poll(() => visitor.warnings).toEqual([expect.stringContaining("not signed with this site's")]);
  await expect(visitor.bubbles).toHaveCount(0);

  const other = await new Host().start();
  page.on("close", () => other.stop());
  await visit(next, other.serve("/", htmlPage(embed)));
  await expect(visitor.bubbles).toHaveText(["Hello"]);
});
