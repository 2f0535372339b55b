package provider

import (
	"os"
	"strings"
)

// logWanted reports whether Terraform keeps any log, which a provider is not told but can see in its environment.
func logWanted() bool {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "TF_LOG") && value != "" && !strings.EqualFold(value, "off") {
			return true
		}
	}
	return false
}

// SilenceUnwantedLogs switches the process's logs off unless one is wanted. By default the plugin libraries write
// every line at TRACE, for Terraform to parse and throw away, which takes a third of a plan's processor time.
func SilenceUnwantedLogs() {
	if logWanted() {
		return
	}
	for _, name := range []string{"TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK", "TF_LOG_PROVIDER_RFS"} {
		_ = os.Setenv(name, "off") // It fails only for a malformed name.
	}
}
