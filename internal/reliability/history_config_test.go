package reliability_test

import (
	"fmt"
)

// stacksConfig is a configuration: a network, and perhaps a service that takes its label from the network's outputs.
type stacksConfig struct {
	label, description                          string
	otherCIDR, noPreview, autoRollback, service bool
	secretVersion                               int
}

func (w stacksConfig) vars() map[string]string {
	vars := map[string]string{"label": w.label, "cidr": "10.0.0.0/16"}
	if w.otherCIDR {
		vars["cidr"] = "10.1.0.0/16"
	}
	if w.secretVersion > 0 {
		vars["password"] = fmt.Sprint(secretValue, w.secretVersion%2)
	}
	return vars
}

func (w stacksConfig) text() string {
	vars := w.vars()
	settings := fmt.Sprintf("description = %q\npreview_changes = %t\nenable_auto_rollback = %t\n", w.description, !w.noPreview, w.autoRollback)
	if w.secretVersion > 0 {
		settings += fmt.Sprintf("vars_wo = { password = %q }\nvars_wo_version = %d", vars["password"], w.secretVersion)
	}
	config := labelledStack("network", fmt.Sprintf("label = %q, cidr = %q", vars["label"], vars["cidr"]), settings)
	if w.service {
		config += labelledStack("service", "label = rfs_stack.network.outputs.label", "")
	}
	return config
}
