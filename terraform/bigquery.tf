# External tables over canonical storage. They hold no data of their own.

locals {
  # test/terraform/bigquery.test.ts writes this file from the tables' own schemas, and holds it to them.
  bigquery_tables = { for table, columns in jsondecode(file("${path.module}/bigquery.json")) : table => columns if var.bigquery }

  bigquery_partition = "{feed:STRING}/{stream:STRING}/{date:DATE}"
}

resource "google_bigquery_dataset" "canonical" {
  count = var.bigquery ? 1 : 0

  project     = local.project
  dataset_id  = replace(var.name, "-", "_")
  description = "tickgate's canonical tables"
  location    = var.region
  labels      = local.labels
}

resource "google_bigquery_table" "canonical" {
  for_each = local.bigquery_tables

  project             = local.project
  dataset_id          = google_bigquery_dataset.canonical[0].dataset_id
  table_id            = each.key
  labels              = local.labels
  deletion_protection = false

  # The columns and the partition keys are both given, so that BigQuery needs no file to find them in.
  schema = jsonencode([for column in each.value : merge(column, { mode = "NULLABLE" })])
  # BigQuery adds the partition keys to the schema, which would otherwise show as a change in every plan.
  ignore_auto_generated_schema = true

  external_data_configuration {
    source_format = "PARQUET"
    autodetect    = false
    source_uris   = ["gs://${google_storage_bucket.canonical.name}/${each.key}/*.parquet"]
    # NUMERIC has only nine decimal places.
    decimal_target_types = ["BIGNUMERIC"]

    hive_partitioning_options {
      mode              = "CUSTOM"
      source_uri_prefix = "gs://${google_storage_bucket.canonical.name}/${each.key}/${local.bigquery_partition}"
    }
  }
}

# What a day that is held knows of losses at the end of the day before. Times are epoch microseconds.
resource "google_bigquery_table" "overnight" {
  count = var.bigquery ? 1 : 0

  project             = local.project
  dataset_id          = google_bigquery_dataset.canonical[0].dataset_id
  table_id            = "overnight"
  labels              = local.labels
  deletion_protection = false

  schema = jsonencode([
    { name = "format", type = "INTEGER", mode = "NULLABLE" },
    {
      name = "incidents", type = "RECORD", mode = "REPEATED"
      fields = [
        for column in local.bigquery_tables.incidents :
        { name = column.name, type = column.type == "TIMESTAMP" ? "INTEGER" : column.type, mode = "NULLABLE" }
      ]
    },
  ])
  ignore_auto_generated_schema = true

  external_data_configuration {
    source_format         = "NEWLINE_DELIMITED_JSON"
    autodetect            = false
    ignore_unknown_values = true
    source_uris           = ["gs://${google_storage_bucket.canonical.name}/_overnight/*.json"]

    hive_partitioning_options {
      mode              = "CUSTOM"
      source_uri_prefix = "gs://${google_storage_bucket.canonical.name}/_overnight/${local.bigquery_partition}"
    }
  }
}

# BigQuery reads the files as whoever asks, and these members may read the bucket already.
resource "google_bigquery_dataset_iam_member" "reader" {
  for_each = var.bigquery ? setunion(var.operators, var.readers) : toset([])

  project    = local.project
  dataset_id = google_bigquery_dataset.canonical[0].dataset_id
  role       = "roles/bigquery.dataViewer"
  member     = each.key
}
