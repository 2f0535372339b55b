// Package rfsmock is a strict stand-in for Huawei Cloud's Resource Formation Service, with the little of IAM, OBS and
// Organizations that its clients need. It checks signatures, rights, fields and limits, and keeps everything in memory
// or in a directory. Package engine runs each plan and deployment for it, with a real Terraform or OpenTofu.
//
// It was written from Huawei's SDK and documentation, never compared with the service. Where those
// are silent, Readings switches between the possibilities. It knowingly differs in these ways:
//
//   - One address serves all services and regions. A call's region is that of its project.
//   - OBS links are path-style, as the OBS SDK makes them for an IP address, while RFS wants the
//     bucket in the host name. A URI is looked up in the mock's own OBS and never fetched.
//   - The CLI is the one installed here, at best Terraform 1.5.7, and cloud resources are invented.
//   - The mirror has every release of a provider within a range, and the bans are those of the China site.
//   - Encrypted variables are not decrypted: the template sees the ciphertext.
//   - Prices are invented, and so are all error messages and the codes that RFS does not publish.
//   - A resource's null attributes are left out, where RFS gives the text "null".
//   - Requests never contend, so "another request holds the stack" and "too many at once" come only from a Fault.
//   - There is one organization, which the first account manages. A stack set reaches any well-formed account id,
//     whatever its agencies, unless FailInstance says otherwise.
//   - The stacks of a set never roll back, and a set is never DEACTIVATED.
//   - The deprecated way to delete stack instances is not served.
//   - Links ignore the access_control_source parameters, and failed signatures never lock a key.
package rfsmock
