import { plan as click } from "./click";
import { plan as fill_field } from "./fill-field";
import { plan as go_to } from "./go-to";
import type { Name } from "./manifests";
import { plan as get_page_info } from "./page-info";
import { plan as press_key } from "./press-key";
import { plan as read_page } from "./read-page";
import type { Planner } from "./ready-made";
import { plan as scroll_to } from "./scroll-to";
import { plan as share_page } from "./share-page";

/** Diagnostics watch the page from its start, so they are in the first script, and need no plan. */
export const PLANS: Record<Exclude<Name, "get_client_diagnostics">, Planner> = {
  get_page_info,
  read_page,
  click,
  press_key,
  scroll_to,
  fill_field,
  go_to,
  share_page,
};
