import protobuf from "protobufjs";

// The parts of OTLP that we read and write. Signals share one shape down to their records, so they share these types.
const DEFINITION = `syntax = "proto3";
  message AnyValue {
    oneof value {
      string string_value = 1; bool bool_value = 2; int64 int_value = 3; double double_value = 4;
      ArrayValue array_value = 5; KeyValueList kvlist_value = 6; bytes bytes_value = 7;
    }
    // Ours, in storage only: see packing/packer.ts.
    bytes shared_hash = 100; uint32 kept_bytes = 101; bytes added_bytes = 102;
    uint64 base_serial = 103; uint64 text_serial = 104; string added_text = 105;
  }
  message ArrayValue { repeated AnyValue values = 1; }
  message KeyValueList { repeated KeyValue values = 1; }
  message KeyValue {
    string key = 1; AnyValue value = 2;
    // Ours, in storage only: see usual-keys.ts.
    optional uint32 key_number = 12;
  }
  message Resource { repeated KeyValue attributes = 1; uint32 dropped_attributes_count = 2; }
  message Scope { string name = 1; string version = 2; repeated KeyValue attributes = 3; uint32 dropped_attributes_count = 4; }

  enum SpanKind {
    SPAN_KIND_UNSPECIFIED = 0; SPAN_KIND_INTERNAL = 1; SPAN_KIND_SERVER = 2;
    SPAN_KIND_CLIENT = 3; SPAN_KIND_PRODUCER = 4; SPAN_KIND_CONSUMER = 5;
  }
  enum StatusCode { STATUS_CODE_UNSET = 0; STATUS_CODE_OK = 1; STATUS_CODE_ERROR = 2; }
  message Status { string message = 2; StatusCode code = 3; }
  message Event { fixed64 time_unix_nano = 1; string name = 2; repeated KeyValue attributes = 3; uint32 dropped_attributes_count = 4; }
  message Link {
    bytes trace_id = 1; bytes span_id = 2; string trace_state = 3; repeated KeyValue attributes = 4;
    uint32 dropped_attributes_count = 5; fixed32 flags = 6;
  }
  message Span {
    bytes trace_id = 1; bytes span_id = 2; string trace_state = 3; bytes parent_span_id = 4; string name = 5;
    SpanKind kind = 6; fixed64 start_time_unix_nano = 7; fixed64 end_time_unix_nano = 8; repeated KeyValue attributes = 9;
    uint32 dropped_attributes_count = 10; repeated Event events = 11; uint32 dropped_events_count = 12;
    repeated Link links = 13; uint32 dropped_links_count = 14; Status status = 15; fixed32 flags = 16;
  }
  message ScopeSpans { Scope scope = 1; repeated Span spans = 2; string schema_url = 3; }
  message ResourceSpans { Resource resource = 1; repeated ScopeSpans scope_spans = 2; string schema_url = 3; }
  message TracesRequest { repeated ResourceSpans resource_spans = 1; }
  message TracesPartialSuccess { int64 rejected_spans = 1; string error_message = 2; }
  message TracesResponse { TracesPartialSuccess partial_success = 1; }

  message LogRecord {
    fixed64 time_unix_nano = 1; uint32 severity_number = 2; string severity_text = 3; AnyValue body = 5;
    repeated KeyValue attributes = 6; uint32 dropped_attributes_count = 7; fixed32 flags = 8; bytes trace_id = 9;
    bytes span_id = 10; fixed64 observed_time_unix_nano = 11; string event_name = 12;
  }
  message ScopeLogs { Scope scope = 1; repeated LogRecord log_records = 2; string schema_url = 3; }
  message ResourceLogs { Resource resource = 1; repeated ScopeLogs scope_logs = 2; string schema_url = 3; }
  message LogsRequest { repeated ResourceLogs resource_logs = 1; }
  message LogsPartialSuccess { int64 rejected_log_records = 1; string error_message = 2; }
  message LogsResponse { LogsPartialSuccess partial_success = 1; }

  message Sender { Resource resource = 1; Scope scope = 2; }
  message RpcStatus { int32 code = 1; string message = 2; }`;

const { root } = protobuf.parse(DEFINITION);
root.resolveAll();

export const messageType = (name: string): protobuf.Type => root.lookupType(name);

export type Signal = "traces" | "logs";

export const SIGNALS = {
  traces: {
    request: messageType("TracesRequest"),
    record: messageType("Span"),
    response: messageType("TracesResponse"),
    rejectedField: "rejectedSpans",
  },
  logs: {
    request: messageType("LogsRequest"),
    record: messageType("LogRecord"),
    response: messageType("LogsResponse"),
    rejectedField: "rejectedLogRecords",
  },
} as const;

/** The input breaks the protocol. Sending it again cannot help. */
export class MalformedError extends Error {}

/** The input is valid, and more than one request may hold. */
export class TooLargeError extends Error {}
