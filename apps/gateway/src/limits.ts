/** The largest request body, in bytes. */
export const BODY_LIMIT = 5_000_000;

/** How deep arrays and objects may nest in a JSON body. An invoice in a batch needs about ten levels. */
export const JSON_DEPTH_LIMIT = 64;
