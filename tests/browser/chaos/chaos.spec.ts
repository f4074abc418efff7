// Real widgets call and chat through failing networks, reloads and `kill -9`. Each round has new visitors and one kill.
// Some calls wait for approval or for consent, which is given, declined or never answered.
// The seed fixes the faults and their order, though not what the processes are doing when they strike.

import { Api } from "../support/api";
import { expect, test } from "../support/fixtures";
import { Server } from "../support/server";
import { Approver } from "./approver";
import { Dice } from "./dice";
import { startServices } from "./services";
import { hadItsYes, type Stage, Subject, WAITS } from "./subject";

const SEED = process.env.CHAOS_SEED ?? "1";
const ROUNDS = Number(process.env.CHAOS_ROUNDS ?? 3);
/** Refused calls are not counted, nor those that wait for a person. */
const CALLS_PER_ROUND = Number(process.env.CHAOS_CALLS_PER_ROUND ?? 300);
const VISITORS = 5;
const CALLERS_PER_VISITOR = 3;
const FAULTS_PER_ROUND = 14;
const EXCHANGES_PER_ROUND = 40;
const ANSWERED_CALLS_PER_ROUND = 16;

/** Some outlast a call's 1.5 seconds. */
const faults: Record<string, (subject: Subject, ms: number) => void> = {
  cut: ({ network }) => network.cut(),
  stall: ({ network }, ms) => network.stall(ms),
  silence: ({ network }, ms) => network.halfOpen(ms),
  pageEndClosed: ({ network }, ms) => network.halfOpen(ms, "page"),
  serverEndClosed: ({ network }, ms) => network.halfOpen(ms, "server"),
  reload: (subject) => subject.reload(),
};

function kindOf(call) {
  if (call.name === "work") return "call";
  if (hadItsYes(call)) return `${call.name} given`;
  // A wait that runs out is `declined` too, but nobody said so.
  const saidNo = call.approval?.decision || call.error?.message === "The visitor declined.";
  return `${call.name} ${saidNo ? "declined" : "unanswered"}`;
}

async function playRound(round: number, servers: Server[], stage: Stage, count: (what: string) => void) {
  const [dice, workDice] = [new Dice(`${SEED} faults ${round}`), new Dice(`${SEED} work ${round}`)];
  const subjects: Subject[] = [];
  while (subjects.length < VISITORS) subjects.push(await new Subject(stage).arrive(`${round}-${subjects.length}`));

  const events = Array.from({ length: CALLS_PER_ROUND }, (): (() => void)[] => []);
  const plan = (event: () => void) => dice.pick(events).push(event);
  for (let planned = 0; planned < FAULTS_PER_ROUND; planned++) {
    const [fault, subject, ms] = [dice.pick(Object.keys(faults)), dice.pick(subjects), dice.below(2_500)];
    plan(() => faults[fault](subject, ms));
    count(`fault: ${fault}`);
  }
  for (let planned = 0; planned < EXCHANGES_PER_ROUND; planned++) {
    const subject = dice.pick(subjects);
    plan(() => subject.exchangeMessages());
  }
  const answered: Promise<unknown>[] = [];
  for (let planned = 0; planned < ANSWERED_CALLS_PER_ROUND; planned++) {
    const [subject, name] = [workDice.pick(subjects), WAITS[planned % 2]];
    const args = { answer: workDice.pick(["allow", "allow", "decline"]), ms: workDice.pick([0, 100]) };
    workDice.pick(events).push(() => answered.push(subject.call(name, args)));
  }
  const victim = dice.pick(servers);
  let restarted: Promise<unknown>;
  plan(() => {
    restarted = victim.kill().then(() => victim.start());
    count("fault: kill");
  });

  async function keepCalling(subject: Subject) {
    while (events.length) {
      if (await subject.call("work", { ms: workDice.pick([0, 0, 0, 20, 100]), fail: workDice.below(10) === 0 })) {
        for (const event of events.shift() ?? []) event();
      } else {
        const mayGoOn = async () => !events.length || (await subject.isCallable());
        await expect.poll(mayGoOn, { timeout: 60_000, intervals: [100] }).toBe(true);
      }
    }
  }
  let isOver = false;
  async function work() {
    const cancels = subjects.map((subject) => subject.leaveWaiting());
    await Promise.all(subjects.flatMap((subject) => Array(CALLERS_PER_VISITOR).fill(subject).map(keepCalling)));
    await restarted;
    await Promise.all([...answered, ...cancels.map((cancel) => cancel())]);
  }
  const working = work().finally(() => {
    isOver = true;
  });
  await Promise.all([working, stage.approver.workUntil(() => isOver)]);

  for (const { calls, messages } of await Promise.all(subjects.map((subject) => subject.judge()))) {
    for (const call of calls) count(`${kindOf(call)}: ${call.status} ${call.error?.code ?? ""}`.trim());
    for (const _ of messages) count("message");
  }
  await Promise.all(subjects.map((subject) => subject.leave()));
}

async function play(servers: Server[], { browser, host }) {
  const counts: Record<string, number> = {};
  const count = (what: string) => {
    counts[what] = (counts[what] ?? 0) + 1;
  };
  try {
    await Promise.all(servers.map((server) => server.start()));
    const [admin, { key }] = [await servers[0].addMember(), await servers[0].addSite()];
    const dice = new Dice(`${SEED} nodes`);
    const pickServer = () => dice.pick(servers).url;
    const [anyApi, approver] = [() => new Api(pickServer(), admin.token), new Approver(pickServer)];
    const policy = { approvers: [await approver.signIn(admin)] };
    await anyApi().request("PUT", `/sites/${key}/policies`, { name: "approval", policy });
    const stage = { browser, host, site: key, approver, pickServer, anyApi };
    for (let round = 0; round < ROUNDS; round++) await playRound(round, servers, stage, count);
  } finally {
    await Promise.all(servers.map((server) => server.dispose()));
  }
  console.log(Object.fromEntries(Object.entries(counts).sort()));
  expect(counts["call: ok"]).toBeGreaterThan((ROUNDS * CALLS_PER_ROUND) / 2);
  expect(counts["call: interrupted server_restarted"], "a kill struck calls in flight").toBeGreaterThan(0);
  for (const wait of WAITS) {
    const endings = ["given: ok", "declined: refused declined", "unanswered: refused server_restarted"];
    expect(Object.keys(counts)).toEqual(expect.arrayContaining(endings.map((ending) => `${wait} ${ending}`)));
  }
}

test.describe.configure({ timeout: ROUNDS * 120_000 });

test("one server on SQLite keeps its promises", ({ browser, host }) => play([new Server()], { browser, host }));

test("three servers on PostgreSQL and NATS keep their promises", async ({ browser, host }) => {
  const services = await startServices();
  const servers = [1, 2, 3].map(() => new Server({ PAGEHAND_NATS: services.nats }, services.database));
  await play(servers, { browser, host }).finally(services.stop);
});
