import {
  to = rfs_private_hook.freeze
  identity = {
    name = "change-freeze"
  }
}
