// Puts the reading half of page help on a page by itself, for tests of it that need no server and no conversation.

import { labelOf, visibleElements } from "../../../web/functions/elements";
import { watchChanges } from "../../../web/functions/page/changes";
import { actionableItems } from "../../../web/functions/page/items";
import { resolve } from "../../../web/functions/page/refs";
import { isPrivate, isSafe, mustConfirm, setRegions } from "../../../web/functions/page/regions";
import { supplied } from "../../../web/functions/page/typed";
import { plan as pageInfo } from "../../../web/functions/page-info";
import { plan as readPage } from "../../../web/functions/read-page";

const probe = {
  read: (input = {}) => readPage(input).run(),
  info: () => pageInfo().run(),
  labels: () => visibleElements().map(labelOf),
  ...{ actionableItems, watchChanges, resolve, supplied, setRegions, isPrivate, isSafe, mustConfirm },
};

Object.assign(window, { probe });
