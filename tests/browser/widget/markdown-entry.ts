// The renderer on its own, for tests with more texts than a chat could draw in time.

import { renderMarkdown } from "../../../web/shared/markdown";

Object.assign(window, { renderMarkdown });
