# The provider checks the form of these values, so random ones will not do.

mock_data "google_project" {
  defaults = { number = "123456789012" }
}

mock_data "google_cloud_run_v2_service" {
  defaults = { template = [{ containers = [{ image = "us-central1-docker.pkg.dev/my-project/tickgate/stage:version_1" }] }] }
}

mock_resource "google_monitoring_dashboard" {
  defaults = { id = "projects/123456789012/dashboards/overview" }
}

# Each account and topic has values of its own, so that a test can tell them apart.

override_resource {
  target = google_service_account.account["discover"]
  values = {
    name   = "projects/my-project/serviceAccounts/tickgate-discover@my-project.iam.gserviceaccount.com"
    email  = "tickgate-discover@my-project.iam.gserviceaccount.com"
    member = "serviceAccount:tickgate-discover@my-project.iam.gserviceaccount.com"
  }
}

override_resource {
  target = google_service_account.account["validate"]
  values = {
    name   = "projects/my-project/serviceAccounts/tickgate-validate@my-project.iam.gserviceaccount.com"
    email  = "tickgate-validate@my-project.iam.gserviceaccount.com"
    member = "serviceAccount:tickgate-validate@my-project.iam.gserviceaccount.com"
  }
}

override_resource {
  target = google_service_account.account["normalize"]
  values = {
    name   = "projects/my-project/serviceAccounts/tickgate-normalize@my-project.iam.gserviceaccount.com"
    email  = "tickgate-normalize@my-project.iam.gserviceaccount.com"
    member = "serviceAccount:tickgate-normalize@my-project.iam.gserviceaccount.com"
  }
}

override_resource {
  target = google_service_account.account["promote"]
  values = {
    name   = "projects/my-project/serviceAccounts/tickgate-promote@my-project.iam.gserviceaccount.com"
    email  = "tickgate-promote@my-project.iam.gserviceaccount.com"
    member = "serviceAccount:tickgate-promote@my-project.iam.gserviceaccount.com"
  }
}

override_resource {
  target = google_service_account.account["push"]
  values = {
    name   = "projects/my-project/serviceAccounts/tickgate-push@my-project.iam.gserviceaccount.com"
    email  = "tickgate-push@my-project.iam.gserviceaccount.com"
    member = "serviceAccount:tickgate-push@my-project.iam.gserviceaccount.com"
  }
}

override_resource {
  target = google_service_account.account["build"]
  values = {
    name   = "projects/my-project/serviceAccounts/tickgate-build@my-project.iam.gserviceaccount.com"
    email  = "tickgate-build@my-project.iam.gserviceaccount.com"
    member = "serviceAccount:tickgate-build@my-project.iam.gserviceaccount.com"
  }
}

override_resource {
  target = google_pubsub_topic.topic["discover"]
  values = { id = "projects/my-project/topics/tickgate-discover" }
}

override_resource {
  target = google_pubsub_topic.topic["validate"]
  values = { id = "projects/my-project/topics/tickgate-validate" }
}

override_resource {
  target = google_pubsub_topic.topic["normalize"]
  values = { id = "projects/my-project/topics/tickgate-normalize" }
}

override_resource {
  target = google_pubsub_topic.topic["promote"]
  values = { id = "projects/my-project/topics/tickgate-promote" }
}

override_resource {
  target = google_pubsub_topic.topic["outcomes"]
  values = { id = "projects/my-project/topics/tickgate-outcomes" }
}

override_resource {
  target = google_pubsub_topic.topic["dead-letters"]
  values = { id = "projects/my-project/topics/tickgate-dead-letters" }
}
