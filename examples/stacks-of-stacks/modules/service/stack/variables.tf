variable "region" {
  type = string
}

variable "name" {
  type = string
}

variable "network" {
  type = object({
    vpc_id = string
    subnet = object({ id = string, ipv4_subnet_id = string, cidr = string })
    zones  = list(string)
  })
}

variable "servers" {
  type = object({ count = number, flavor = string, port = number, key_pair = string })
}

variable "database" {
  type = object({ host = string, port = number })
}

variable "tags" {
  type    = map(string)
  default = {}
}
