# A new grant or metric is not in force when its creation returns. These wait, on a first apply and after a change.

locals {
  # Node is on every machine that can build the bundle, and sleep is not.
  pause = "setTimeout(() => {}, ${var.settle_seconds * 1000})"
}

resource "terraform_data" "grants" {
  triggers_replace = concat(
    [for name, grant in google_project_iam_member.grant : grant.id if endswith(name, " build")],
    [google_artifact_registry_repository_iam_member.build.id],
  )

  provisioner "local-exec" {
    interpreter = ["node", "-e"]
    command     = local.pause
  }
}

resource "terraform_data" "metrics" {
  triggers_replace = [
    for metric in concat(values(google_monitoring_metric_descriptor.gauge), values(google_logging_metric.event)) : metric.id
  ]

  provisioner "local-exec" {
    interpreter = ["node", "-e"]
    command     = local.pause
  }
}
