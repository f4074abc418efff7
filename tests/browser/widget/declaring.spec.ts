import { z } from "zod";
import { htmlPage } from "../support/host";
import { expect, test } from "../support/visitor";

const warningAbout = (name: string, words: string) => expect.stringMatching(new RegExp(`"${name}.*${words}`));

test("commands pushed before the script loads run in order", async ({ visitor, host, embed }) => {
  const early = embed.replace(
    "</script>",
    `window.earlyQueue = $connect;
    $connect.push(["register", "function", [{ name: "first", description: "d", handler: () => 1 }]]);
    flowWidget.defineFunction({ name: "Get Cart", description: "d" }, () => 2);
    $connect.push(["register", "function", [{ name: "second", description: "d", handler: () => 3 }]]);
    </script>`,
  );
  await visitor.goto(host.serve("/early", htmlPage(early)));
  const conversation = await visitor.converse();

  expect(await conversation.functions()).toMatchObject([
    { name: "Get Cart", callers: ["member", "api", "ai", "flow"], parameters: null },
    { name: "second", callers: ["member", "api"] },
  ]);
  expect(visitor.sent("hello")[0].declarations.functions).toHaveLength(2);
  expect(await conversation.call("Get Cart")).toMatchObject({ status: "ok", result: 2 });
  expect(await visitor.page.evaluate(() => new Set([pagehand, $connect, flowWidget, earlyQueue]).size)).toBe(1);
  expect(visitor.warnings).toEqual([]);
});

test("register replaces only its own, and on a clash the later declaration wins for good", async ({ visitor }) => {
  await visitor.goto();
  const conversation = await visitor.converse();
  await visitor.page.evaluate(() => {
    const returning = (name, value) => ({ name, description: "d", handler: () => value });
    flowWidget.defineFunction(returning("kept", "defined"));
    flowWidget.defineFunction(returning("taken", "defined"));
    $connect.push(["register", "function", [returning("taken", "registered"), returning("won", "registered")]]);
    flowWidget.defineFunction(returning("won", "defined"));
  });
  await expect.poll(() => conversation.functionNames()).toEqual(["kept", "taken", "won"]);
  expect((await conversation.call("taken")).result).toBe("registered");
  expect((await conversation.call("won")).result).toBe("defined");
  expect(visitor.sent("declare")).toHaveLength(1);

  await visitor.push("register", "function", []);
  await expect.poll(() => conversation.functionNames()).toEqual(["kept", "won"]);
  expect((await conversation.call("taken")).error.code).toBe("unknown_function");
});

test("a signal removes its own declaration and no later one", async ({ visitor }) => {
  await visitor.goto();
  const conversation = await visitor.converse();
  await visitor.page.evaluate(() => {
    window.controller = new AbortController();
    const define = (name, signal) => flowWidget.defineFunction({ name, description: "d", signal }, () => 1);
    define("removed", controller.signal);
    define("replaced", controller.signal);
    define("replaced");
    define("never", AbortSignal.abort());
  });
  await expect.poll(() => conversation.functionNames()).toEqual(["removed", "replaced"]);
  await visitor.page.evaluate(() => controller.abort());
  await expect.poll(() => conversation.functionNames()).toEqual(["replaced"]);
});

test("register rejects each broken entry by name and keeps its neighbours", async ({ visitor }) => {
  await visitor.goto();
  await visitor.page.evaluate(() => {
    const cycle = {};
    cycle.self = cycle;
    const entries = [
      { name: "has space" },
      { name: "1st" },
      { name: "café" },
      { name: "x".repeat(65) },
      { name: "y".repeat(64), description: "😀".repeat(500) },
      { name: "undescribed", description: undefined },
      { name: "wordy", description: "d".repeat(501) },
      { name: "cyclic", parameters: cycle },
      { name: "strangers", callers: ["everyone"] },
      { name: "silent", handler: "not callable" },
      { name: "_fine", callers: ["ai", "api"], readOnly: true, sensitive: true },
    ].map((entry) => ({ description: "d", handler() {}, ...entry }));
    $connect.push(["register", "function", [null, ...entries]]);
  });
  const conversation = await visitor.converse();

  expect(await conversation.functions()).toMatchObject([
    { name: "y".repeat(64), read_only: false, sensitive: false },
    { name: "_fine", callers: ["api", "ai"], read_only: true, sensitive: true },
  ]);
  expect(visitor.warnings).toEqual([
    warningAbout("has space", "ASCII letters"),
    warningAbout("1st", "no digit first"),
    warningAbout("café", "ASCII letters"),
    warningAbout("xxx", "at most 64"),
    warningAbout("undescribed", "needs a description"),
    warningAbout("wordy", "over 500"),
    warningAbout("cyclic", "must be JSON"),
    warningAbout("strangers", "callers"),
  ]);
  expect(visitor.sent("hello")[0].declarations.dropped).toHaveLength(8);
});

test("defineFunction takes any name up to 128 characters, and warns of what it skips", async ({ visitor }) => {
  await visitor.goto();
  await visitor.page.evaluate(() => {
    const define = (manifest) => flowWidget.defineFunction({ description: "d", ...manifest }, () => 1);
    define({ name: "😀".repeat(128), description: "d".repeat(2000) });
    define({ name: "__proto__" });
    define({ name: "x".repeat(129) });
    define({ name: "" });
    define({ name: "wordy", description: "d".repeat(2001) });
    flowWidget.defineFunction({ name: "idle", description: "d" });
    flowWidget.defineFunction("get_cart");
  });
  const conversation = await visitor.converse();

  expect(await conversation.functionNames()).toEqual(["😀".repeat(128), "__proto__"]);
  expect((await conversation.call("__proto__")).status).toBe("ok");
  expect(visitor.warnings).toEqual([
    warningAbout("xxx", "over 128"),
    expect.stringContaining("needs a name"),
    warningAbout("wordy", "over 2000"),
    warningAbout("idle", "needs a handler"),
    expect.stringContaining("needs an object"),
  ]);
});

test("likely mistakes are declared, with one warning each", async ({ visitor }) => {
  await visitor.goto();
  for (let round = 0; round < 2; round++) {
    await visitor.page.evaluate(() => {
      flowWidget.defineFunction({ name: "bare" }, () => 1);
      flowWidget.defineFunction({ name: "hopeful", description: "d", parameters: { type: "string" } }, (id) => id);
      flowWidget.defineFunction({ name: "Get Cart", description: "d" }, () => 1);
      flowWidget.defineFunction({ name: "get_cart", description: "d", parameters: { properties: {} } }, (args) => args);
    });
  }
  const conversation = await visitor.converse();

  expect(await conversation.functionNames()).toHaveLength(4);
  expect((await conversation.call("hopeful")).result).toEqual({});
  expect(visitor.warnings).toEqual([
    warningAbout("bare", "no description"),
    warningAbout("hopeful", "no object schema"),
    warningAbout("get_cart", '"Get Cart"'),
  ]);
});

test("a page keeps its first 32 functions, and may still replace one", async ({ visitor }) => {
  await visitor.goto();
  await visitor.page.evaluate(() => {
    const list = Array.from({ length: 33 }, (_, n) => ({ name: `f${n}`, description: "d", handler: () => n }));
    $connect.push(["register", "function", list]);
    flowWidget.defineFunction({ name: "extra", description: "d" }, () => 1);
    flowWidget.defineFunction({ name: "f0", description: "d" }, () => "replaced");
  });
  const conversation = await visitor.converse();

  expect(await conversation.functionNames()).toEqual(Array.from({ length: 32 }, (_, n) => `f${n}`));
  expect((await conversation.call("f0")).result).toBe("replaced");
  expect(visitor.warnings).toEqual([warningAbout("f32", "32 functions"), warningAbout("extra", "32 functions")]);
});

test("manifests may fill 65,536 bytes, and past that the earlier set stays", async ({ visitor }) => {
  await visitor.goto();
  const conversation = await visitor.converse();
  const declare = (verb, name, bytes) =>
    visitor.page.evaluate(
      ([verb, name, bytes]) => {
        const manifest = { name, description: "d", parameters: { type: "object", title: "é".repeat(1000) } };
        manifest.parameters.title += "x".repeat(bytes - 1000 - JSON.stringify(manifest).length);
        $connect.push([verb, "function", [{ ...manifest, handler: () => name }]]);
      },
      [verb, name, bytes],
    );

  await declare("register", "earlier", 30_000);
  await declare("register", "huge", 65_537);
  await declare("define", "over", 35_537);
  await declare("define", "exact", 35_536);

  await expect.poll(() => conversation.functionNames()).toEqual(["earlier", "exact"]);
  expect(visitor.warnings).toEqual([warningAbout("huge", "65536 bytes"), warningAbout("over", "65536 bytes")]);
});

test("a schema that the server drops is reported in the browser console", async ({ visitor }) => {
  await visitor.goto();
  await visitor.page.evaluate(() => {
    let parameters = { type: "object" };
    for (let level = 0; level < 200; level++) parameters = { type: "object", properties: { inner: parameters } };
    flowWidget.defineFunction({ name: "deep", description: "d", parameters }, () => 1);
    flowWidget.defineFunction({ name: "fine", description: "d" }, () => 1);
  });
  const conversation = await visitor.converse();

  expect(await conversation.functionNames()).toEqual(["fine"]);
  await expect.poll(() => visitor.warnings).toEqual([warningAbout("deep", "not declared")]);
});

test("a Zod schema guards its handler", async ({ visitor }) => {
  await visitor.goto();
  await visitor.page.evaluate(
    (parameters) => flowWidget.defineFunction({ name: "invite", description: "d", parameters }, (args) => args),
    z.toJSONSchema(z.object({ email: z.email(), seats: z.int().min(1).optional() })),
  );
  const conversation = await visitor.converse();

  expect((await conversation.call("invite", { email: "a@example.com" })).result).toEqual({ email: "a@example.com" });
  expect((await conversation.call("invite", { email: "nobody" })).error.code).toBe("invalid_arguments");
  expect(visitor.warnings).toEqual([]);
});

test("a page that redeclares without pause stays under the server's rate", async ({ visitor }) => {
  await visitor.goto();
  const conversation = await visitor.converse();
  await visitor.page.evaluate(async () => {
    for (let n = 1; n <= 2000; n++) {
      flowWidget.defineFunction({ name: "busy", description: `Round ${n}` }, () => n);
      await Promise.resolve();
    }
  });

  await expect.poll(async () => (await conversation.functions())[0]?.description).toBe("Round 2000");
  expect(visitor.sent("declare").length).toBeLessThan(200);
  expect((await conversation.call("busy")).result).toBe(2000);
});

test("a handler that reads arguments without a schema is warned of, however it takes them", async ({ visitor }) => {
  const reading = [
    "({ orderId }, { signal }) => orderId",
    "({ id } = {}) => id",
    "(id, qty) => id + qty",
    "async function (args = {}) { return args.id }",
    "id => String(id)",
  ];
  const notReading = [
    "() => String(1)",
    "(_, { signal }) => signal",
    "(e, { signal: t }) => t",
    "({}, c) => c",
    "async () => 1",
  ];
  await visitor.goto();
  for (const source of [...notReading, ...reading]) {
    await visitor.page.evaluate(
      `flowWidget.defineFunction({ name: ${JSON.stringify(source)}, description: "d" }, ${source})`,
    );
  }
  const warned = () => visitor.warnings.flatMap((warning) => /"(.*)" takes an argument/.exec(warning)?.[1] ?? []);
  await expect.poll(warned).toEqual(reading);
});
