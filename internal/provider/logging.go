package provider

import (
	"cmp"
	"os"
	"slices"
	"strings"
)

// logWanted reports whether Terraform keeps any log, which a provider is not told but can see in its environment.
func logWanted() bool {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "TF_LOG") && value != "" && !strings.EqualFold(value, "off") {
			return true
		}
	}
	return false
}

// eventsLogged reports whether the log shows the provider's lines at INFO, which is the level of a stack's events.
// Terraform keeps what its own setting allows of what the provider's setting lets it write.
func eventsLogged(getenv func(string) string) bool {
	hidesInfo := func(level string) bool {
		return slices.Contains([]string{"OFF", "ERROR", "WARN"}, strings.ToUpper(level))
	}
	kept := cmp.Or(getenv("TF_LOG_PROVIDER"), getenv("TF_LOG"), "OFF")
	return !hidesInfo(kept) && !hidesInfo(getenv("TF_LOG_PROVIDER_RFS"))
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
