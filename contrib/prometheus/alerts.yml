# Prometheus alert rules for `gputop-qos serve`. They assume a scrape job named gputop-qos.
# docs/fleet.md lists the metrics.
groups:
  - name: gputop-qos
    rules:
      - alert: GputopQosDown
        expr: up{job="gputop-qos"} == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "No metrics from {{ $labels.instance }}"
          description: "serve is down or stuck, so nothing keeps offline work out of the service's way."

      - alert: GputopQosSimulated
        expr: gputop_qos_simulated == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} reports a simulated node"
          description: "Take --demo off its command line."

      - alert: GputopQosSloMissed
        expr: gputop_qos_slo_met == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ with $labels.service }}{{ . }} on {{ end }}{{ $labels.instance }} misses {{ $labels.metric }} {{ $labels.objective }}"
          description: "Open the console there, and compare the latency running against held."

      - alert: GputopQosGovernorAlarm
        expr: >-
          gputop_qos_service_alarm == 1
          or on (instance) gputop_qos_governor_alarm == 1
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "The governor on {{ $labels.instance }} needs a look{{ with $labels.service }} for {{ . }}{{ end }}"
          description: "gputop-qos governor status says why."

      - alert: GputopQosServiceAbsent
        expr: gputop_qos_service_processes == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.service }} on {{ $labels.instance }} has no GPU process"
          description: "It is down, or its section of the configuration fits nothing, so nothing protects it."

      - alert: GputopQosGovernorOff
        expr: >-
          gputop_qos_governor_state{state="off"} == 1
          and on (instance) gputop_qos_job_held{role="offline"}
          and on (instance) gputop_qos_job_held{role="online"}
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "The governor on {{ $labels.instance }} is off beside offline work"
          description: "gputop-qos governor on turns it back on."

      - alert: GputopQosTogglesFail
        expr: increase(gputop_qos_governor_failures_total[10m]) >= 3
        labels:
          severity: warning
        annotations:
          summary: "Suspends or resumes fail on {{ $labels.instance }}"
          description: "See the log of serve, dmesg and gputop-qos doctor."

      - alert: GputopQosTogglesSlow
        expr: >-
          histogram_quantile(0.9, rate(gputop_qos_toggle_duration_seconds_bucket[10m])) > 0.02
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Toggles on {{ $labels.instance }} take over 20 ms"
          description: "Each one stalls the online service too. Consider --linger."

      - alert: GputopQosOfflineStarved
        expr: >-
          rate(gputop_qos_governor_held_seconds_total[15m])
          > 0.95 * rate(gputop_qos_governor_governed_seconds_total[15m])
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Offline jobs on {{ $labels.instance }} run under 5% of the time"
          description: "They keep their VRAM while held. Requeue them elsewhere."

      - alert: GputopQosLongHold
        expr: gputop_qos_job_hold_age_seconds > 900
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.workload }} on {{ $labels.instance }} has been held for over 15 minutes"
          description: "gputop-qos snapshot shows who holds it, and gputop-qos resume ends the hold."

      - alert: GputopQosJobStalled
        expr: gputop_qos_job_processes{state="stalled"} > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.workload }} on {{ $labels.instance }} has a backlog and makes no progress"
          description: "Nobody holds it. Open its queues in the console."

      - alert: GputopQosQpsInError
        expr: gputop_qos_job_qps_in_error > 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.workload }} on {{ $labels.instance }} has queue pairs in ERR"
          description: "Its collectives will fail. See the console's RDMA view and gputop-qos rdma-probe."

      - alert: GputopQosRdmaPortDown
        expr: >-
          gputop_qos_rdma_port_active == 0
          and max_over_time(gputop_qos_rdma_port_active[1d]) == 1
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} is no longer active"
          description: "Check the link and its switch port."

      - alert: GputopQosSourceLost
        expr: >-
          gputop_qos_source_state{state="ok"} == 0
          and max_over_time(gputop_qos_source_state{state="ok"}[1d]) == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has lost the source {{ $labels.source }}"
          description: "The log of serve gives the cause and the fix."
