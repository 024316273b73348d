variable "project" {
  description = "The id of the project to deploy in."
  type        = string

  validation {
    condition     = can(regex("^[a-z][a-z0-9-]{4,28}[a-z0-9]$", var.project))
    error_message = "Give the project's id, such as my-project: not its name or number."
  }
}

variable "region" {
  description = "The region of the functions and buckets. Take the raw bucket's, so that reading it is free."
  type        = string
}

variable "scheduler_region" {
  description = "Where the schedule runs, if Cloud Scheduler is not offered in `region`."
  type        = string
  default     = null
}

variable "firestore_location" {
  description = "Where the state is kept, if Firestore is not offered in `region`. It cannot be changed later."
  type        = string
  default     = null
}

variable "settle_seconds" {
  description = "How long to wait for new grants before the first build, and for new metrics before the alerts."
  type        = number
  default     = 420
}

variable "raw_root" {
  description = "Where the recorder writes: gs://bucket or gs://bucket/prefix. The bucket must exist. It is only read."
  type        = string

  validation {
    condition     = can(regex("^gs://[a-z0-9][a-z0-9._-]+[a-z0-9](/.*)?$", var.raw_root))
    error_message = "Give gs://bucket or gs://bucket/prefix."
  }

  validation {
    condition     = !can(regex("^gs://${var.project}-${var.name}-(work|canonical|source)(/|$)", var.raw_root))
    error_message = "The raw root cannot lie in one of the deployment's own buckets."
  }
}

variable "bundle_dir" {
  description = "The folder that `npm run bundle` wrote. It holds the code and the config."
  type        = string

  validation {
    condition     = fileexists("${var.bundle_dir}/tickgate-files.json")
    error_message = "There is no bundle in that folder. Run `npm run bundle` first."
  }
}

variable "name" {
  description = "The deployment's name, which starts the name of everything in it."
  type        = string
  default     = "tickgate"

  # A database id has at least 4 characters, and "<name>-normalize" must fit a service account's 30.
  validation {
    condition     = can(regex("^[a-z][a-z0-9-]{2,18}[a-z0-9]$", var.name))
    error_message = "Give 4 to 20 lower-case letters, digits and hyphens, with a letter first and no hyphen last."
  }
}

variable "operators" {
  description = "IAM members who may use the command line on the deployment: see everything, release, reject, revoke and replay."
  type        = set(string)
  default     = []
}

variable "readers" {
  description = "IAM members who may read canonical storage."
  type        = set(string)
  default     = []
}

variable "notification_channels" {
  description = "The ids of the Monitoring channels that alerts go to. With none, alerts show only in the console."
  type        = list(string)
  default     = []
}

variable "discover_every_minutes" {
  description = "How often to look for new datasets and stalled work."
  type        = number
  default     = 15

  validation {
    condition     = contains([5, 10, 15, 20, 30], var.discover_every_minutes)
    error_message = "Give 5, 10, 15, 20 or 30."
  }
}

variable "stale_after_hours" {
  description = "Alert when a stream's newest promoted day ended this long ago."
  type        = number
  default     = 30

  validation {
    condition     = var.stale_after_hours > 25
    error_message = "A healthy stream reaches 25 hours just before its next day is promoted, so give more than that."
  }
}

variable "sizes" {
  description = "The size of each function. An instance works on one dataset at a time, and discover always has one instance."
  type = map(object({
    cpus          = optional(number, 2)
    memory_gib    = optional(number, 2)
    max_instances = optional(number, 3)
  }))
  default = {}

  validation {
    condition     = length(setsubtract(keys(var.sizes), ["discover", "validate", "normalize", "promote"])) == 0
    error_message = "The keys are discover, validate, normalize and promote."
  }

  validation {
    condition = alltrue([
      for size in var.sizes :
      contains([1, 2, 4, 6, 8], size.cpus) && contains(range(1, 33), size.memory_gib) &&
      size.memory_gib <= 4 * size.cpus && (size.cpus < 4 || size.memory_gib >= (size.cpus == 4 ? 2 : 4))
    ])
    error_message = "Cloud Run takes 1, 2, 4, 6 or 8 CPUs with at most 4 GiB each. 4 CPUs need 2 GiB, and more need 4. Give whole GiB."
  }

  validation {
    condition     = alltrue([for size in var.sizes : size.max_instances >= 1])
    error_message = "A stage needs at least one instance."
  }
}

variable "uptime" {
  description = "Where connection_uptime finds the recorder's gauge. By default: in this project, under its usual name."
  type = object({
    enabled = optional(bool, true)
    project = optional(string)
    filter  = optional(string)
  })
  default = {}
}

variable "message_retention_days" {
  description = "How long messages are kept, and so how far back a seek can go."
  type        = number
  default     = 31

  validation {
    condition     = contains(range(1, 32), var.message_retention_days)
    error_message = "Pub/Sub keeps messages for 1 to 31 days."
  }
}

variable "deletion_protection" {
  description = "Whether to refuse to destroy the database, and buckets that hold data."
  type        = bool
  default     = true
}

variable "bigquery" {
  description = "Whether to make a BigQuery dataset with an external table over each canonical table."
  type        = bool
  default     = false
}

variable "webhook_secret" {
  description = "A Secret Manager secret that holds the URL for notices: its name in this project, or projects/PROJECT/secrets/NAME."
  type        = string
  default     = null
  sensitive   = true

  validation {
    condition     = var.webhook_secret == null || can(regex("^(projects/[a-z0-9-]+/secrets/)?[A-Za-z0-9_-]+$", var.webhook_secret))
    error_message = "Give the secret's name, or projects/PROJECT/secrets/NAME: not the URL that it holds."
  }
}
