import {
  to = rfs_private_hook.freeze
  id = "change-freeze"
}
