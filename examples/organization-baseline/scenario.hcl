bucket "artifacts-cn-east-3" { region = "cn-east-3" }
bucket "artifacts-cn-north-4" { region = "cn-north-4" }

unit "workloads" {
  id = "ou-00000000000000000000000000000001"
}

account "production" {
  id   = "11111111111111111111111111111111"
  unit = "workloads"
}

account "staging" {
  id   = "22222222222222222222222222222222"
  unit = "workloads"

  # fail { message = "The account is in arrears" }
}

account "sandbox" {
  id = "33333333333333333333333333333333"
}
