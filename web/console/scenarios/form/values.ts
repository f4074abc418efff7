// A scenario as its form holds it. JSON stays text until it is saved, so that half-typed work survives a reload.

import { ApiError } from "../../api/client";
import type { Manifest, ScenarioContent } from "../../api/types";
import type { Labels } from "../../editing/fields";
import { isObject, type JsonObject } from "../../ui/json";

type ScenarioFunction = NonNullable<ScenarioContent["functions"]>[number];
type Channel = NonNullable<NonNullable<ScenarioContent["visitor"]>["channel"]>;

export type ScenarioValues = ReturnType<typeof read>;
export type FunctionValues = ReturnType<typeof readFunction>;
export type AnswerValues = FunctionValues["answers"][number];
export type RequestValues = ScenarioValues["requests"][number];

export const LABELS: Labels<ScenarioValues> = {
  name: "Name",
  messages: "Messages",
  calls: "It calls",
  never: "It never calls",
  contains: "Its answers contain",
  excludes: "Its answers do not contain",
  articles: "It finds the articles",
  judged: "A model judges that",
  handoff: "It hands off to a person",
  functions: "The page's functions",
  requests: "Your backend's answers",
  channel: "Channel",
  language: "Language",
  userId: "Signed in with the user id",
  userName: "The user's name",
  userEmail: "The user's e-mail address",
  userData: "The user's other data",
  unverified: "What the page says of them",
  pageUrl: "The page's address",
  pageTitle: "The page's title",
  teamAway: "Nobody on the team is available",
};

const json = (value: unknown) => (value === undefined || value === null ? "" : JSON.stringify(value, null, 2));
const fields = (object: object = {}) => (Object.keys(object).length > 0 ? JSON.stringify(object) : "");

export function readFunction(declared: ScenarioFunction | Manifest) {
  const { name, description, parameters, callers, sensitive, ready_made } = declared;
  const { answers = [], result, error } = declared as ScenarioFunction;
  return {
    name,
    description: description ?? "",
    parameters: json(parameters),
    callers: callers ?? null,
    sensitive: sensitive ?? false,
    readyMade: ready_made ?? false,
    result: json(result),
    error: error ?? "",
    answers: answers.map((answer) => ({
      arguments: fields(answer.arguments),
      result: json(answer.result),
      error: answer.error ?? "",
      declined: answer.declined ?? false,
    })),
  };
}

export function read(scenario: ScenarioContent) {
  const { name, messages, functions = [], requests = [], visitor = {}, team_away, expect = {} } = scenario;
  const lines = (texts: string[] = []) => texts.join("\n");
  return {
    name,
    messages,
    calls: (expect.calls ?? []).map((call) => ({ name: call.name, arguments: fields(call.arguments) })),
    never: lines(expect.never),
    contains: lines(expect.contains),
    excludes: lines(expect.excludes),
    articles: lines(expect.articles),
    judged: lines(expect.judged),
    handoff: String(expect.handoff ?? ""),
    functions: functions.map(readFunction),
    requests: requests.map(({ method, url, status, body }) => ({
      method: method ?? "",
      url: url ?? "",
      status: String(status ?? ""),
      body: json(body),
    })),
    channel: (visitor.channel ?? "") as string,
    language: visitor.language ?? "",
    userId: visitor.user?.id ?? "",
    userName: visitor.user?.name ?? "",
    userEmail: visitor.user?.email ?? "",
    userData: fields(visitor.user?.data),
    unverified: fields(visitor.unverified),
    pageUrl: visitor.page_url ?? "",
    pageTitle: visitor.page_title ?? "",
    teamAway: team_away ?? false,
  };
}

/** As the server would give it, since nothing was sent and a repeat cannot help. */
const refusal = (message: string) => new ApiError(400, message);

function parse(text: string, what: string): unknown {
  try {
    return text.trim() ? JSON.parse(text) : null;
  } catch (error) {
    throw refusal(`${what} must be JSON, with any text in double quotes. ${(error as Error).message}`);
  }
}

function parseObject(text: string, what: string): JsonObject {
  const value = parse(text, what) ?? {};
  if (!isObject(value)) throw refusal(`${what} must be a JSON object, such as {"orderId": "A1042"}.`);
  return value;
}

function writeFunction(values: FunctionValues): ScenarioFunction {
  const { name, description, parameters, callers, sensitive, readyMade, result, error, answers } = values;
  return {
    name,
    description,
    parameters: parameters.trim() ? parseObject(parameters, `The parameters of ${name}`) : null,
    callers,
    sensitive,
    ready_made: readyMade,
    result: parse(result, `The result of ${name}`),
    error: error || null,
    answers: answers.map((answer, place) => ({
      arguments: parseObject(answer.arguments, `The arguments in answer ${place + 1} of ${name}`),
      result: parse(answer.result, `The result in answer ${place + 1} of ${name}`),
      error: answer.error || null,
      declined: answer.declined,
    })),
  };
}

/** Rows that were left empty are dropped. It throws what cannot be read. */
export function write(values: ScenarioValues, before?: ScenarioContent) {
  // A text that came through the API may have a line break, which must not split it while its field is untouched.
  const lines = (list: "never" | "contains" | "excludes" | "articles" | "judged") => {
    const had = before?.expect?.[list];
    return had?.join("\n") === values[list] ? had : values[list].split("\n").filter((line) => line.trim());
  };
  const { userId, userName, userEmail, userData } = values;
  if (!userId && (userName || userEmail || userData)) throw refusal("A visitor who is signed in needs a user id.");
  const data = parseObject(userData, "The user's other data");
  return {
    name: values.name,
    messages: values.messages.filter((message) => message.trim()),
    functions: values.functions.map(writeFunction),
    requests: values.requests.map(({ method, url, status, body }, place) => ({
      method: method || null,
      url,
      status: status ? Number(status) : null,
      body: parse(body, `The body in your backend's answer ${place + 1}`),
    })),
    visitor: {
      channel: (values.channel || null) as Channel | null,
      language: values.language || null,
      user: userId ? { id: userId, name: userName || null, email: userEmail || null, data } : null,
      unverified: parseObject(values.unverified, "What the page says of the visitor"),
      page_url: values.pageUrl || null,
      page_title: values.pageTitle || null,
    },
    team_away: values.teamAway,
    expect: {
      calls: values.calls
        .filter((call) => call.name.trim() || call.arguments.trim())
        .map(({ name, arguments: text }) => ({ name, arguments: parseObject(text, `The arguments of ${name}`) })),
      never: lines("never"),
      contains: lines("contains"),
      excludes: lines("excludes"),
      articles: lines("articles"),
      judged: lines("judged"),
      handoff: values.handoff ? values.handoff === "true" : null,
    },
  };
}

/** For choosing between two admins' values. */
export function show(field: string, value: unknown): string | undefined {
  if (field === "handoff") return value ? (value === "true" ? "Yes" : "No") : "Either will do";
  if (!Array.isArray(value)) return undefined;
  return value.map((row) => (isObject(row) ? describe(row) : row)).join("\n\n");
}

function describe(row: JsonObject): string {
  const part = (value: unknown) => (Array.isArray(value) ? JSON.stringify(value) : value);
  return Object.entries(row)
    .flatMap(([name, value]) => (value && String(value) ? `${name}: ${part(value)}` : []))
    .join("\n");
}
