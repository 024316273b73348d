locals {
  raw_bucket = regex("^gs://([^/]+)", var.raw_root)[0]
}

resource "google_storage_bucket" "work" {
  project                     = local.project
  name                        = "${var.project}-${var.name}-work"
  location                    = var.region
  labels                      = local.labels
  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"
  force_destroy               = !var.deletion_protection

  # Stages clear their own files. This takes what a dead worker left, and never the reports.
  lifecycle_rule {
    condition {
      age            = 7
      matches_prefix = ["staging/"]
    }
    action {
      type = "Delete"
    }
  }

  # Soft delete would bill every staged byte for a week. Versions keep a deleted report as long as a deleted record.
  versioning {
    enabled = true
  }

  lifecycle_rule {
    condition {
      with_state     = "ARCHIVED"
      matches_prefix = ["staging/"]
    }
    action {
      type = "Delete"
    }
  }

  lifecycle_rule {
    condition {
      days_since_noncurrent_time = 7
    }
    action {
      type = "Delete"
    }
  }
  soft_delete_policy {
    retention_duration_seconds = 0
  }
}

# For the command line, whose dry run must judge with the gauge that validate reads, and whose bulk replay must not
# send more than the stages can take.
resource "google_storage_bucket_object" "settings" {
  bucket = google_storage_bucket.work.name
  name   = "deployment.json"
  content = jsonencode({
    format        = 1
    max_in_flight = local.max_in_flight
    uptime        = var.uptime.enabled ? { project = local.uptime_project, filter = var.uptime.filter } : null
  })
}

resource "google_storage_bucket" "canonical" {
  project                     = local.project
  name                        = "${var.project}-${var.name}-canonical"
  location                    = var.region
  labels                      = local.labels
  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"
  force_destroy               = !var.deletion_protection

  soft_delete_policy {
    retention_duration_seconds = 7 * 86400
  }
}
