<clickhouse>
  <!-- Left on, the server's own logs outgrow the data, and some hold the text of queries, ids of users included. -->
  <logger>
    <level>warning</level>
    <size>20M</size>
    <count>3</count>
  </logger>
  <aggregated_zookeeper_log remove="1"/>
  <asynchronous_insert_log remove="1"/>
  <asynchronous_metric_log remove="1"/>
  <background_schedule_pool_log remove="1"/>
  <error_log remove="1"/>
  <metric_log remove="1"/>
  <opentelemetry_span_log remove="1"/>
  <part_log remove="1"/>
  <processors_profile_log remove="1"/>
  <query_log remove="1"/>
  <query_metric_log remove="1"/>
  <query_thread_log remove="1"/>
  <query_views_log remove="1"/>
  <text_log remove="1"/>
  <trace_log remove="1"/>

  <send_crash_reports>
    <enabled>false</enabled>
  </send_crash_reports>
</clickhouse>
