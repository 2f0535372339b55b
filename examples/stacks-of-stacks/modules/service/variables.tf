variable "name" {
  description = "The name of the stack, and the start of its resources' names."
  type        = string
}

variable "region" {
  description = "The region of the stack's resources, which is that of the rfs provider."
  type        = string
}

variable "agencies" {
  description = "The agency that RFS acts as, by provider."
  type        = map(string)
}

variable "network" {
  description = "Where the servers run."
  type = object({
    vpc_id = string
    subnet = object({ id = string, ipv4_subnet_id = string, cidr = string })
    zones  = list(string)
  })
}

variable "servers" {
  description = "How many servers of which flavor, and the port that they serve on."
  type        = object({ count = number, flavor = string, port = number, key_pair = string })
}

variable "database" {
  description = "The database that the servers use."
  type        = object({ host = string, port = number })
}

variable "tags" {
  description = "Tags for the servers and the load balancer."
  type        = map(string)
}
