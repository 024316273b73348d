data "archive_file" "bundle" {
  type             = "zip"
  source_dir       = var.bundle_dir
  output_path      = "${path.root}/.terraform/${var.name}-bundle.zip"
  output_file_mode = "0644"
}

resource "google_storage_bucket" "source" {
  project                     = local.project
  name                        = "${var.project}-${var.name}-source"
  location                    = var.region
  labels                      = local.labels
  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"
  force_destroy               = true
}

# A function is built again only when its object's name changes.
resource "google_storage_bucket_object" "bundle" {
  bucket = google_storage_bucket.source.name
  name   = "bundle-${data.archive_file.bundle.output_sha256}.zip"
  source = data.archive_file.bundle.output_path
}

resource "google_artifact_registry_repository" "images" {
  project       = local.project
  location      = var.region
  repository_id = var.name
  format        = "DOCKER"
  labels        = local.labels

  # Each apply of a new bundle builds four images. The newest of each stay, however old.
  cleanup_policy_dry_run = false

  cleanup_policies {
    id     = "delete-old"
    action = "DELETE"

    condition {
      older_than = "${30 * 86400}s"
    }
  }

  cleanup_policies {
    id     = "keep-newest"
    action = "KEEP"

    most_recent_versions {
      keep_count = 3
    }
  }
}

resource "google_artifact_registry_repository_iam_member" "build" {
  project    = local.project
  location   = var.region
  repository = google_artifact_registry_repository.images.repository_id
  role       = "roles/artifactregistry.writer"
  member     = google_service_account.account["build"].member
}
