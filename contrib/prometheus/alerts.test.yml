# Tests of the rules in alerts.yml. Run them with: promtool test rules alerts.test.yml
# Each alert fires for the instance "bad", and not for "good".
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - series: 'up{job="gputop-qos",instance="bad"}'
        values: 0x40
      - series: 'up{job="gputop-qos",instance="good"}'
        values: 1x40
    alert_rule_test:
      - eval_time: 38m
        alertname: GputopQosDown
        exp_alerts:
          - exp_labels: {job: "gputop-qos", instance: "bad", severity: "critical"}
            exp_annotations:
              summary: "No metrics from bad"
              description: "serve is down or stuck, so nothing keeps offline work out of the service's way."

  - interval: 1m
    input_series:
      - series: 'gputop_qos_simulated{instance="bad"}'
        values: 1x40
      - series: 'gputop_qos_simulated{instance="good"}'
        values: 0x40
    alert_rule_test:
      - eval_time: 38m
        alertname: GputopQosSimulated
        exp_alerts:
          - exp_labels: {instance: "bad", severity: "warning"}
            exp_annotations:
              summary: "bad reports a simulated node"
              description: "Take --demo off its command line."

  - interval: 1m
    input_series:
      - series: 'gputop_qos_slo_met{metric="ttft",objective="p99<80ms",instance="bad"}'
        values: 0x40
      - series: 'gputop_qos_slo_met{metric="ttft",objective="p99<80ms",instance="good"}'
        values: 0 0 0 1 0 0 0 1 0 0 0 1 0 0 0 1 0 0 0 1 0 0 0 1 0 0 0 1 0 0 0 1 0 0 0 1 0 0 0 1 0
      - series: 'gputop_qos_slo_met{metric="ttft",objective="p99<80ms",service="chat",instance="bad"}'
        values: 0x40
    alert_rule_test:
      - eval_time: 38m
        alertname: GputopQosSloMissed
        exp_alerts:
          - exp_labels: {metric: "ttft", objective: "p99<80ms", service: "chat", instance: "bad", severity: "critical"}
            exp_annotations:
              summary: "chat on bad misses ttft p99<80ms"
              description: "Open the console there, and compare the latency running against held."
          - exp_labels: {metric: "ttft", objective: "p99<80ms", instance: "bad", severity: "critical"}
            exp_annotations:
              summary: "bad misses ttft p99<80ms"
              description: "Open the console there, and compare the latency running against held."

  - interval: 1m
    input_series:
      - series: 'gputop_qos_governor_alarm{instance="bad"}'
        values: 1x40
      - series: 'gputop_qos_governor_alarm{instance="good"}'
        values: 0x40
      - series: 'gputop_qos_service_alarm{service="chat",instance="bad"}'
        values: 0x40
      - series: 'gputop_qos_governor_alarm{instance="bad-service"}'
        values: 1x40
      - series: 'gputop_qos_service_alarm{service="chat",instance="bad-service"}'
        values: 1x40
    alert_rule_test:
      - eval_time: 38m
        alertname: GputopQosGovernorAlarm
        exp_alerts:
          - exp_labels: {service: "chat", instance: "bad-service", severity: "warning"}
            exp_annotations:
              summary: "The governor on bad-service needs a look for chat"
              description: "gputop-qos governor status says why."
          - exp_labels: {instance: "bad", severity: "warning"}
            exp_annotations:
              summary: "The governor on bad needs a look"
              description: "gputop-qos governor status says why."

  - interval: 1m
    input_series:
      - series: 'gputop_qos_service_processes{service="chat",instance="bad"}'
        values: 0x40
      - series: 'gputop_qos_service_processes{service="chat",instance="good"}'
        values: 1x30 0x10
    alert_rule_test:
      - eval_time: 38m
        alertname: GputopQosServiceAbsent
        exp_alerts:
          - exp_labels: {service: "chat", instance: "bad", severity: "warning"}
            exp_annotations:
              summary: "chat on bad has no GPU process"
              description: "It is down, or its section of the configuration fits nothing, so nothing protects it."

  - interval: 1m
    input_series:
      - series: 'gputop_qos_governor_state{state="off",instance="bad"}'
        values: 1x40
      - series: 'gputop_qos_governor_state{state="off",instance="good"}'
        values: 1x40
      - series: 'gputop_qos_job_held{role="online",instance="bad"}'
        values: 0x40
      - series: 'gputop_qos_job_held{role="online",instance="good"}'
        values: 0x40
      - series: 'gputop_qos_job_held{role="offline",instance="bad"}'
        values: 0x40
    alert_rule_test:
      - eval_time: 38m
        alertname: GputopQosGovernorOff
        exp_alerts:
          - exp_labels: {state: "off", instance: "bad", severity: "warning"}
            exp_annotations:
              summary: "The governor on bad is off beside offline work"
              description: "gputop-qos governor on turns it back on."

  - interval: 1m
    input_series:
      - series: 'gputop_qos_governor_failures_total{instance="bad"}'
        values: 0+1x40
      - series: 'gputop_qos_governor_failures_total{instance="good"}'
        values: 7x40
    alert_rule_test:
      - eval_time: 38m
        alertname: GputopQosTogglesFail
        exp_alerts:
          - exp_labels: {instance: "bad", severity: "warning"}
            exp_annotations:
              summary: "Suspends or resumes fail on bad"
              description: "See the log of serve, dmesg and gputop-qos doctor."

  - interval: 1m
    input_series:
      - series: 'gputop_qos_toggle_duration_seconds_bucket{le="0.01",instance="bad"}'
        values: 0+10x40
      - series: 'gputop_qos_toggle_duration_seconds_bucket{le="0.01",instance="good"}'
        values: 0+100x40
      - series: 'gputop_qos_toggle_duration_seconds_bucket{le="0.1",instance="bad"}'
        values: 0+100x40
      - series: 'gputop_qos_toggle_duration_seconds_bucket{le="0.1",instance="good"}'
        values: 0+100x40
      - series: 'gputop_qos_toggle_duration_seconds_bucket{le="+Inf",instance="bad"}'
        values: 0+100x40
      - series: 'gputop_qos_toggle_duration_seconds_bucket{le="+Inf",instance="good"}'
        values: 0+100x40
    alert_rule_test:
      - eval_time: 38m
        alertname: GputopQosTogglesSlow
        exp_alerts:
          - exp_labels: {instance: "bad", severity: "warning"}
            exp_annotations:
              summary: "Toggles on bad take over 20 ms"
              description: "Each one stalls the online service too. Consider --linger."

  - interval: 1m
    input_series:
      - series: 'gputop_qos_governor_held_seconds_total{instance="bad"}'
        values: 0+59x40
      - series: 'gputop_qos_governor_held_seconds_total{instance="good"}'
        values: 0+40x40
      - series: 'gputop_qos_governor_governed_seconds_total{instance="bad"}'
        values: 0+60x40
      - series: 'gputop_qos_governor_governed_seconds_total{instance="good"}'
        values: 0+60x40
    alert_rule_test:
      - eval_time: 38m
        alertname: GputopQosOfflineStarved
        exp_alerts:
          - exp_labels: {instance: "bad", severity: "warning"}
            exp_annotations:
              summary: "Offline jobs on bad run under 5% of the time"
              description: "They keep their VRAM while held. Requeue them elsewhere."

  - interval: 1m
    input_series:
      - series: 'gputop_qos_job_hold_age_seconds{workload="slurm:8812",instance="bad"}'
        values: 0+60x40
      - series: 'gputop_qos_job_hold_age_seconds{workload="slurm:8812",instance="good"}'
        values: 25x40
    alert_rule_test:
      - eval_time: 38m
        alertname: GputopQosLongHold
        exp_alerts:
          - exp_labels: {workload: "slurm:8812", instance: "bad", severity: "warning"}
            exp_annotations:
              summary: "slurm:8812 on bad has been held for over 15 minutes"
              description: "gputop-qos snapshot shows who holds it, and gputop-qos resume ends the hold."

  - interval: 1m
    input_series:
      - series: 'gputop_qos_job_processes{workload="slurm:8812",state="stalled",instance="bad"}'
        values: 1x40
      - series: 'gputop_qos_job_processes{workload="slurm:8812",state="stalled",instance="good"}'
        values: 0x40
    alert_rule_test:
      - eval_time: 38m
        alertname: GputopQosJobStalled
        exp_alerts:
          - exp_labels: {workload: "slurm:8812", state: "stalled", instance: "bad", severity: "warning"}
            exp_annotations:
              summary: "slurm:8812 on bad has a backlog and makes no progress"
              description: "Nobody holds it. Open its queues in the console."

  - interval: 1m
    input_series:
      - series: 'gputop_qos_job_qps_in_error{workload="slurm:8812",instance="bad"}'
        values: 2x40
      - series: 'gputop_qos_job_qps_in_error{workload="slurm:8812",instance="good"}'
        values: 0x40
    alert_rule_test:
      - eval_time: 38m
        alertname: GputopQosQpsInError
        exp_alerts:
          - exp_labels: {workload: "slurm:8812", instance: "bad", severity: "critical"}
            exp_annotations:
              summary: "slurm:8812 on bad has queue pairs in ERR"
              description: "Its collectives will fail. See the console's RDMA view and gputop-qos rdma-probe."

  - interval: 1m
    input_series:
      - series: 'gputop_qos_rdma_port_active{device="mlx5_0",instance="bad"}'
        values: 1 0x40
      - series: 'gputop_qos_rdma_port_active{device="mlx5_0",instance="good"}'
        values: 0x40
    alert_rule_test:
      - eval_time: 38m
        alertname: GputopQosRdmaPortDown
        exp_alerts:
          - exp_labels: {device: "mlx5_0", instance: "bad", severity: "warning"}
            exp_annotations:
              summary: "mlx5_0 on bad is no longer active"
              description: "Check the link and its switch port."

  - interval: 1m
    input_series:
      - series: 'gputop_qos_source_state{source="kfd",state="ok",instance="bad"}'
        values: 1 0x40
      - series: 'gputop_qos_source_state{source="kfd",state="ok",instance="good"}'
        values: 0x40
    alert_rule_test:
      - eval_time: 38m
        alertname: GputopQosSourceLost
        exp_alerts:
          - exp_labels: {source: "kfd", state: "ok", instance: "bad", severity: "warning"}
            exp_annotations:
              summary: "bad has lost the source kfd"
              description: "The log of serve gives the cause and the fix."
