locals {
  labels = { app = "tickgate", deployment = var.name }

  # Everything takes its project from here, and so waits for the APIs.
  project = one(distinct([for api in google_project_service.api : api.project]))
}

resource "google_project_service" "api" {
  for_each = toset(concat([
    "artifactregistry",
    "cloudbuild",
    "cloudfunctions",
    "cloudresourcemanager",
    "cloudscheduler",
    "firestore",
    "iam",
    "logging",
    "monitoring",
    "pubsub",
    "run",
    "storage",
    "workloadidentity",
  ], var.bigquery ? ["bigquery"] : [], local.has_webhook ? ["secretmanager"] : []))

  project = var.project
  service = "${each.key}.googleapis.com"
  # Other things in the project may use them.
  disable_on_destroy = false
}

data "google_project" "this" {
  project_id = var.project
}

# In a new project, the account that Pub/Sub acts as may not exist until it is asked for.
resource "google_workload_identity_service_agent" "pubsub" {
  parent = "projects/${data.google_project.this.number}/locations/global/serviceProducers/pubsub.googleapis.com"

  depends_on = [google_project_service.api]
}
