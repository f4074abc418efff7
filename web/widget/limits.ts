// The limits that a page checks. The server checks them again: see `src/protocol/limits.rs`.

export const FUNCTIONS_PER_PAGE = 32;
export const MANIFESTS_BYTES = 65_536;
export const FUNCTION_NAME_CHARS = 128;
export const DESCRIPTION_CHARS = 2_000;
export const REGISTERED_DESCRIPTION_CHARS = 500;
export const RESULT_BYTES = 16_384;
export const ERROR_MESSAGE_CHARS = 1_000;
export const MESSAGE_CHARS = 10_000;
export const FILES_PER_MESSAGE = 5;
export const LOCALE_CHARS = 35;
export const EVENT_NAME_CHARS = 128;
export const PAGE_DATA_BYTES = 16_384;
export const UNSENT_ITEMS = 500;
