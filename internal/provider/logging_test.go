package provider

import (
	"net/url"
	"testing"
)

func TestEventsArePolledOnlyForALogThatShowsThem(t *testing.T) {
	t.Parallel()
	for variables, want := range map[string]bool{
		"": false, "TF_LOG=warn": false, "TF_LOG_PATH=log": false, "TF_LOG_CORE=TRACE": false,
		"TF_LOG_PROVIDER_RFS=INFO":           false,
		"TF_LOG=TRACE&TF_LOG_PROVIDER=ERROR": false, "TF_LOG=TRACE&TF_LOG_PROVIDER_RFS=off": false,
		"TF_LOG=info": true, "TF_LOG=1": true, "TF_LOG=JSON": true, "TF_LOG=ERROR&TF_LOG_PROVIDER=DEBUG": true,
	} {
		environment, _ := url.ParseQuery(variables)
		if got := eventsLogged(environment.Get); got != want {
			t.Errorf("%q: got %t", variables, got)
		}
	}
}
