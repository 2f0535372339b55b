variable "name" {
  description = "The start of every stack's and resource's name."
  type        = string
  default     = "shop"
}

variable "agency" {
  description = "The IAM agency that RFS acts as when it creates resources."
  type        = string
  default     = "rf_admin_trust"
}

variable "key_pair" {
  description = "An existing key pair, for logging in to the servers."
  type        = string
  default     = "shop-operators"
}

variable "region" {
  description = "The region of the stacks and of their resources."
  type        = string
  default     = "cn-north-4"
}

variable "zones" {
  description = "Two availability zones of the region."
  type        = list(string)
  default     = ["cn-north-4a", "cn-north-4b"]
}

variable "cidr" {
  description = "The address range of the VPC."
  type        = string
  default     = "10.20.0.0/16"
}

variable "database" {
  description = "The size of the database."
  type = object({
    flavor  = optional(string, "rds.pg.n1.large.2.ha")
    disk_gb = optional(number, 100)
  })
  default = {}
}

variable "protect_database" {
  description = "Whether to refuse whatever would delete the database. Apply false before you destroy."
  type        = bool
  default     = true
}

variable "services" {
  description = "The applications, by name. Each gets a stack of servers behind a load balancer."
  type = map(object({
    count  = optional(number, 2)
    flavor = optional(string, "s6.large.2")
    port   = optional(number, 8080)
  }))
  default = {
    storefront = {}
    orders     = { port = 9000 }
  }
}

variable "tags" {
  description = "Tags for every resource that takes them."
  type        = map(string)
  default     = { environment = "production" }
}
