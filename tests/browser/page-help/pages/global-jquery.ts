// jQuery UI's file looks for this as it loads.

import jQuery from "jquery";

Object.assign(window, { jQuery });
