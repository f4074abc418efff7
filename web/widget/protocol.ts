// The wire types, generated from `src/protocol`.

import type { components } from "../shared/api.generated";

type Schemas = components["schemas"];

export type Answer = Schemas["Answer"];
export type Attachment = Schemas["Attachment"];
export type Author = Schemas["Author"];
export type CallerKind = Schemas["CallerKind"];
export type Cursor = Schemas["Cursor"];
export type Declaration = Schemas["Declaration"];
export type Declarations = Schemas["Declarations"];
export type FromPage = Schemas["FromPage"];
export type GrantEnd = Schemas["GrantEnd"];
export type Invocation = Schemas["Invocation"];
export type Language = Schemas["Language"];
export type Outlook = Schemas["Outlook"];
export type PageOutcome = Schemas["PageOutcome"];
export type Setup = Schemas["WidgetSetup"];
export type ToPage = Schemas["ToPage"];
export type VisitorCall = Schemas["VisitorCall"];
export type VisitorEntry = Schemas["VisitorEntry"];

export type Frame<Type> = Extract<FromPage | ToPage, { type: Type }>;

export const PROTOCOL_VERSION = 1;
