locals {
  cli_flags = "--project ${var.project} --deployment ${var.name}"
}

output "cli_flags" {
  description = "The flags that point the command line at this deployment."
  value       = local.cli_flags
}

output "canonical_url" {
  description = "The root of the canonical tables and the promotion records."
  value       = "gs://${google_storage_bucket.canonical.name}"
}

output "reports_url" {
  description = "Where each dataset's reports and its HTML page are kept."
  value       = "gs://${google_storage_bucket.work.name}/reports"
}

output "outcomes_topic" {
  description = "The topic on which each final outcome is announced, for downstream jobs."
  value       = google_pubsub_topic.topic["outcomes"].id
}

output "service_accounts" {
  description = "The accounts' addresses: one for each function, one that pushes and one that builds."
  value       = { for name, account in google_service_account.account : name => account.email }
}

output "dashboard_url" {
  description = "The dashboard, in the console."
  value       = "https://console.cloud.google.com/monitoring/dashboards/builder/${basename(google_monitoring_dashboard.overview.id)}?project=${var.project}"
}

output "bigquery_dataset" {
  description = "The dataset of external tables, or null if `bigquery` is off."
  value       = one(google_bigquery_dataset.canonical[*].dataset_id)
}
