import {
  to = rfs_template.network
  id = "network"
}
