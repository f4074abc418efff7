//! What the doctor says of a site's functions and its draft.

use super::*;
