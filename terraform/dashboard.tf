locals {
  gauge_chart = { period = local.gauge_period, aligner = "ALIGN_MAX", reducer = "REDUCE_MAX", plot = "LINE" }
  count_chart = { period = "3600s", aligner = "ALIGN_SUM", reducer = "REDUCE_SUM", plot = "STACKED_BAR" }

  charts = [
    merge(local.gauge_chart, {
      title   = "Age of the newest promoted day"
      filters = [local.series.newest_promoted_age_seconds]
      by      = ["metric.label.feed", "metric.label.stream"]
    }),
    merge(local.gauge_chart, {
      title   = "Datasets in quarantine"
      filters = [local.series.quarantine_backlog]
      by      = ["metric.label.feed", "metric.label.stream"]
    }),
    merge(local.count_chart, {
      title   = "Datasets discovered"
      filters = [local.series.datasets_discovered]
      by      = ["metric.label.deployment"]
    }),
    merge(local.count_chart, {
      title   = "Outcomes"
      filters = [local.series.outcome]
      by      = ["metric.label.state"]
    }),
    merge(local.count_chart, {
      title   = "Checks that warned or failed"
      filters = [for filter in [local.series.check, local.series.job_check] : "${filter} AND metric.labels.status=one_of(\"warn\", \"fail\")"]
      by      = ["metric.label.check", "metric.label.status"]
    }),
    merge(local.count_chart, {
      title   = "Mean lines of a dataset, by class"
      filters = [local.series.lines, local.series.job_lines]
      by      = ["metric.label.class"]
      reducer = "REDUCE_MEAN"
    }),
    merge(local.count_chart, {
      title   = "Stage time, 99th percentile (the timeout is ${local.timeout_seconds} s)"
      filters = [local.series.stage]
      by      = ["metric.label.stage"]
      reducer = "REDUCE_PERCENTILE_99"
      plot    = "LINE"
    }),
    merge(local.count_chart, {
      title   = "Stage time in a job, 99th percentile (the timeout is ${local.job.timeout_seconds} s)"
      filters = [local.series.job_stage]
      by      = ["metric.label.stage"]
      reducer = "REDUCE_PERCENTILE_99"
      plot    = "LINE"
    }),
    merge(local.count_chart, {
      title   = "Failed deliveries and jobs"
      filters = [local.series.failed, local.series.job_failed]
      by      = ["metric.label.stage"]
    }),
    merge(local.gauge_chart, {
      title   = "Messages waiting"
      filters = [for name, filter in local.series : filter if startswith(name, "waiting_")]
      by      = ["resource.label.subscription_id"]
      period  = "300s"
    }),
  ]
}

resource "google_monitoring_dashboard" "overview" {
  project = local.project

  dashboard_json = jsonencode({
    displayName = "tickgate (${var.name})"
    gridLayout = {
      columns = "2"
      widgets = [for chart in local.charts : {
        title = chart.title
        xyChart = {
          dataSets = [for filter in chart.filters : {
            plotType           = chart.plot
            targetAxis         = "Y1"
            minAlignmentPeriod = chart.period
            timeSeriesQuery = {
              timeSeriesFilter = {
                filter = filter
                aggregation = {
                  alignmentPeriod    = chart.period
                  perSeriesAligner   = chart.aligner
                  crossSeriesReducer = chart.reducer
                  groupByFields      = chart.by
                }
              }
            }
          }]
        }
      }]
    }
  })
}
