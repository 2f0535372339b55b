variable "region" {
  type = string
}

variable "name" {
  type = string
}

variable "cidr" {
  type = string
}

variable "tiers" {
  description = "One subnet is made for each. Add new ones at the end: the position sets the address range."
  type        = list(string)
}

variable "tags" {
  type    = map(string)
  default = {}
}
