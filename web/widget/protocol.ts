// The wire types, generated from `src/protocol`.

import type { components } from "../shared/api.generated";

type Schemas = components["schemas"];

export type Appearance = Schemas["Appearance"];
export type Author = Schemas["Author"];
export type CallerKind = Schemas["CallerKind"];
export type Cursor = Schemas["Cursor"];
export type Declaration = Schemas["Declaration"];
export type Declarations = Schemas["Declarations"];
export type FromPage = Schemas["FromPage"];
export type Invocation = Schemas["Invocation"];
export type PageOutcome = Schemas["PageOutcome"];
export type ToPage = Schemas["ToPage"];
export type VisitorCall = Schemas["VisitorCall"];
export type VisitorEntry = Schemas["VisitorEntry"];

export type Frame<Type> = Extract<FromPage | ToPage, { type: Type }>;

export const PROTOCOL_VERSION = 1;
