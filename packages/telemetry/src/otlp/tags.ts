import { FIXED64, LENGTH, tag, VARINT } from "./cursor.ts";

// Field tags of the messages in messages.ts, for the code that walks their bytes.

const sized = (field: number) => tag(field, LENGTH);

/** In a request: a resource's group. In that and in a scope's group: the resource or scope, and then its members. */
export const GROUP = sized(1);
export const GROUP_HEAD = sized(1);
export const GROUP_MEMBER = sized(2);
export const LIST_ITEM = sized(1);

export const KEY = sized(1);
export const VALUE = sized(2);
/** Ours, in storage only, in place of a key: see usual-keys.ts. */
export const KEY_NUMBER = tag(12, VARINT);

export const STRING_VALUE = sized(1);
export const BOOL_VALUE = tag(2, VARINT);
export const INT_VALUE = tag(3, VARINT);
export const DOUBLE_VALUE = tag(4, FIXED64);
export const ARRAY_VALUE = sized(5);
export const KVLIST_VALUE = sized(6);
export const BYTES_VALUE = sized(7);
export const SHARED_HASH = sized(100);
/** Format 1 continued only a chunk's own last long text under the same key. */
export const KEPT_BYTES = tag(101, VARINT);
export const ADDED_BYTES = sized(102);
export const BASE_TEXT_SERIAL = tag(103, VARINT);
export const TEXT_SERIAL = tag(104, VARINT);
export const ADDED_TEXT = sized(105);

/** Ours, in storage only, before a chunk's records and within one of them: see packing/repeats.ts. */
export const SERIAL = tag(100, VARINT);
export const BASE_SERIAL = tag(101, VARINT);
export const PATCH = sized(100);

export const SPAN_TRACE_ID = sized(1);
export const SPAN_ID = sized(2);
export const SPAN_PARENT_ID = sized(4);
export const SPAN_NAME = sized(5);
export const SPAN_KIND = tag(6, VARINT);
export const SPAN_START = tag(7, FIXED64);
export const SPAN_END = tag(8, FIXED64);
export const SPAN_ATTRIBUTE = sized(9);
export const SPAN_DROPPED = tag(10, VARINT);
export const SPAN_EVENT = sized(11);
export const SPAN_LINK = sized(13);
export const SPAN_STATUS = sized(15);

export const STATUS_MESSAGE = sized(2);
export const STATUS_CODE = tag(3, VARINT);

export const EVENT_TIME = tag(1, FIXED64);
export const EVENT_NAME = sized(2);
export const EVENT_ATTRIBUTE = sized(3);
export const LINK_ATTRIBUTE = sized(4);

export const LOG_TIME = tag(1, FIXED64);
export const LOG_BODY = sized(5);
export const LOG_ATTRIBUTE = sized(6);
export const LOG_TRACE_ID = sized(9);
export const LOG_SPAN_ID = sized(10);
export const LOG_OBSERVED_TIME = tag(11, FIXED64);
export const LOG_EVENT_NAME = sized(12);

export const SENDER_RESOURCE = sized(1);
export const SENDER_SCOPE = sized(2);
export const RESOURCE_ATTRIBUTE = sized(1);
export const SCOPE_NAME = sized(1);
export const SCOPE_VERSION = sized(2);
export const SCOPE_ATTRIBUTE = sized(3);
